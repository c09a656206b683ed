import { KINDS, ROLES } from '../contract/labels.ts';
import type { Store, Transaction } from '../store/store.ts';
import { DEPARTED, ERASING } from './atoms.ts';
import type { Places } from './places.ts';
import type { Source } from './sources.ts';
import type { NewAtom, Transitions } from './transitions.ts';

/** A passage of a document, as it has just been read. */
export interface Arrival
  extends Pick<NewAtom, 'text' | 'kind' | 'role' | 'speaker' | 'ref' | 'title' | 'origin' | 'inherited'> {
  source: Source;
  file: number;
  conversation: string | null;
  path: string | null;
}

interface Earlier {
  n: number;
  origin: string;
  title: string | null;
  place: number;
  retired: number;
}

/**
 * Follows passages from one document or heading to another. An atom that leaves its document is not said, and waits
 * until the pass over its folder ends, since a file that is still to be read may hold it.
 */
export class Departures {
  readonly #store: Store;
  readonly #transitions: Transitions;
  readonly #places: Places;
  /** It may name atoms that have been found or erased since. */
  readonly #byStatement = new Map<string, number[]>();

  constructor(store: Store, transitions: Transitions, places: Places) {
    this.#store = store;
    this.#transitions = transitions;
    this.#places = places;
    const left = store.sql<{ n: number; statement: string }>(
      `SELECT n, statement FROM atoms CROSS JOIN passages ON atom = n WHERE retired & ${DEPARTED}`,
    );
    for (const atom of left.all()) this.#note(atom);
  }

  add(tx: Transaction, atoms: readonly { n: number; statement: string }[]): void {
    for (const atom of atoms) {
      this.#transitions.retire(tx, atom.n, DEPARTED);
      this.#note(atom);
    }
  }

  /** The atoms with this statement that have left their documents. */
  saying(statement: string): readonly number[] {
    return this.#byStatement.get(statement) ?? [];
  }

  /**
   * Whether one of the candidates is this passage under its old file name or headings. That atom then moves here with
   * its id, date, run, corrections and all that derives from it.
   */
  follow(tx: Transaction, arrival: Arrival, candidates: readonly number[]): boolean {
    const earlier = this.#earlierSelf(arrival, candidates);
    if (!earlier) return false;
    const rewordings = tx
      .sql<number>(`SELECT a.n FROM passages CROSS JOIN atoms a ON a.n = atom
        WHERE origin = ? AND place = ? AND file IS NULL AND NOT retired & ${DEPARTED}`)
      .pluck()
      .all(earlier.origin, earlier.place);
    const place = this.#places.at(tx, arrival.source, arrival.path);
    const conversation = this.#transitions.conversation(tx, arrival.source.id, arrival.conversation);
    this.#transitions.move(tx, earlier.n, { ...arrival, place, conversation });
    for (const n of rewordings) this.#transitions.move(tx, n, { ...arrival, place, conversation, file: null });
    return true;
  }

  /** The next few of a source's, to be erased. */
  next(source: string, most: number): number[] {
    if (this.#byStatement.size === 0) return [];
    if (!this.#store.sql(`SELECT 1 FROM atoms WHERE retired & ${DEPARTED}`).get()) this.#byStatement.clear();
    return this.#store
      .sql<number>(`SELECT a.n FROM atoms a CROSS JOIN places p ON p.n = a.place
        WHERE retired & ${DEPARTED} AND source = ? LIMIT ?`)
      .pluck()
      .all(source, most);
  }

  /** The first of these atoms that has the passage's very words and speaker, and loses nothing by following it. */
  #earlierSelf(arrival: Arrival, candidates: readonly number[]): Earlier | undefined {
    const { source, file, text, role, speaker, kind, title, path } = arrival;
    const same = this.#store.sql<Earlier>(`SELECT a.n, origin, title, place, retired FROM atoms a
      CROSS JOIN passages ON atom = a.n CROSS JOIN places p ON p.n = place
      WHERE a.n = ? AND source = ? AND (retired & ${DEPARTED} OR file = ?) AND NOT retired & ${ERASING}
        AND text = ? AND role = ? AND speaker IS ? AND kind = ?`);
    for (const n of candidates) {
      const held = same.get(n, source.id, file, text, ROLES.indexOf(role), speaker, KINDS.indexOf(kind));
      if (!held) continue;
      // A workspace's title says whether a task is active or on hold, which is a new statement.
      if (kind === 'task' && speaker !== null && held.title !== title) continue;
      // What drew on a contained passage must not be released with it.
      const released = this.#places.get(held.place)?.contained && !this.#places.isContainedPath(path ?? '');
      if (!released || held.retired & ~DEPARTED) return held;
    }
    return undefined;
  }

  #note({ n, statement }: { n: number; statement: string }): void {
    const atoms = this.#byStatement.get(statement);
    if (atoms) atoms.push(n);
    else this.#byStatement.set(statement, [n]);
  }
}
