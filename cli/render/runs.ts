import type { RUN_ANSWERS } from '../../src/contract/answers/runs.ts';
import type { Renderers } from './layout.ts';

export const RUN_RENDERERS: Renderers<keyof typeof RUN_ANSWERS> = {};
