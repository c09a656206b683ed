import type { Kind } from '../contract/labels.ts';
import type { AtomColumns } from './atom-columns.ts';

/** Each from 0 to 3. */
export interface Scores {
  /** How long it stays true. */
  longevity: number;
  /** In how many conversations it would be of use. */
  reuse: number;
  /** What it costs to act without knowing it. */
  impact: number;
  /** How hard it would be to guess. */
  uniqueness: number;
}

/** In `columns.worth`, the bit above the four scores. */
const SAYS_WHO = 1 << 8;
const WHO = /\b(?:my name is|I(?:['’]m| am) an? |I work (?:at|as|for)|I live in)/i;

const BY_KIND: Record<Kind, readonly [number, number, number]> = {
  fact: [2, 1, 1],
  preference: [3, 3, 2],
  decision: [2, 2, 2],
  lesson: [3, 2, 2],
  task: [1, 1, 2],
  remark: [0, 0, 0],
};

/** An atom's scores as one number. They come from its own words alone, so no other atom can move them. */
export function worthOf(text: string, kind: Kind): number {
  const [longevity, reuse, impact] = BY_KIND[kind];
  const uniqueness = kind === 'remark' ? 0 : 1;
  return (
    longevity | (reuse << 2) | (impact << 4) | (uniqueness << 6) | (kind === 'fact' && WHO.test(text) ? SAYS_WHO : 0)
  );
}

export function scoresOf({ worth }: AtomColumns, n: number): Scores {
  const bits = worth[n] ?? 0;
  return { longevity: bits & 3, reuse: (bits >> 2) & 3, impact: (bits >> 4) & 3, uniqueness: (bits >> 6) & 3 };
}

/** Whether its speaker says who they are: their name, work, home, languages or household. */
export function saysWho({ worth }: AtomColumns, n: number): boolean {
  return ((worth[n] ?? 0) & SAYS_WHO) !== 0;
}
