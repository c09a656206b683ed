import type { KEY_ANSWERS } from '../../src/contract/answers/keys.ts';
import type { Renderers } from './layout.ts';

export const KEY_RENDERERS: Renderers<keyof typeof KEY_ANSWERS> = {};
