import type { Handlers } from '../handler.ts';

export const KEY_HANDLERS: Handlers<never> = {};
