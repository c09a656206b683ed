import { setImmediate } from 'node:timers/promises';
import { systemCode } from '../contract/errors.ts';
import { ROLES } from '../contract/labels.ts';
import type { Base, Core } from '../daemon/services.ts';
import { EMBEDDING_MODEL } from '../models/catalogue.ts';
import { indexTerms } from '../text/terms.ts';
import { indexedText } from './drafts.ts';

export interface IndexFaults {
  /** Atoms whose postings are not those of their text, and postings whose atom is gone. Null if none can be read. */
  postings: number | null;
  /** Labelled atoms that should have a vector and have none. */
  vectors: number[];
  strayVectors: number;
}

interface Text {
  atom: number;
  title: string | null;
  text: string;
}

const PAGE = 200;
const STRAY_VECTORS = 'FROM vectors WHERE atom NOT IN (SELECT n FROM atoms)';

/** FNV-1a. Summed over an atom's terms, it compares two lists without holding either. */
function hashOf(term: string): number {
  let hash = 0x811c9dc5;
  for (let at = 0; at < term.length; at++) hash = Math.imul(hash ^ term.charCodeAt(at), 0x01000193);
  return hash >>> 0;
}

function* pagesOfText({ store }: Core): Generator<Text[]> {
  const page = store.sql<Text>(`SELECT atom, title, text FROM passages WHERE atom > ? ORDER BY atom LIMIT ${PAGE}`);
  for (let rows = page.all(0); rows.length > 0; rows = page.all(rows.at(-1)?.atom)) yield rows;
}

/** It reads a page at a time, with requests answered in between. Atoms that come or go meanwhile are left out. */
async function wrongPostings(core: Core): Promise<number> {
  const { store, memory } = core;
  const sums = new Uint32Array(memory.atoms.columns.end);
  const strays = new Set<number>();
  const terms = store.sql<[string, string]>(`SELECT term, json_group_array(doc) FROM occurrences WHERE term > ?
    GROUP BY term LIMIT ${PAGE}`);
  for (let rows = terms.raw().all(''); rows.length > 0; rows = terms.all(rows.at(-1)?.[0])) {
    for (const [term, atoms] of rows) {
      const hash = hashOf(term);
      for (const n of JSON.parse(atoms) as number[]) {
        if (memory.atoms.columns.standing[n]) sums[n] = (sums[n] ?? 0) + hash;
        else strays.add(n);
      }
    }
    await setImmediate();
  }
  let wrong = strays.size;
  for (const page of pagesOfText(core)) {
    for (const { atom, title, text } of page) {
      const sum = indexTerms(indexedText(title, text)).reduce((total, term) => (total + hashOf(term)) >>> 0, 0);
      if (atom < sums.length && sum !== sums[atom]) wrong++;
    }
    await setImmediate();
  }
  return wrong;
}

function withoutVectors({ store, models }: Core): number[] {
  if (models.embedding !== 'ready') return [];
  // Of an assistant's reply only the opening is embedded.
  return store
    .sql<number>(`SELECT n FROM atoms WHERE due = 0 AND (part = 0 OR role <> ${ROLES.indexOf('assistant')})
      AND NOT EXISTS (SELECT 1 FROM vectors WHERE atom = n AND model = ?)`)
    .pluck()
    .all(EMBEDDING_MODEL.version);
}

/** Compares the indexes with the text that they were made from. */
export async function indexFaults(core: Core): Promise<IndexFaults> {
  const postings = await wrongPostings(core).catch((error: unknown) => {
    if (systemCode(error) === 'SQLITE_CORRUPT_VTAB') return null;
    throw error;
  });
  const strayVectors = core.store.sql<number>(`SELECT count(*) ${STRAY_VECTORS}`).pluck().get() ?? 0;
  return { postings, vectors: withoutVectors(core), strayVectors };
}

/** One transaction, so that a crash leaves the old index. Nothing else is answered while the postings are made. */
export function mendIndexes(base: Base, faults: IndexFaults): void {
  const { store, index, labelling } = base;
  store.write(() => {
    if (faults.postings !== 0) {
      index.clearTerms();
      for (const page of pagesOfText(base))
        for (const { atom, title, text } of page) index.addTerms(atom, indexTerms(indexedText(title, text)));
    }
    for (const n of store.sql<number>(`SELECT atom ${STRAY_VECTORS}`).pluck().all()) index.vectors.remove(n);
    for (const n of faults.vectors) {
      index.vectors.remove(n);
      store.sql('UPDATE atoms SET due = 2 WHERE n = ? AND due = 0').run(n);
    }
  });
  labelling.wake();
}
