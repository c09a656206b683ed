import { LRUCache } from 'lru-cache';
import type { Store, Transaction } from '../store/store.ts';

/** Four bytes each. */
const CACHED_OCCURRENCES = 8_000_000;
/** What a cached term costs beyond its occurrences, in the same unit. */
const TERM_OVERHEAD = 64;

interface Cached {
  atoms: Uint32Array;
  length: number;
}

/** Which atoms hold which terms. FTS5 keeps the lists; those that were asked for lately are in memory too. */
export class Postings {
  readonly #store: Store;
  readonly #cache = new LRUCache<string, Cached>({
    maxSize: CACHED_OCCURRENCES,
    sizeCalculation: ({ atoms }) => atoms.length + TERM_OVERHEAD,
  });

  constructor(store: Store) {
    this.#store = store;
  }

  add(tx: Transaction, n: number, terms: readonly string[]): void {
    tx.sql('INSERT INTO postings (rowid, terms) VALUES (?, ?)').run(n, terms.join(' '));
    tx.afterCommit(() => {
      for (const term of terms) this.#append(term, n);
    });
  }

  remove(tx: Transaction, n: number, terms: readonly string[]): void {
    tx.sql("INSERT INTO postings (postings, rowid, terms) VALUES ('delete', ?, ?)").run(n, terms.join(' '));
    tx.afterCommit(() => {
      for (const term of terms) this.#cache.delete(term);
    });
  }

  clear(tx: Transaction): void {
    tx.sql("INSERT INTO postings (postings) VALUES ('delete-all')").run();
    tx.afterCommit(() => this.#cache.clear());
  }

  /** The atoms that hold a term, rising, each as many times as it holds it. */
  of(term: string): Uint32Array {
    const cached = this.#cache.get(term) ?? this.#read(term);
    // What an open transaction shows may yet be rolled back, or be appended again when it commits.
    if (!this.#store.inTransaction) this.#cache.set(term, cached);
    return cached.atoms.subarray(0, cached.length);
  }

  #read(term: string): Cached {
    // One row of JSON crosses into JavaScript several times faster than a row for each occurrence.
    const list = this.#store.sql<string>('SELECT json_group_array(doc) FROM occurrences WHERE term = ?').pluck();
    const atoms = new Uint32Array(JSON.parse(list.get(term) ?? '[]') as number[]);
    return { atoms, length: atoms.length };
  }

  #append(term: string, n: number): void {
    let cached = this.#cache.peek(term);
    if (!cached) return;
    // An atom that has a new title comes out of order.
    if (n < (cached.atoms[cached.length - 1] ?? 0)) {
      this.#cache.delete(term);
      return;
    }
    if (cached.length === cached.atoms.length) {
      const wider = new Uint32Array(Math.ceil(cached.length * 1.25) + 8);
      wider.set(cached.atoms);
      // The cache weighs an entry only when it is given a new one.
      cached = { atoms: wider, length: cached.length };
      this.#cache.set(term, cached);
    }
    cached.atoms[cached.length++] = n;
  }
}
