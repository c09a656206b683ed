// Finds the atoms that have every word of a search, where recall would rank those that have some.

import type { AtomSet } from '../memory/atom-set.ts';
import { literal } from '../text/literal.ts';
import { apart, indexTerms } from '../text/terms.ts';
import type { RecallIndex } from './recall-index.ts';

function standingAlone(word: string): RegExp {
  const edge = (at: number, pattern: string): string => (/[\p{L}\p{N}]/u.test(word.at(at) ?? '') ? pattern : '');
  const pattern = `${edge(0, '(?<![\\p{L}\\p{N}])')}${literal(word)}${edge(-1, '(?![\\p{L}\\p{N}])')}`;
  return new RegExp(pattern, /^\p{Lu}{2,}$/u.test(word) ? 'u' : 'iu');
}

/**
 * Makes the test for one atom. The index has whole identifiers and their single parts, so a stretch of one, such as
 * `foo_bar` in `foo_bar.baz()`, is looked for in the text. So is a word that the index leaves out, if it is in capitals,
 * as "IT" is, or if the search has no other.
 */
export function matching(index: RecallIndex, search: string, reach: AtomSet): (n: number) => boolean {
  const isIndexed = indexTerms(search).length > 0;
  const tests = (search.match(/\S+/g) ?? []).map((word) => {
    const bare = word.replace(/^["'`(]+(?=.)|(?<=[\p{L}\p{N}])["'`).,:;?!]+$/gu, '');
    const [whole, parts] = [index.containing(word, reach), index.containing(apart(word), reach)];
    const pattern = standingAlone(bare);
    const isWritten = (n: number): boolean => pattern.test(index.textOf(n) ?? '');
    if (indexTerms(word).length > 0) return (n: number) => whole.has(n) || (parts.has(n) && isWritten(n));
    return !isIndexed || /^\p{Lu}{2,}$/u.test(bare) ? isWritten : () => true;
  });
  return (n) => reach.has(n) && tests.every((test) => test(n));
}
