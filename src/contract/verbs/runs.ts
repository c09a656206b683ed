import type { Verbs } from '../verb.ts';

export const RUN_VERBS = {} as const satisfies Verbs;
