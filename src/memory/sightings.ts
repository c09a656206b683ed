import { isAbsolute } from 'node:path';
import { ROLES } from '../contract/labels.ts';
import { isWithin } from '../platform/paths.ts';
import { realPath, repositoryOf } from '../platform/repository.ts';
import type { Shown } from '../sources/message.ts';
import type { Store, Transaction } from '../store/store.ts';
import { CONTAINED } from '../text/labels/bits.ts';
import type { Boundaries } from './boundaries.ts';
import type { Folders } from './folders.ts';
import type { Places, Tie } from './places.ts';
import { Quotations } from './quotations.ts';
import type { Transitions } from './transitions.ts';

interface Parts {
  folders: Folders;
  boundaries: Boundaries;
  places: Places;
  transitions: Transitions;
}

const UNTIED = 'SELECT DISTINCT file FROM shown WHERE tie IS NULL';
/** Tools look into these all day, and none of them is anybody's project. */
const SYSTEM_FOLDER = /^\/(?:usr|etc|proc|sys|dev|s?bin|lib(?:64)?|nix|System|Library|Applications)(?:\/|$)/;
const BELOW_A_PROJECT = /\/(?:\.[^/]|node_modules(?:\/|$)).*/;

/**
 * What each transcript's assistant was shown: the paths that its tools named, and Dory's disclosures. It is kept, since
 * a reply may come long after the tool call, and a folder may be contained long after both. A paste counts as a reply here.
 */
export class Sightings {
  readonly quotations: Quotations;

  /** The files in which a look turned out to be at something contained, since they were last noted. */
  readonly #overtaken = new Set<number>();
  readonly #store: Store;
  readonly #parts: Parts;

