import type { BACKUP_ANSWERS } from '../../src/contract/answers/backups.ts';
import type { Renderers } from './layout.ts';

export const BACKUP_RENDERERS: Renderers<keyof typeof BACKUP_ANSWERS> = {};
