import type { Handlers } from '../handler.ts';

export const SANDBOX_HANDLERS: Handlers<never> = {};
