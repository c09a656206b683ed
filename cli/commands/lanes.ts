import type { Commands } from './command.ts';

export const LANE_COMMANDS: Commands<never> = {};
