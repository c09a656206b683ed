import type { Handlers } from '../handler.ts';

export const LANE_HANDLERS: Handlers<never> = {};