  constructor(store: Store, parts: Parts) {
    this.#store = store;
    this.#parts = parts;
    this.quotations = new Quotations(store, parts.folders, (...quoted) => this.#noteEarlier(...quoted));
    parts.transitions.follow(this.quotations);
    if (store.sql(UNTIED).get()) store.write((tx) => this.tieEarlierReplies(tx));
  }

  /** Returns whether a path that is new here is contained. `after` is the atom that it followed, if later ones are stored already. */
  note(
    tx: Transaction,
    file: number,
    { paths: named, phrases, overflows, disclosures }: Shown,
    folder: string | null,
    after?: number,
  ): boolean {
    const paths = [...named, ...this.quotations.note(tx, file, phrases, folder && realPath(folder), after)];
    if (after !== undefined) for (const path of new Set(paths)) this.#noteEarlier(tx, file, realPath(path), after);
    const known = tx.sql('SELECT 1 FROM shown WHERE file = ? AND name = ?');
    const add = tx.sql('INSERT OR IGNORE INTO shown VALUES (?, ?, (SELECT ifnull(max(n), 0) FROM atoms), ?, ?)');
    for (const ref of disclosures) add.run(file, ref, 0, '');
    if (overflows) add.run(file, 'anything', 1, '');
    let any = this.#overtaken.delete(file) || overflows;
    for (const path of paths.filter((path) => !known.get(file, path)).map(realPath)) {
      const contained = this.#parts.boundaries.isContainedPath(path);
      add.run(file, path, Number(contained), this.#tieAsJson(tx, path));
      any ||= contained;
    }
    return any;
  }

  /** Adds a sighting of another store, which came before this atom. */
  restore(tx: Transaction, before: number, name: string, contained: boolean): void {
    tx.sql(
      'INSERT OR IGNORE INTO shown (file, name, after, contained) SELECT file, ?, n - 1, ? FROM atoms WHERE n = ? AND file NOT NULL',
    ).run(name, Number(contained), before);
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

  /** The paths of the stored documents that the assistant had been shown when it said an atom. */
  documentsBefore(n: number): string[] {
    return this.#store
      .sql<string>(`SELECT name FROM atoms a CROSS JOIN shown s ON s.file = a.file
        WHERE a.n = ? AND after < a.n AND EXISTS (SELECT 1 FROM sources CROSS JOIN files ON source = id WHERE kind = 'folder' AND files.path = name)`)
      .pluck()
      .all(n);
  }

  /** The project that a path lies in, so that a seal on it, now or later, also holds for what was said after a look at it. */
  projectTie(tx: Transaction, path: string): Tie | null {
    const { folders, places } = this.#parts;
    const repository = repositoryOf(path);
    if (!repository && SYSTEM_FOLDER.test(path)) return null;
    const around = folders.around(places.tieTo(tx, repository ?? path.replace(BELOW_A_PROJECT, '')).folder);
    const project = around.find((folder) => folder.repository) ?? around[0];
    return project ? { path: project.root, folder: project.id } : null;
  }

  /** The ties of what is said at `place` after all that a file's assistant has seen, or had seen before atom `before`. */
  tiesOf(tx: Transaction, file: number, place: string | null, before: number = Number.MAX_SAFE_INTEGER): Tie[] {
    const ties = tx
      .sql<string>("SELECT DISTINCT tie FROM shown WHERE file = ? AND after < ? AND tie <> ''")
      .pluck()
      .all(file, before);
    return this.beyond(
      tx,
      place,
      ties.map((tie) => JSON.parse(tie)),
    );
  }

  /** Leaves out the ties to a place's own folders, whose seals hold for it anyway. */
  beyond(tx: Transaction, place: string | null, ties: readonly Tie[]): Tie[] {
    const own = ties.length > 0 && place ? this.#parts.folders.around(this.#parts.places.tieTo(tx, place).folder) : [];
    return ties.filter(({ folder }) => !own.some(({ id }) => id === folder));
  }

  /** Ties the replies whose sightings came from an earlier format or from an export. */
  tieEarlierReplies(tx: Transaction): void {
    for (const file of tx.sql<number>(UNTIED).pluck().all()) {
      for (const name of tx.sql<string>('SELECT name FROM shown WHERE file = ? AND tie IS NULL').pluck().all(file))
        tx.sql('UPDATE shown SET tie = ? WHERE file = ? AND name = ?').run(
          isAbsolute(name) ? this.#tieAsJson(tx, name) : '',
          file,
          name,
        );
      this.#tieReplies(tx, file, 0);
    }
    this.#parts.places.settle(tx, undefined);
  }

  #tieReplies(tx: Transaction, file: number, after: number): void {
    const { places, transitions } = this.#parts;
    const replies = tx.sql<{ n: number; place: number }>(
      'SELECT n, place FROM atoms WHERE file = ? AND n > ? AND role <> ?',
    );
    for (const reply of replies.all(file, after, ROLES.indexOf('person')))
      for (const place of places.stored(reply.place)) {
        const ties = this.tiesOf(tx, file, place.path, reply.n);
        const tied = ties.length > 0 ? places.withTies(tx, place, ties) : reply.place;
        if (tied !== reply.place) transitions.tie(tx, reply.n, tied);
      }
  }

  /** Notes a look that came before replies which are stored already. */
  #noteEarlier(tx: Transaction, file: number, path: string, after: number): void {
    if (tx.sql('SELECT 1 FROM shown WHERE file = ? AND name = ? AND after <= ?').get(file, path, after)) return;
    const tie = this.#tieAsJson(tx, path);
    const isTied = tx.sql('SELECT 1 FROM shown WHERE file = ? AND tie = ? AND after <= ?').get(file, tie, after);
    tx.sql('INSERT OR REPLACE INTO shown VALUES (?, ?, ?, 0, ?)').run(file, path, after, tie);
    if (tie !== '' && !isTied) this.#tieReplies(tx, file, after);
    if (this.#parts.boundaries.isContainedPath(path)) this.#contain(tx, file, path, after);
  }

  /** Contains the replies that followed a tool's look at something in this folder that is contained by now. */
  containRepliesAfter(tx: Transaction, folder: string): void {
    const rows = tx
      .sql<{ file: number; name: string; after: number }>(
        'SELECT * FROM shown WHERE NOT contained AND instr(name, ?) = 1',
      )
      .all(folder);
    for (const { file, name, after } of rows)
      if (isWithin(name, folder) && this.#parts.boundaries.isContainedPath(name)) this.#contain(tx, file, name, after);
  }

  #contain(tx: Transaction, file: number, name: string, after: number): void {
    const replies = tx.sql<number>('SELECT n FROM atoms WHERE file = ? AND n > ? AND role <> ? AND NOT inherited & ?');
    tx.sql('UPDATE shown SET contained = 1 WHERE file = ? AND name = ?').run(file, name);
    this.#overtaken.add(file);
    for (const n of replies.pluck().all(file, after, ROLES.indexOf('person'), CONTAINED))
      this.#parts.transitions.relabel(tx, n, { inherited: CONTAINED });
  }

  #tieAsJson(tx: Transaction, path: string): string {
    const tie = this.projectTie(tx, path);
    return tie ? JSON.stringify(tie) : '';
  }
}
