/** Words that a retelling adds or drops without saying anything else. */
const FILLER =
  /^(?:a|an|the|that|just|really|very|so|also|too|ok|okay|well|and|please|actually|usually|again|anyway|btw|fyi)$/;
/** Words that turn a statement round, or move it to another time. The lone "t" is what is left of "n't". */
const TURNING = /^(?:not|no|never|t|cannot|without|nor|used|stopped|longer|anymore|until|unless|if|except|but)$/;
/** A near-duplicate has this share of the fuller text's words. In one sentence, any added word may be the point. */
const SHARED = 0.95;

const WORD = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|[\p{L}\p{M}\p{N}]+(?:[-_][\p{L}\p{N}]+){0,8}[+#]{0,2}/gu;

export function plainWords(text: string): string[] {
  return (text.toLowerCase().match(WORD) ?? []).filter((word) => !FILLER.test(word));
}

/**
 * Whether `fuller` has all of `other`'s words, in order, and adds little. One changed word makes two statements:
 * showing both costs a line, and folding them would hide a correction.
 */
export function isDuplicate(fuller: readonly string[], other: readonly string[]): boolean {
  let spare = fuller.length - other.length;
  if (spare < 0 || other.length < SHARED * fuller.length) return false;
  let matched = 0;
  // An added number, or a word of a language whose negations are not listed, may change everything.
  for (const word of fuller) {
    if (word === other[matched]) matched++;
    else if (--spare < 0 || TURNING.test(word) || /[^a-z]/.test(word)) return false;
  }
  return true;
}

/** The share of the shorter text's terms that the other has too. One term in common is chance, unless it is the only one. */
export function overlap(shared: number, terms: number, otherTerms: number): number {
  return shared >= Math.min(2, terms) ? shared / Math.min(terms, otherTerms) : 0;
}

/** The overlap from which a sentence of a reply restates a line that its assistant was served. */
export const REPLY_RESTATES = 0.6;
/** The same for a note, which is kept either way and only inherits from the line. */
const NOTE_RESTATES = 0.7;

export function noteRestates(note: ReadonlySet<string>, line: ReadonlySet<string>): boolean {
  const shared = [...line].filter((term) => note.has(term)).length;
  return shared >= 2 && overlap(shared, note.size, line.size) >= NOTE_RESTATES;
}
