import type { Verbs } from '../verb.ts';

export const SANDBOX_VERBS = {} as const satisfies Verbs;
