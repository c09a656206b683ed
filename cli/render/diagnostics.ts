import type { DIAGNOSTIC_ANSWERS } from '../../src/contract/answers/diagnostics.ts';
import type { Renderers } from './layout.ts';

export const DIAGNOSTIC_RENDERERS: Renderers<keyof typeof DIAGNOSTIC_ANSWERS> = {};
