import type { Handlers } from '../handler.ts';

export const BACKUP_HANDLERS: Handlers<never> = {};
