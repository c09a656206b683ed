import type { Handlers } from '../handler.ts';

export const RUN_HANDLERS: Handlers<never> = {};
