import type { Verbs } from '../verb.ts';

export const ENTITY_VERBS = {} as const satisfies Verbs;
