import type { Commands } from './command.ts';

export const IMPORT_COMMANDS: Commands<never> = {};
