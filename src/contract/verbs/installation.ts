import type { Verbs } from '../verb.ts';

export const INSTALLATION_VERBS = {} as const satisfies Verbs;
