import { LRUCache } from 'lru-cache';
import { Pace } from '../platform/pace.ts';
import { Turns } from '../platform/turns.ts';
import { NEXT_POSTINGS } from '../store/schema.ts';
import type { Store, Transaction } from '../store/store.ts';

/** Four bytes each. */
const CACHED_OCCURRENCES = 8_000_000;
/** What a cached term costs beyond its occurrences, in the same unit. */
const TERM_OVERHEAD = 64;

interface Cached {
  atoms: Uint32Array;
  length: number;
}

export interface Indexed {
  atom: number;
  terms: readonly string[];
}

function insert(tx: Transaction, table: string, n: number, terms: readonly string[]): void {
  tx.sql(`INSERT INTO ${table} (rowid, terms) VALUES (?, ?)`).run(n, terms.join(' '));
}

/** Which atoms hold which terms. FTS5 keeps the lists; those that were asked for lately are in memory too. */
export class Postings {
  readonly #store: Store;
  readonly #rebuilds = new Turns();
  readonly #cache = new LRUCache<string, Cached>({
    maxSize: CACHED_OCCURRENCES,
    sizeCalculation: ({ atoms }) => atoms.length + TERM_OVERHEAD,
  });

  /** During a rebuild, the next table holds the atoms up to this one, and follows their changes. */
  #rebuiltTo = 0;

  constructor(store: Store) {
    this.#store = store;
    // A crash may have cut a rebuild short.
    this.#dropNext();
  }

  add(tx: Transaction, n: number, terms: readonly string[]): void {
    for (const table of this.#tablesOf(n)) insert(tx, table, n, terms);
    tx.afterCommit(() => {
      for (const term of terms) this.#append(term, n);
    });
  }

  remove(tx: Transaction, n: number, terms: readonly string[]): void {
    for (const table of this.#tablesOf(n))
      tx.sql(`INSERT INTO ${table} (${table}, rowid, terms) VALUES ('delete', ?, ?)`).run(n, terms.join(' '));
    tx.afterCommit(() => {
      for (const term of terms) this.#cache.delete(term);
    });
  }

  /**
   * Makes the lists again, a slice at a time, while the old ones go on answering. `after` gives up to `count` atoms with
   * their terms, rising from `n`.
   */
  rebuild(after: (n: number, count: number) => Indexed[]): Promise<void> {
    return this.#rebuilds.take(async () => {
      const store = this.#store;
      const schema = store.sql<string>("SELECT sql FROM sqlite_schema WHERE name = 'postings'").pluck().get();
      this.#dropNext();
      try {
        store.write((tx) => {
          tx.sql(`${schema}`.replace('postings', NEXT_POSTINGS)).run();
          tx.sql(`INSERT INTO ${NEXT_POSTINGS} (${NEXT_POSTINGS}, rank) VALUES ('secure-delete', 1)`).run();
        });
        await new Pace(8, 2000).drain((most) =>
          store.writeUnsynced((tx) => this.#fill(tx, after(this.#rebuiltTo, most), most)),
        );
      } finally {
        this.#dropNext();
      }
    });
  }

  /** The atoms that hold a term, rising, each as many times as it holds it. */
  of(term: string): Uint32Array {
    const cached = this.#cache.get(term) ?? this.#read(term);
    // What an open transaction shows may yet be rolled back, or be appended again when it commits.
    if (!this.#store.inTransaction) this.#cache.set(term, cached);
    return cached.atoms.subarray(0, cached.length);
  }

  #tablesOf(n: number): string[] {
    return n <= this.#rebuiltTo ? ['postings', NEXT_POSTINGS] : ['postings'];
  }

  /** With the last atoms the next table takes the old one's place, so that none can be added in between. */
  #fill(tx: Transaction, atoms: readonly Indexed[], most: number): number {
    for (const { atom, terms } of atoms) insert(tx, NEXT_POSTINGS, atom, terms);
    const isWhole = atoms.length < most;
    if (isWhole) {
      tx.sql('DROP TABLE postings').run();
      tx.sql(`ALTER TABLE ${NEXT_POSTINGS} RENAME TO postings`).run();
    }
    tx.afterCommit(() => {
      this.#rebuiltTo = isWhole ? 0 : (atoms.at(-1) as Indexed).atom;
      if (isWhole) this.#cache.clear();
    });
    return atoms.length;
  }

  #dropNext(): void {
    this.#store.sql(`DROP TABLE IF EXISTS ${NEXT_POSTINGS}`).run();
    this.#rebuiltTo = 0;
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
