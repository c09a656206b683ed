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
export function restates(fuller: readonly string[], other: readonly string[]): boolean {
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
