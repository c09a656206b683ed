import type { CONTINUITY_ANSWERS } from '../../src/contract/answers/continuity.ts';
import type { Renderers } from './layout.ts';

export const CONTINUITY_RENDERERS: Renderers<keyof typeof CONTINUITY_ANSWERS> = {};
