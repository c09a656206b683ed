import type { Handlers } from '../handler.ts';

export const ENTITY_HANDLERS: Handlers<never> = {};
