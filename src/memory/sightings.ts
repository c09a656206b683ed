import { ROLES } from '../contract/labels.ts';
import { isWithin } from '../platform/paths.ts';
import { realPath } from '../platform/repository.ts';
import type { Shown } from '../sources/message.ts';
import type { Store, Transaction } from '../store/store.ts';
import { CONTAINED } from '../text/labels/bits.ts';
import type { Places } from './places.ts';
import { Quotations } from './quotations.ts';
import type { Transitions } from './transitions.ts';

/**
 * What each transcript's assistant was shown: the paths that its tools named, and Dory's disclosures. It is kept, since
 * a reply may come long after the tool call, and a folder may be contained long after both.
 */
export class Sightings {
  readonly quotations: Quotations;

  /** The files in which a look turned out to be at something contained, since they were last noted. */
  readonly #overtaken = new Set<number>();
  readonly #store: Store;
  readonly #places: Places;
  readonly #transitions: Transitions;

  constructor(store: Store, places: Places, transitions: Transitions) {
    this.#store = store;
    this.#places = places;
    this.#transitions = transitions;
    this.quotations = new Quotations(store, (...quoted) => this.#noteEarlier(...quoted));
    transitions.follow(this.quotations);
  }

  /** Returns whether a path that is new here is contained. */
  note(
    tx: Transaction,
    file: number,
    { paths: named, phrases, overflows, disclosures }: Shown,
    folder: string | null,
  ): boolean {
    const paths = [...named, ...this.quotations.note(tx, file, phrases, folder && realPath(folder))];
    const known = tx.sql('SELECT 1 FROM shown WHERE file = ? AND name = ?');
    const add = tx.sql('INSERT OR IGNORE INTO shown VALUES (?, ?, (SELECT ifnull(max(n), 0) FROM atoms), ?)');
    for (const ref of disclosures) add.run(file, ref, 0);
    if (overflows) add.run(file, 'anything', 1);
    let any = this.#overtaken.delete(file) || overflows;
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

  /** Notes a document that was quoted before Dory had read it. */
  #noteEarlier(tx: Transaction, file: number, path: string, after: number): void {
    const { changes } = tx
      .sql(
        'INSERT INTO shown VALUES (?, ?, ?, 0) ON CONFLICT DO UPDATE SET after = excluded.after, contained = 0 WHERE excluded.after < after',
      )
      .run(file, path, after);
    if (changes > 0 && this.#places.isContainedPath(path)) this.#contain(tx, file, path, after);
  }

  /** Contains the replies that followed a tool's look at something in this folder that is contained by now. */
  containRepliesAfter(tx: Transaction, folder: string): void {
    const rows = tx
      .sql<{ file: number; name: string; after: number }>(
        'SELECT * FROM shown WHERE NOT contained AND instr(name, ?) = 1',
      )
      .all(folder);
    for (const { file, name, after } of rows)
      if (isWithin(name, folder) && this.#places.isContainedPath(name)) this.#contain(tx, file, name, after);
  }

  #contain(tx: Transaction, file: number, name: string, after: number): void {
    const replies = tx.sql<number>('SELECT n FROM atoms WHERE file = ? AND n > ? AND role = ? AND NOT inherited & ?');
    tx.sql('UPDATE shown SET contained = 1 WHERE file = ? AND name = ?').run(file, name);
    this.#overtaken.add(file);
    for (const n of replies.pluck().all(file, after, ROLES.indexOf('assistant'), CONTAINED))
      this.#transitions.relabel(tx, n, { inherited: CONTAINED });
  }
}
