import type { AtomSet } from '../memory/atom-set.ts';
import type { Supersession } from '../memory/supersession.ts';
import type { Question } from './question.ts';

/** How many of the best lines are checked, and how far a chain of changes is followed. */
const CHECKED = 20;
const LONGEST_CHAIN = 8;

/**
 * Puts what replaced a line before it, whether or not the question's words found that. For a question about the past
 * the order stands.
 */
export function currentFirst(
  ranked: readonly number[],
  question: Question,
  supersession: Supersession,
  reach: AtomSet,
): number[] {
  if (question.asksPast) return [...ranked];
  const withSuccessors = ranked.slice(0, CHECKED).flatMap((n) => {
    const chain = [n];
    for (
      let next = supersession.successor(n, reach);
      next && chain.length < LONGEST_CHAIN;
      next = supersession.successor(next, reach)
    )
      chain.unshift(next);
    return chain;
  });
  return [...new Set([...withSuccessors, ...ranked])];
}
