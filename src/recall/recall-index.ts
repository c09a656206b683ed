import type { Effort } from '../contract/labels.ts';
import type { AtomColumns } from '../memory/atom-columns.ts';
import { AtomSet } from '../memory/atom-set.ts';
import type { Store } from '../store/store.ts';
import { Postings } from './postings.ts';
import type { Query, RecallLanes } from './query.ts';
import { indexTerms } from './terms.ts';

export type { Query, RecallLanes };

/** Finds atoms inside a reach. Nothing outside that reach has any effect on what it finds. */
export class RecallIndex {
  readonly #store: Store;
  readonly #columns: AtomColumns;
  readonly #postings: Postings;

  constructor(store: Store, columns: AtomColumns, _lanes: RecallLanes) {
    this.#store = store;
    this.#columns = columns;
    this.#postings = new Postings(store);
  }

  /** Call inside the transaction that stores the atom. */
  addTerms(n: number, terms: string[]): void {
    this.#postings.add(n, terms);
  }

  /** Erases an atom's postings and vector. `text` must be the text that its terms were made from. */
  remove(n: number, text: string): void {
    this.#postings.remove(n, indexTerms(text));
    this.#store.sql('DELETE FROM vectors WHERE atom = ?').run(n);
  }

  /** The atoms that hold every one of the words, stopwords aside. */
  containing(words: string, reach: AtomSet): AtomSet {
    let found = reach;
    for (const term of new Set(indexTerms(words))) {
      const narrower = new AtomSet(this.#columns.end);
      for (const n of this.#postings.of(term)) if (found.has(n) && !narrower.has(n)) narrower.add(n);
      found = narrower;
    }
    return found;
  }

  async search(query: Query, reach: () => AtomSet): Promise<{ atoms: number[]; effort: Effort }> {
    const within = reach();
    const scores = new Map<number, number>();
    for (const term of new Set(indexTerms(query.question))) {
      const holders = new Set(this.#postings.of(term).filter((n) => within.has(n)));
      const rarity = Math.log(1 + within.size / holders.size);
      for (const n of holders) scores.set(n, (scores.get(n) ?? 0) + rarity);
    }
    const ranked = [...scores].sort(([a, first], [b, second]) => second - first || b - a);
    return { atoms: ranked.slice(0, query.limit).map(([n]) => n), effort: 'low' };
  }
}
