import type { Verbs } from '../verb.ts';

export const KEY_VERBS = {} as const satisfies Verbs;
