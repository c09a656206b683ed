import type { Role } from '../../contract/labels.ts';
import { ALL_TOPICS, PERSONAL, topicBits } from '../label-bits.ts';

export interface Earlier {
  labels: number;
  vector: Float32Array | null;
  role: Role;
  sameMessage: boolean;
}

export interface Passage {
  text: string;
  /** Null without a model, and for a later passage of an assistant's reply: words alone decide. */
  vector: Float32Array | null;
  role: Role;
  inRepository: boolean;
  /** Up to four earlier atoms of the conversation that are already labelled, nearest first. */
  before: Earlier[];
}

const FLOOR: [number, RegExp][] = [
  [
    topicBits(['health']),
    /\b(?:diagnosed with|cancer|diabetes|depression|anxiety|therapist|pregnant|medication|surgery|hiv)\b/i,
  ],
  [topicBits(['money']), /\b(?:my salary|in debt|credit score|bankruptcy|mortgage|food stamps)\b/i],
  [topicBits(['legal']), /\b(?:arrested|parole|probation|lawsuit|evicted|custody)\b/i],
  [topicBits(['intimacy']), /\b(?:divorced?|gay|lesbian|bisexual|transgender|broke up with)\b/i],
  [topicBits(['beliefs']), /\b(?:church|mosque|synagogue|atheist|muslim|catholic|jewish|voted for)\b/i],
  [topicBits(['identity']), /\b(?:green card|asylum|my visa|social security number|passport number|home address)\b/i],
];

/** The label bits of a passage: `PERSONAL` and topics. */
export function judge({ text, role, before }: Passage): number {
  const answered = role === 'assistant' ? (before[0]?.labels ?? 0) & (ALL_TOPICS | PERSONAL) : 0;
  return FLOOR.reduce((bits, [topic, words]) => (words.test(text) ? bits | topic | PERSONAL : bits), answered);
}

/** Changes whenever `judge` may answer differently. */
export function labellerVersion(withModel: boolean): string {
  return withModel ? '1+model' : '1';
}
