import { TOPICS } from './labels.ts';
import { isRecord } from './records.ts';
import { isVerb } from './verb-table.ts';

/** A closed word, an id, a version, a time or a place in the code. */
const WORD = /^[\w.:+-]{1,48}$/;
/** Whoever reads an event may be barred from knowing that these exist. */
const GATED_ID = /^(atm|ent)_/;

function isBlind(text: string): boolean {
  return isVerb(text) || (WORD.test(text) && !GATED_ID.test(text) && !(TOPICS as readonly string[]).includes(text));
}

/**
 * The value without its sentences, paths, topics and atom ids. It is a net under code that means to pass only counts
 * and closed words, and cannot tell one word of memory from a closed one.
 */
export function contentBlind(value: unknown): unknown {
  if (typeof value === 'string') return isBlind(value) ? value : undefined;
  if (Array.isArray(value)) return value.map(contentBlind).filter((each) => each !== undefined);
  if (!isRecord(value)) return value;
  return Object.fromEntries(
    Object.entries(value)
      .map(([key, field]) => [key, isBlind(key) ? contentBlind(field) : undefined])
      .filter(([, field]) => field !== undefined),
  );
}
