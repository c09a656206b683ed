import { setTimeout } from 'node:timers/promises';
import type { Effort } from '../contract/labels.ts';
import type { Clock } from '../platform/clock.ts';
import type { Query, RecallIndex } from '../recall/recall-index.ts';
import type { Audience } from './audience.ts';
import { inCurrentProject } from './capsule.ts';
import type { Gate } from './gate.ts';

export interface Searching {
  gate: Gate;
  index: RecallIndex;
  clock: Clock;
}

/** The time to search by keywords, record and reply. */
const KEYWORDS_MS = 70;

/** By keywords alone if the model is still loading, or busy, when the time until `until` runs short. */
export async function searchInTime(
  { gate, index, clock }: Searching,
  audience: Audience,
  asked: Pick<Query, 'question' | 'limit' | 'relevance'>,
  until: number | undefined,
): Promise<number[]> {
  const query = { ...asked, now: clock(), inProject: inCurrentProject(gate.memory, audience) };
  const by = (effort: Effort): Promise<{ atoms: number[] }> =>
    index.search({ ...query, effort }, () => gate.atomsFor(audience));
  const late = until ? [setTimeout(Math.max(1, until - KEYWORDS_MS - Date.now()), null, { ref: false })] : [];
  return ((await Promise.race([by('medium'), ...late])) ?? (await by('low'))).atoms;
}
