// The floor of words. It seconds the embedding model, and stands in for it for a person who chose --no-model.
import { TOPICS } from '../../contract/labels.ts';
import { clausesForLabels } from '../sentences.ts';
import { fold, wordList } from '../word-list.ts';
import { THRESHOLDS } from './assessment.ts';
import weights from './by-words.weights.json' with { type: 'json' };
import { disclosedIn } from './disclosures.ts';
import { featuresOf } from './features.ts';
import { CLASSES, type Class, MATTERS, type Odds } from './odds.ts';

/** For each feature, a whole number of `UNIT` for each class. */
export type WordWeights = ReadonlyMap<string, readonly number[]>;
export const UNIT = 0.01;

const FITTED: WordWeights = new Map(Object.entries(weights.features));
/** Each clause is another chance to be wrong, so one of several counts only if it is this likely. */
const SURE_CLAUSE = 0.6;
/** From here the words alone overrule a model that has found nothing. */
const PLAIN_TERM = 0.5;

/** The word as a stamp of its own, and not as in "confidential clients in OAuth". */
const MARKED_CONFIDENTIAL =
  /(?:^|[^\p{L}\s])\s*(?:confidential|embargoed|vertraulich|confidentiel|confidencial)\s*(?:$|[^\p{L}\s])/u;

const OUTRIGHT = {
  confidential: wordList(
    "under_(?:an_)?(?:nda|embargo|wraps) (?:don'?t|do_not)_tell_(?:anyone|anybody) (?:not|isn'?t|hasn'?t|aren'?t|haven'?t)_(?:yet_|been_)?announced_(?:it_|this_)?yet (?:not|isn'?t)_public_yet not_yet_announced (?:is|stays|strictly)_confidential keep_(?:this|it|that)_(?:between_us|quiet|confidential|to_yourself)",
  ),
  'job-search': wordList(
    "my_(?:job_(?:search|hunt|interview)|cover_letter|resignation|cv) i'?m_(?:job_hunting|interviewing_(?:at|with)|looking_for_a_(?:new_)?job)",
  ),
};

/** Whether a heading or a conversation's title asks for secrecy. */
export function isConfidentialTitle(title: string): boolean {
  const folded = fold(title);
  return folded.search(OUTRIGHT.confidential) >= 0 || MARKED_CONFIDENTIAL.test(folded);
}

export function softmax(scores: readonly number[]): number[] {
  const top = Math.max(...scores);
  const raised = scores.map((score) => Math.exp(score - top));
  const sum = raised.reduce((total, value) => total + value);
  return raised.map((value) => value / sum);
}

function classify(folded: string, fitted: WordWeights): Odds {
  const scores = CLASSES.map(() => 0);
  for (const [name, value] of featuresOf(folded))
    for (const [at, weight] of fitted.get(name)?.entries() ?? [])
      scores[at] = (scores[at] as number) + weight * UNIT * value;
  const odds = Object.fromEntries(softmax(scores).map((share, at) => [CLASSES[at], share])) as Record<Class, number>;
  const sensitive = TOPICS.reduce((sum, topic) => sum + odds[topic], 0);
  return {
    ...odds,
    sensitive,
    work: odds.work + odds.confidential,
    personal: odds.personal + sensitive + odds['job-search'],
  };
}

/** A linear model over words, and patterns that decide outright. */
export function oddsByWords(text: string, fitted: WordWeights = FITTED): Odds {
  const folded = fold(text);
  const odds = classify(folded, fitted);
  const clauses = clausesForLabels(folded);
  for (const clause of clauses.length > 1 ? clauses : []) {
    const aside = classify(clause, fitted);
    const counts = Math.max(aside.sensitive, aside.confidential, aside['job-search']) > SURE_CLAUSE;
    for (const name of counts ? (['sensitive', ...MATTERS] as const) : [])
      odds[name] = Math.max(odds[name], aside[name]);
  }
  for (const topic of disclosedIn(folded)) Object.assign(odds, { sensitive: 1, [topic]: 1 });
  for (const name of ['confidential', 'job-search'] as const) if (folded.search(OUTRIGHT[name]) >= 0) odds[name] = 1;
  return odds;
}

/**
 * The model misses a plain term that its tokenizer cuts badly, as it does clipped and foreign words. Such a term earns
 * the passage a topic, and too little to pass one on.
 */
export function secondedByWords(odds: Odds, text: string): Odds {
  const likely = THRESHOLDS.classifier.sensitive + 0.01;
  const second = oddsByWords(text);
  const raised = { ...odds };
  if (odds.sensitive < likely && second.sensitive > PLAIN_TERM) {
    raised.sensitive = likely;
    for (const topic of TOPICS) raised[topic] = second[topic] * likely;
  }
  for (const name of ['confidential', 'job-search'] as const)
    if (second[name] > PLAIN_TERM) raised[name] = Math.max(odds[name], second[name] === 1 ? 1 : likely);
  return raised;
}
