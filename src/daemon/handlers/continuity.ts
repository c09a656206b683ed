import type { Handlers } from '../handler.ts';

export const CONTINUITY_HANDLERS: Handlers<never> = {};
