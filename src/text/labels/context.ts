import { type Role, TOPICS } from '../../contract/labels.ts';
import { ALL_TOPICS, PERSONAL, topicBits } from './bits.ts';
import { type Classifier, dot } from './classifier.ts';
import { type Assessment, sensitivity, THRESHOLDS } from './reading.ts';

export interface Earlier {
  labels: number;
  vector: Float32Array | null;
  role: Role;
  sameMessage: boolean;
}

export interface Context {
  vector: Float32Array | null;
  role: Role;
  /** Up to four earlier atoms of the conversation that are already labelled, nearest first. */
  before: Earlier[];
}

const REMEMBERED = 4;
const JUDGED = ALL_TOPICS | PERSONAL;
/** The cosine above which two passages are about one thing. */
const SAME_SUBJECT = 0.4;
/** Odds of a topic that say little alone, and enough once the topic has come up. */
const TRACE = 0.15;
const SURE = 0.85;

const NEW_SUBJECT =
  /^\W{0,4}(?:(?:ok|okay|so|now|right|thanks)\W{1,3})?(?:anyway|unrelated|separately|back to|moving on|on (?:another|a different)|(?:new|different|another|other) (?:topic|subject|question)|chang\w{1,3} (?:of |the )?(?:topic|subject)|switching)/;
const REFERS_BACK = /\b(?:it|its|that|this|they|them|he|she|him|her|his|those|these)\b/;

/** A reply repeats what it answers, and its later passages go on from its first. */
function answered(before: Earlier[], { odds }: Assessment): number {
  let bits = 0;
  let prompts = 0;
  for (const earlier of before) {
    if (earlier.role === 'assistant' && prompts > 0) break;
    if (earlier.role !== 'assistant') prompts++;
    // Earlier atoms since the last reply may be passages of the same prompt, or a subject that was dropped.
    if (prompts <= 1 || odds.work < SURE) bits |= earlier.labels;
  }
  return bits;
}

/** Whether an atom raised its topic itself. Without a vector it may have. */
function raisedIt(classifier: Classifier, { vector }: Earlier): boolean {
  return !vector || sensitivity(classifier.readVector(vector)) > THRESHOLDS.withModel.sensitive;
}

/** When every remembered atom only inherited its topic, the subject has run out. */
function hasFaded(classifier: Classifier, before: Earlier[], { folded }: Assessment): boolean {
  if (before.length < REMEMBERED || REFERS_BACK.test(folded)) return false;
  return before.every((earlier) => earlier.labels & ALL_TOPICS && !raisedIt(classifier, earlier));
}

function isFollowUp({ odds, folded }: Assessment, sameMessage: boolean): boolean {
  if (odds['follow-up'] > 0.25) return true;
  return (sameMessage || REFERS_BACK.test(folded)) && odds.work < SURE && odds.personal < SURE;
}

/** The labels that a passage takes from its conversation. */
export function inherited(classifier: Classifier, reading: Assessment, { vector, role, before }: Context): number {
  if (role === 'assistant') return answered(before, reading) & JUDGED;
  const [last] = before;
  if (!last || !before.some((earlier) => earlier.labels & JUDGED)) return 0;

  // A subject may come back after an aside.
  let bits = 0;
  for (const earlier of before.filter(({ labels }) => labels & ALL_TOPICS)) {
    const traced = topicBits(TOPICS.filter((topic) => reading.odds[topic] > TRACE));
    const isAlike = vector && earlier.vector && reading.odds.work < SURE && dot(vector, earlier.vector) > SAME_SUBJECT;
    bits |= earlier.labels & (isAlike && raisedIt(classifier, earlier) ? ALL_TOPICS : traced);
  }
  const goesOn = !NEW_SUBJECT.test(reading.folded) && isFollowUp(reading, last.sameMessage);
  if (goesOn && !hasFaded(classifier, before, reading)) bits |= last.labels & JUDGED;
  return bits & ALL_TOPICS ? bits | PERSONAL : bits;
}
