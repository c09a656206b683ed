import type { SANDBOX_ANSWERS } from '../../src/contract/answers/sandboxes.ts';
import type { Renderers } from './layout.ts';

export const SANDBOX_RENDERERS: Renderers<keyof typeof SANDBOX_ANSWERS> = {};
