import type { Memory } from '../memory/memory.ts';
import { indexTerms } from '../text/terms.ts';

/** From this cosine two statements say the same, if they also share a few words. */
const SAME_MEANING = 0.6;
/** The share of both statements' terms that they must have in common: by itself, and beside that cosine. */
const SAME_WORDS = { alone: 0.6, seconded: 0.15 };
const NEGATES = /\b(?:never|avoid|stop|do not|don['’]?t|must not|mustn['’]?t)\b/i;

/** Makes a function that tells whether two atoms say the same thing, be it in other words. */
export function sayingTheSame({ atoms, vectors }: Memory): (n: number, other: number) => boolean {
  const likeness = vectors.likeness();
  const known = new Map<number, Set<string>>();
  const termsOf = (n: number): Set<string> =>
    known.get(n) ?? (known.set(n, new Set(indexTerms(atoms.read(n).text))).get(n) as Set<string>);
  const negative = new Map<number, boolean>();
  const isNegative = (n: number): boolean =>
    negative.get(n) ?? (negative.set(n, NEGATES.test(atoms.read(n).text)).get(n) as boolean);
  return (n, other) => {
    if (isNegative(n) !== isNegative(other)) return false;
    const [first, second] = [termsOf(n), termsOf(other)];
    const shared = [...first].filter((term) => second.has(term)).length;
    // One word in place of another gives another value, as `staging` does for `main`.
    if (first.size === shared + 1 && second.size === shared + 1) return false;
    const share = shared / (first.size + second.size - shared || 1);
    return share >= SAME_WORDS.alone || (share >= SAME_WORDS.seconded && likeness(n, other) >= SAME_MEANING);
  };
}
