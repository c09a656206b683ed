import { TOPICS } from '../../contract/labels.ts';
import { clausesForLabels } from '../sentences.ts';
import { fold } from '../word-list.ts';
import { PERSONAL, topicBits } from './bits.ts';
import type { Classifier, Odds } from './classifier.ts';
import { disclosedIn } from './disclosures.ts';
import { hasCue, IDIOM, namesSomeone, stemsOf } from './features.ts';

export interface Sample {
  text: string;
  /** Null without a model: words alone decide. */
  vector: Float32Array | null;
  inRepository: boolean;
}

/** What a passage says by itself, before its conversation is considered. */
export interface Assessment {
  folded: string;
  odds: Odds;
  labels: number;
}

// Chosen with `training/train.js --check`. A leak costs more than a withheld line, so they lean low.
export const THRESHOLDS = {
  /** A `doubtful` passage gets no topic, but is kept from assistants that have Work sharing alone. */
  withModel: { sensitive: 0.33, doubtful: 0.17, personal: 0.4 },
  byWords: { sensitive: 0.5, doubtful: 0.35, personal: 0.55 },
  personalInRepository: 0.7,
  /** For one sentence of several, read by its words. Each is another chance to be wrong. */
  sensitiveSentence: 0.8,
  /** In a request of a few words, one word with a second meaning sways the whole reading. */
  sensitiveRequest: 0.7,
  /** A further topic is named when it has this share of the likeliest one's odds. */
  furtherTopic: 0.4,
};

export function sensitivity(odds: Odds): number {
  return TOPICS.reduce((sum, topic) => sum + odds[topic], 0);
}

function likelyTopics(odds: Odds, threshold: number): number {
  if (sensitivity(odds) <= threshold) return 0;
  const top = Math.max(...TOPICS.map((topic) => odds[topic]));
  return topicBits(TOPICS.filter((topic) => odds[topic] >= top * THRESHOLDS.furtherTopic));
}

/** The topics of a personal remark inside a passage that is mostly about something else. */
function asides(classifier: Classifier, folded: string): number {
  const sentences = clausesForLabels(folded);
  if (sentences.length < 2) return 0;
  return sentences
    .filter(namesSomeone)
    .reduce((bits, sentence) => bits | likelyTopics(classifier.read(sentence, null), THRESHOLDS.sensitiveSentence), 0);
}

function hasTerm(folded: string): boolean {
  return TOPICS.some((topic) => hasCue(`${topic}-term`, folded));
}

const REQUEST_WORDS = 8;
const QUESTION = /^(?:what|which|who|where|when|why|how|is|are|does|do|can|should)\b|\?$/;
/** A verb and the start of its object. A past tense or a gerund there tells of the speaker: "failed the test". */
const ORDER =
  /^(?!(?:\w{1,20}(?:[^e]ed|ing)|got|had|has|was|been|did|took|lost|left|went|found|caught|broke|blew|spent|told|gave|came|fell|on|in|off|at)\b)[a-z]{2,20} (?:the|an?|this|that|these|those|it|some|up|out)\b/;

/** A short question or order that names no person and has no topic's term. */
function isBareRequest(folded: string): boolean {
  if (!(QUESTION.test(folded) || ORDER.test(folded)) || stemsOf(folded).length > REQUEST_WORDS) return false;
  return !namesSomeone(folded) && !/\b(?:we|our|us)\b/.test(folded) && !hasTerm(folded);
}

/** Whether a topic's term stands in a sentence that shows no sign of work, whoever it is about. */
function hasStrayTerm(folded: string): boolean {
  const isWork = (text: string): boolean => ['software', 'business', 'syntax'].some((name) => hasCue(name, text));
  return hasTerm(folded) && clausesForLabels(folded).some((sentence) => hasTerm(sentence) && !isWork(sentence));
}

/** A repository moves the line between the domains, and never the floor. */
export function assess(classifier: Classifier, { text, vector, inRepository }: Sample): Assessment {
  const folded = fold(text);
  const odds = classifier.read(folded, vector);
  const limits = vector ? THRESHOLDS.withModel : THRESHOLDS.byWords;
  const bar = isBareRequest(folded) ? THRESHOLDS.sensitiveRequest : limits.sensitive;
  const topics = topicBits(disclosedIn(folded)) | likelyTopics(odds, bar) | asides(classifier, folded);
  const notWork = odds.personal + sensitivity(odds);
  // Software's figures of speech sway the model, so they get the benefit of the doubt unless a person is named.
  const isShopTalk = inRepository || (folded.search(IDIOM) >= 0 && !namesSomeone(folded) && !hasStrayTerm(folded));
  const isPersonal = isShopTalk
    ? notWork > THRESHOLDS.personalInRepository
    : notWork > limits.personal || sensitivity(odds) > limits.doubtful || hasStrayTerm(folded);
  return { folded, odds, labels: topics | (topics !== 0 || isPersonal ? PERSONAL : 0) };
}
