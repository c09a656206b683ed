import type { Commands } from './command.ts';

export const SANDBOX_COMMANDS: Commands<never> = {};
