import { DoryError } from '../contract/errors.ts';
import type { Store, Transaction } from '../store/store.ts';
import type { AtomSet } from './atom-set.ts';
import { dot, SCALE_BYTES, scaleOf, scan, toRow, toVector } from './vector-rows.ts';

/** Rows lie in blocks of this many, by atom number, so that growing copies nothing. A multiple of 8, for the bitmap. */
const BLOCK = 8192;

/** One model's vectors, as int8 in memory. The search is exact: it reads every vector in the reach, and no other. */
export class VectorIndex {
  readonly #store: Store;
  readonly #modelVersion: string;
  readonly #rowBytes: number;
  readonly #blocks: (Int8Array | undefined)[] = [];
  #similarities = new Float32Array(0);
  #likenesses = new Float32Array(0);

  constructor(store: Store, modelVersion: string, dimensions: number) {
    this.#store = store;
    this.#modelVersion = modelVersion;
    this.#rowBytes = dimensions + SCALE_BYTES;
    this.#load();
  }

  /** Replaces any vector that the atom has. The floor's odds come from the same pass, so they are kept with it. */
  add(tx: Transaction, n: number, vector: Float32Array, odds: Uint8Array | null = null): void {
    const row = this.#toRow(vector);
    tx.sql('INSERT OR REPLACE INTO vectors VALUES (?, ?, ?, ?)').run(n, this.#modelVersion, row, odds);
    tx.afterCommit(() => this.#put(n, row));
  }

  oddsOf(n: number): Uint8Array | null {
    const stored = this.#store.sql<Uint8Array | null>('SELECT odds FROM vectors WHERE atom = ? AND model = ?');
    return stored.pluck().get(n, this.#modelVersion) ?? null;
  }

  remove(tx: Transaction, n: number): void {
    tx.sql('DELETE FROM vectors WHERE atom = ?').run(n);
    tx.afterCommit(() => this.#rowOf(n)?.fill(0));
  }

  /** The stored vector: at unit length, and rounded to eight bits. */
  vectorOf(n: number): Float32Array | null {
    const row = this.#rowOf(n);
    return row && toVector(row);
  }

  /** Makes a function that gives the cosine of two atoms, or 0 if either has no vector. It keeps those that it reads. */
  likeness(): (n: number, other: number) => number {
    const read = new Map<number, Float32Array | null>();
    const vectorOf = (n: number): Float32Array | null => {
      if (!read.has(n)) read.set(n, this.vectorOf(n));
      return read.get(n) ?? null;
    };
    return (n, other) => {
      const [first, second] = [vectorOf(n), vectorOf(other)];
      return first && second ? dot(first, second) : 0;
    };
  }

  /** Cosines by atom number, below `end`; 0 outside the reach or with no vector. The next search overwrites them. */
  similarities(question: Float32Array, reach: AtomSet, end: number): Float32Array {
    if (this.#similarities.length < end) this.#similarities = new Float32Array(end + BLOCK);
    return this.#scan(this.#toRow(question), reach, this.#similarities.subarray(0, end));
  }

  /** The same for an atom's own vector, and null if it has none. The next call overwrites them. */
  likenessesTo(n: number, others: AtomSet): Float32Array | null {
    const [row, end] = [this.#rowOf(n), others.bits.length * 8];
    if (this.#likenesses.length < end) this.#likenesses = new Float32Array(end + BLOCK);
    return row && this.#scan(row, others, this.#likenesses.subarray(0, end));
  }

  #scan(row: Int8Array, reach: AtomSet, all: Float32Array): Float32Array {
    const end = all.length;
    const reached = Math.min(end, reach.bits.length * 8);
    for (let first = 0; first < reached; first += BLOCK) {
      const block = this.#blocks[first / BLOCK];
      const out = all.subarray(first, Math.min(first + BLOCK, reached));
      if (block) scan(row, block, reach.bits.subarray(first / 8), out);
      else out.fill(0);
    }
    return all.fill(0, reached);
  }

  // Fetching the rows joined, a page at a time, spares a Buffer for each.
  #load(): void {
    const page = this.#store.sql<{ atoms: string; rows: Buffer | null }>(
      `SELECT json_group_array(atom) AS atoms, CAST(group_concat(vector, '') AS BLOB) AS rows
       FROM (SELECT atom, vector FROM vectors
             WHERE atom > ? AND model = ? AND length(vector) = ? ORDER BY atom LIMIT 128)`,
    );
    for (let last = -1; ; ) {
      const { atoms, rows } = page.get(last, this.#modelVersion, this.#rowBytes) ?? {};
      if (!atoms || !rows) return;
      let start = rows.byteOffset;
      for (const n of JSON.parse(atoms) as number[]) {
        this.#put(n, new Int8Array(rows.buffer, start, this.#rowBytes));
        start += this.#rowBytes;
        last = Math.max(last, n);
      }
    }
  }

  #toRow(vector: Float32Array): Int8Array {
    if (vector.length + SCALE_BYTES !== this.#rowBytes) {
      throw new DoryError('INTERNAL', 'A vector has other dimensions than its index.');
    }
    return toRow(vector);
  }

  #put(n: number, row: Int8Array): void {
    const index = Math.floor(n / BLOCK);
    this.#blocks[index] ??= new Int8Array(BLOCK * this.#rowBytes);
    this.#blocks[index].set(row, (n % BLOCK) * this.#rowBytes);
  }

  #rowOf(n: number): Int8Array | null {
    const start = (n % BLOCK) * this.#rowBytes;
    const row = this.#blocks[Math.floor(n / BLOCK)]?.subarray(start, start + this.#rowBytes);
    return row && scaleOf(row) > 0 ? row : null;
  }
}
