import type { Memory } from '../memory/memory.ts';
import { indexTerms } from '../text/terms.ts';

/** From this cosine two statements say the same, if they also share a few words. */
const SAME_MEANING = 0.6;
/** The share of both statements' terms that they must have in common: by itself, and beside that cosine. */
const SAME_WORDS = { alone: 0.6, seconded: 0.15 };
const NEGATES = /\b(?:never|avoid|stop|do not|don['’]?t|must not|mustn['’]?t)\b/i;

interface Wording {
  terms: ReadonlySet<string>;
  isNegative: boolean;
}

/** How many terms two texts have in common, and what share that is of all their terms. */
export function overlapOf(first: ReadonlySet<string>, second: ReadonlySet<string>): { shared: number; share: number } {
  let shared = 0;
  for (const term of first) if (second.has(term)) shared++;
  return { shared, share: shared / (first.size + second.size - shared || 1) };
}

/** Makes a function that tells whether two atoms say the same thing, be it in other words. */
export function sayingTheSame({ atoms, vectors }: Memory): (n: number, other: number) => boolean {
  const likeness = vectors.likeness();
  const known = new Map<number, Wording>();
  const wordingOf = (n: number): Wording => {
    let wording = known.get(n);
    if (!wording) {
      const { text } = atoms.read(n);
      wording = { terms: new Set(indexTerms(text)), isNegative: NEGATES.test(text) };
      known.set(n, wording);
    }
    return wording;
  };
  return (n, other) => {
    const [first, second] = [wordingOf(n), wordingOf(other)];
    if (first.isNegative !== second.isNegative) return false;
    const { shared, share } = overlapOf(first.terms, second.terms);
    // One word in place of another gives another value, and one more another rule, as "force" does before "push".
    if (Math.max(first.terms.size, second.terms.size) === shared + 1) return false;
    return share >= SAME_WORDS.alone || (share >= SAME_WORDS.seconded && likeness(n, other) >= SAME_MEANING);
  };
}
