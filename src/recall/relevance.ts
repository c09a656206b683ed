import { atomRarity } from './bm25.ts';
import { type Candidate, likelyCosine, type Signals } from './fusion.ts';
import type { Query } from './query.ts';
import { ASSISTANT } from './survey.ts';

/** One of this many best candidates must clear the bar, or memory has no answer. */
const DECIDING = 10;
const WEIGHED = 100;
/** Once one has, the others need only this share of its support. */
const FOLLOWING = 0.6;
/** What covering the whole question counts for, beside a cosine. */
const COVERAGE = 0.4;
/** What the named speaker or period adds, and what a name that nothing mentions takes away. */
const CIRCUMSTANCE = 0.1;
/** Assistants talk about everything, so their words match by chance more often. */
const ASSISTANT_COVERAGE = 0.15;
/** Across languages cosines run lower, and no shared word adds to them. */
const ACROSS_LANGUAGES = 1.4;
const CLEARER = 0.15;
const HIGHEST_BAR = 0.7;
/** In a reach this small, any shared word is a match. */
const TINY = 20;

interface Bars {
  /** For a cosine and coverage together. */
  hybrid: number;
  /** For coverage, when there is no model. */
  words: number;
  /** For coverage that is enough whatever the model says. */
  outright: number;
}

/** The candidates that bear on the question: none at all when the best of them is no better than chance. */
export function relevant(candidates: Candidate[], relevance: Query['relevance'], signals: Signals): Candidate[] {
  if (relevance === 'any') return candidates;
  // "Continue" and "thanks" match earlier prompts perfectly, and are about nothing.
  if (relevance === 'clear' && signals.question.terms.length < (signals.question.subject.includes('?') ? 1 : 2))
    return [];
  const weighed = candidates.slice(0, WEIGHED);
  const bars = barsFor(weighed, signals.survey.reach.size, relevance);
  const supports = weighed.map((candidate) => support(candidate, bars, signals));
  const best = Math.max(...supports.slice(0, DECIDING));
  if (best < 1) return [];
  const least = relevance === 'clear' ? 1 : Math.min(1, FOLLOWING * best);
  return weighed.filter((_, position) => (supports[position] as number) >= least);
}

/** The more there is to match, the better the best chance match is, so the bars rise with the reach. */
function barsFor(candidates: readonly Candidate[], size: number, relevance: Query['relevance']): Bars {
  // A large reach that is all about other things offers few chance matches: an atom need only stand out from it.
  const background = candidates.map(({ cosine }) => cosine || 0).sort((a, b) => b - a)[30] || 1;
  const hybrid = Math.min(HIGHEST_BAR, 0.15 + 0.13 * Math.log10(size), background + 0.5);
  const words = size <= TINY ? 0 : Math.min(HIGHEST_BAR, 0.2 * Math.log10(size / 5));
  if (relevance === 'likely') return { hybrid, words, outright: Math.min(0.99, 2 * words) };
  return { hybrid: hybrid + CLEARER, words: Math.max(0.25, words + CLEARER), outright: Number.POSITIVE_INFINITY };
}

/** An atom's support, as a multiple of the bar. */
function support({ n, cosine }: Candidate, bars: Bars, signals: Signals): number {
  const { question, survey, keywords, circumstances, cosines } = signals;
  const named = circumstances.byNamedSpeaker(n);
  const period = circumstances.inPeriod(n);
  if (question.terms.length === 0 && (named > 0 || period > 0.5)) return 1;

  const { speaker, role } = survey.columns;
  const before = survey.before(n);
  const replies = before !== 0 && (speaker[before] !== speaker[n] || role[before] !== role[n]);
  const ofPeriod = period > 0.5 ? atomRarity(circumstances.singledOut.length, survey) : 0;
  const coverage = keywords.coverage(replies ? [n, before] : [n], ofPeriod);
  const context = CIRCUMSTANCE * (named + period - Number(keywords.namesStranger));
  const outright = Number(coverage > 0 && (bars.outright === 0 ? coverage : keywords.coverage([n])) >= bars.outright);
  if (cosines && (cosine || role[n] === ASSISTANT)) {
    const meaning = (cosine || likelyCosine(coverage) / 2) * (signals.isForeign ? ACROSS_LANGUAGES : 1);
    return Math.max(outright, (meaning + COVERAGE * coverage + context) / bars.hybrid);
  }
  if (coverage === 0 || bars.words === 0) return outright;
  return Math.max(outright, (coverage + 2 * context - (role[n] === ASSISTANT ? ASSISTANT_COVERAGE : 0)) / bars.words);
}
