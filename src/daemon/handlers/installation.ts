import type { Handlers } from '../handler.ts';

export const INSTALLATION_HANDLERS: Handlers<never> = {};
