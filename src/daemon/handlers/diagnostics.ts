import type { Handlers } from '../handler.ts';

export const DIAGNOSTIC_HANDLERS: Handlers<never> = {};
