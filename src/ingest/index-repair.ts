import { DoryError, systemCode } from '../contract/errors.ts';
import { DUE } from '../memory/label-queue.ts';
import type { Memory } from '../memory/memory.ts';
import { EMBEDDING_MODEL } from '../models/catalogue.ts';
import type { Models } from '../models/models.ts';
import { giveWay, Pace } from '../platform/pace.ts';
import type { Indexed } from '../recall/postings.ts';
import type { RecallIndex } from '../recall/recall-index.ts';
import type { Store } from '../store/store.ts';
import { termsOfPassage } from '../text/passages.ts';
import type { Erasing } from './erasing.ts';
import type { Labelling } from './labelling.ts';

interface Parts {
  store: Store;
  memory: Memory;
  index: RecallIndex;
  models: Models;
  labelling: Labelling;
  erasing: Erasing;
}

export interface IndexFaults {
  /** Atoms whose postings are not those of their text, and postings whose atom is gone. Null if none can be read. */
  postings: number | null;
  /** Labelled atoms that should have a vector and have none. */
  vectors: number[];
  strayVectors: number[];
}

interface Text {
  atom: number;
  title: string | null;
  text: string;
}

const PAGE = 200;
const RANGE = 2000;
const STRAY_VECTORS =
  'SELECT atom FROM vectors WHERE atom NOT IN (SELECT n FROM atoms) AND atom >= :from AND atom < :to';

/** FNV-1a. Summed over an atom's terms, it compares two lists without holding either. */
function hashOf(term: string): number {
  let hash = 0x811c9dc5;
  for (let at = 0; at < term.length; at++) hash = Math.imul(hash ^ term.charCodeAt(at), 0x01000193);
  return hash >>> 0;
}

function indexedAfter(store: Store, n: number, count: number): Indexed[] {
  return store
    .sql<Text>("SELECT atom, title, text FROM passages WHERE atom > ? AND text <> '' ORDER BY atom LIMIT ?")
    .all(n, count)
    .map(({ atom, title, text }) => ({ atom, terms: termsOfPassage({ title, text }) }));
}

/** It reads a page at a time, with requests answered in between. Atoms that come or go meanwhile are left out. */
async function wrongPostings({ store, memory }: Parts): Promise<number> {
  const sums = new Uint32Array(memory.atoms.columns.end);
  const strays = new Set<number>();
  const terms = store.sql<[string, string]>(`SELECT term, json_group_array(doc) FROM occurrences WHERE term > ?
    GROUP BY term LIMIT ${PAGE}`);
  for (let rows = terms.raw().all(''); rows.length > 0; rows = terms.all(rows.at(-1)?.[0])) {
    for (const [term, atoms] of rows) {
      const hash = hashOf(term);
      for (const n of JSON.parse(atoms) as number[]) {
        if (memory.atoms.columns.state[n]) sums[n] = (sums[n] ?? 0) + hash;
        else strays.add(n);
      }
    }
    await giveWay();
  }
  let wrong = strays.size;
  const after = (n = 0): Indexed[] => indexedAfter(store, n, PAGE);
  for (let page = after(); page.length > 0; page = after(page.at(-1)?.atom)) {
    for (const { atom, terms } of page) {
      const sum = terms.reduce((total, term) => (total + hashOf(term)) >>> 0, 0);
      if (atom < sums.length && sum !== sums[atom]) wrong++;
    }
    await giveWay();
  }
  return wrong;
}

/** The atoms that a query finds in each range of numbers, from `:from` up to `:to`. */
async function inRanges({ store, memory }: Parts, query: string, values: object = {}): Promise<number[]> {
  const found: number[] = [];
  for (let from = 0; from < memory.atoms.columns.end; from += RANGE) {
    const to = from + RANGE < memory.atoms.columns.end ? from + RANGE : Number.MAX_SAFE_INTEGER;
    found.push(
      ...store
        .sql<number>(query)
        .pluck()
        .all({ ...values, from, to }),
    );
    await giveWay();
  }
  return found;
}

async function withoutVectors(parts: Parts): Promise<number[]> {
  if (parts.models.embedding !== 'ready') return [];
  const query = `SELECT n FROM atoms WHERE n >= :from AND n < :to AND due = ${DUE.nothing} AND emptied_at IS NULL
    AND NOT EXISTS (SELECT 1 FROM vectors WHERE atom = n AND model = :model)`;
  return inRanges(parts, query, { model: EMBEDDING_MODEL.version });
}

/** Compares the indexes with the text that they were made from. */
export async function indexFaults(parts: Parts): Promise<IndexFaults> {
  const postings = await wrongPostings(parts).catch((error: unknown) => {
    if (systemCode(error) === 'SQLITE_CORRUPT_VTAB') return null;
    throw error;
  });
  const strays = await inRanges(parts, STRAY_VECTORS);
  return { postings, vectors: await withoutVectors(parts), strayVectors: strays };
}

export async function mendIndexes(parts: Parts, faults: IndexFaults, cancel: AbortSignal): Promise<void> {
  const { store, memory, index, labelling, erasing } = parts;
  if (faults.postings !== 0) {
    await index.rebuildPostings((n, count) => {
      if (!cancel.aborted) return indexedAfter(store, n, count);
      throw new DoryError(
        'OPERATION_REFUSED',
        'The repair was stopped, and the keyword index is as it was. Run it again.',
      );
    });
    // An erasure stops at an index that cannot be read.
    await erasing.finish();
  }
  const exists = store.sql('SELECT 1 FROM atoms WHERE n = ? AND emptied_at IS NULL');
  const pace = new Pace(8, 1000);
  await store.writeEach(pace, faults.strayVectors, (tx, n) => exists.get(n) || index.vectors.remove(tx, n));
  // An atom may have been erased since it was found.
  await store.writeEach(pace, faults.vectors, (tx, n) => {
    if (!exists.get(n)) return;
    index.vectors.remove(tx, n);
    memory.labelQueue.addAgain(tx, n);
  });
  labelling.wake();
}
