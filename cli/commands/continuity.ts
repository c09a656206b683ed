import type { Commands } from './command.ts';

export const CONTINUITY_COMMANDS: Commands<never> = {};
