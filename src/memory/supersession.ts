import type { Store } from '../store/store.ts';
import type { AtomSet } from './atom-set.ts';

/** Which statements a later one has replaced, as far as one reach can tell. */
export class Supersession {
  readonly #store: Store;

  constructor(store: Store) {
    this.#store = store;
  }

  /** The atom of this reach that replaces atom `n`. */
  successor(n: number, reach: Pick<AtomSet, 'has'>): number | undefined {
    return this.#store
      .sql<number>(`SELECT later.atom FROM claims own JOIN claims later ON later.matter = own.matter
        WHERE own.atom = ? AND later.at > own.at AND later.value <> own.value ORDER BY later.at DESC`)
      .pluck()
      .all(n)
      .find((later) => reach.has(later));
  }
}
