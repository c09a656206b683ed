import type { AtomSet } from '../memory/atom-set.ts';
import { stem } from '../memory/english.ts';
import type { Supersession } from '../memory/supersession.ts';
import { FRAMEWORKS, JOBS, type Job } from '../memory/tools.ts';
import type { Question } from './question.ts';

/** How many of the best lines are checked, and how far a chain of changes is followed. */
const CHECKED = 20;
const LONGEST_CHAIN = 8;

const tools = (jobs: readonly Job[]): string[] => jobs.map((job) => `tool ${job}`);

/** Words by which people ask about a matter, and which an answer need not hold. */
const ASKED_BY = new Map(
  Object.entries({
    ...Object.fromEntries(
      JOBS.filter((job) => /^(?:database|bundler|editor|browser|language|host|orm|linter)$/.test(job)).map((job) => [
        job,
        tools([job]),
      ]),
    ),
    stack: tools([...FRAMEWORKS, 'language', 'runtime', 'database']),
    framework: tools(FRAMEWORKS),
    db: tools(['database']),
    live: ['home town', 'home region'],
    employer: ['employer'],
  }).map(([word, matters]) => [stem(word), matters]),
);

/** A term's holders and, in the same rising order, the atoms that speak of its matter: "stack" finds "We use Django". */
export function withClaimants(term: string, holders: Uint32Array, supersession: Supersession): Uint32Array {
  const matters = ASKED_BY.get(term);
  if (!matters) return holders;
  const held = new Set(holders);
  return Uint32Array.from([...holders, ...supersession.claimants(matters).filter((n) => !held.has(n))]).sort();
}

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
