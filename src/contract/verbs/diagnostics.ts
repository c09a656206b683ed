import type { Verbs } from '../verb.ts';

export const DIAGNOSTIC_VERBS = {} as const satisfies Verbs;
