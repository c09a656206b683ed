import type { Verbs } from '../verb.ts';

export const CONTINUITY_VERBS = {} as const satisfies Verbs;
