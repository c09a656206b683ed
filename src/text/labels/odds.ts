import { TOPICS } from '../../contract/labels.ts';

/** What one clause can give away, whatever the rest of its passage is about. */
export const MATTERS = [...TOPICS, 'confidential', 'job-search'] as const;
export type Matter = (typeof MATTERS)[number];

/** What a passage is about as a whole. A follow-up has no subject of its own: "it got worse", "go on". */
export const SUBJECTS = ['work', 'personal', 'follow-up'] as const;

export const CLASSES = [...MATTERS, ...SUBJECTS] as const;
export type Class = (typeof CLASSES)[number];

/** In the order of the classifier's outputs, in which they are also stored. `sensitive` stands for any topic. */
export const OUTPUTS = ['sensitive', ...CLASSES] as const;

/** Probabilities. Those of the subjects sum to one, and each of the others is that of the likeliest clause. */
export type Odds = Record<(typeof OUTPUTS)[number], number>;

/** Odds as bytes, in the order of `OUTPUTS`. */
export function oddsIn(bytes: Uint8Array): Odds {
  return Object.fromEntries(OUTPUTS.map((name, at) => [name, (bytes[at] ?? 0) / 255])) as Odds;
}
