import type { ENTITY_ANSWERS } from '../../src/contract/answers/entities.ts';
import type { Renderers } from './layout.ts';

export const ENTITY_RENDERERS: Renderers<keyof typeof ENTITY_ANSWERS> = {};
