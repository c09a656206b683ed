import { ROLES } from '../contract/labels.ts';
import { isWithin } from '../platform/paths.ts';
import { realPath } from '../platform/repository.ts';
import type { Shown } from '../sources/message.ts';
import type { Store, Transaction } from '../store/store.ts';
import { CONTAINED } from '../text/labels/bits.ts';
import type { Places } from './places.ts';
import type { Transitions } from './transitions.ts';

/**
 * What each transcript's assistant was shown: the paths that its tools named, and Dory's disclosures. It is kept, since
 * a reply may come long after the tool call, and a folder may be contained long after both.
 */
export class Sightings {
  readonly #store: Store;
  readonly #places: Places;
  readonly #transitions: Transitions;

  constructor(store: Store, places: Places, transitions: Transitions) {
    this.#store = store;
    this.#places = places;
    this.#transitions = transitions;
  }

  /** Returns whether a path that is new here is contained. */
  note(tx: Transaction, file: number, { paths, disclosures }: Shown): boolean {
    const known = tx.sql('SELECT 1 FROM shown WHERE file = ? AND name = ?');
    const add = tx.sql('INSERT OR IGNORE INTO shown VALUES (?, ?, (SELECT ifnull(max(n), 0) FROM atoms), ?)');
    for (const ref of disclosures) add.run(file, ref, 0);
    let any = false;
    for (const path of paths.filter((path) => !known.get(file, path)).map(realPath)) {
      const contained = this.#places.isContainedPath(path);
      add.run(file, path, Number(contained));
      any ||= contained;
    }
    return any;
  }

  /** Adds a sighting of another store, which came before this atom. */
  restore(tx: Transaction, before: number, name: string, contained: boolean): void {
    tx.sql('INSERT OR IGNORE INTO shown SELECT file, ?, n - 1, ? FROM atoms WHERE n = ? AND file NOT NULL').run(
      name,
      Number(contained),
      before,
    );
  }

  in(file: number): { contained: boolean; disclosures: string[] } {
    return {
      contained: this.#store.sql('SELECT 1 FROM shown WHERE file = ? AND contained').get(file) !== undefined,
      disclosures: this.#store
        .sql<string>("SELECT name FROM shown WHERE file = ? AND name GLOB 'dis_*'")
        .pluck()
        .all(file),
    };
  }

  /** Contains the replies that followed a tool's look at something in this folder that is contained by now. */
  containRepliesAfter(tx: Transaction, folder: string): void {
    const rows = tx
      .sql<{ file: number; name: string; after: number }>(
        'SELECT * FROM shown WHERE NOT contained AND instr(name, ?) = 1',
      )
      .all(folder);
    const replies = tx.sql<number>('SELECT n FROM atoms WHERE file = ? AND n > ? AND role = ? AND NOT inherited & ?');
    for (const { file, name, after } of rows) {
      if (!isWithin(name, folder) || !this.#places.isContainedPath(name)) continue;
      tx.sql('UPDATE shown SET contained = 1 WHERE file = ? AND name = ?').run(file, name);
      for (const n of replies.pluck().all(file, after, ROLES.indexOf('assistant'), CONTAINED))
        this.#transitions.relabel(tx, n, { inherited: CONTAINED });
    }
  }
}
