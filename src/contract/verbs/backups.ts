import type { Verbs } from '../verb.ts';

export const BACKUP_VERBS = {} as const satisfies Verbs;
