import { OUTPUTS } from '../labels/odds.ts';

/**
 * What the classifier of kinds looks for in each clause, in the order in which its odds are stored after the floor's.
 *
 * - `lasting`: a later conversation could use it, be it only a habit that shows in an order.
 * - `rule`, `decision`, `lesson`: it says so outright.
 * - `states`: it says how something is or should be, beyond the moment.
 * - `self`: it says who its speaker is.
 * - `task`: it asks for work.
 * - `change`: it says that something which held before has been replaced.
 * - `finished`, `unfinished`: an assistant's reply says that the work is over, or that some is left.
 */
export const KIND_OUTPUTS = [
  'lasting',
  'rule',
  'decision',
  'lesson',
  'states',
  'self',
  'task',
  'change',
  'finished',
  'unfinished',
] as const;

export type KindOdds = Record<(typeof KIND_OUTPUTS)[number], number>;

export function kindOdds(each: (at: number) => number): KindOdds {
  return Object.fromEntries(KIND_OUTPUTS.map((name, at) => [name, each(at)])) as KindOdds;
}

export function kindOddsIn(bytes: Uint8Array): KindOdds {
  return kindOdds((at) => (bytes[OUTPUTS.length + at] ?? 0) / 255);
}

export function logit(odds: number): number {
  return Math.log((odds + 0.004) / (1.004 - odds));
}

export function sigmoid(score: number): number {
  return 1 / (1 + Math.exp(-score));
}
