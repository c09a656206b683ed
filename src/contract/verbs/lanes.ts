import type { Verbs } from '../verb.ts';

export const LANE_VERBS = {} as const satisfies Verbs;
