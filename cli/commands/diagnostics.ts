import type { Commands } from './command.ts';

export const DIAGNOSTIC_COMMANDS: Commands<never> = {};
