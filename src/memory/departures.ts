import type { Store } from '../store/store.ts';
import { type Atoms, DEPARTED } from './atoms.ts';

/**
 * The atoms that have left their documents. They are not said, and wait until the pass over their folder ends, since
 * a file that is still to be read may hold them.
 */
export class Departures {
  readonly #store: Store;
  readonly #atoms: Atoms;
  /** It may name atoms that have been found or erased since. */
  readonly #byStatement = new Map<string, number[]>();

  constructor(store: Store, atoms: Atoms) {
    this.#store = store;
    this.#atoms = atoms;
    const left = store.sql<{ n: number; statement: string }>(
      `SELECT n, statement FROM atoms CROSS JOIN passages ON atom = n WHERE file = ${DEPARTED}`,
    );
    for (const atom of left.all()) this.#note(atom);
  }

  /** Call inside a transaction. */
  add(atoms: readonly { n: number; statement: string }[]): void {
    for (const atom of atoms) {
      this.#store.sql(`UPDATE atoms SET file = ${DEPARTED} WHERE n = ?`).run(atom.n);
      this.#atoms.refresh(atom.n);
      this.#note(atom);
    }
  }

  saying(statement: string): readonly number[] {
    return this.#byStatement.get(statement) ?? [];
  }

  /** The next few of a source's, to be erased. */
  next(source: string, most: number): number[] {
    if (this.#byStatement.size === 0) return [];
    if (!this.#store.sql(`SELECT 1 FROM atoms WHERE file = ${DEPARTED}`).get()) this.#byStatement.clear();
    return this.#store
      .sql<number>(`SELECT a.n FROM atoms a CROSS JOIN places p ON p.n = a.place
        WHERE file = ${DEPARTED} AND source = ? LIMIT ?`)
      .pluck()
      .all(source, most);
  }

  #note({ n, statement }: { n: number; statement: string }): void {
    const atoms = this.#byStatement.get(statement);
    if (atoms) atoms.push(n);
    else this.#byStatement.set(statement, [n]);
  }
}
