import type { INSTALLATION_ANSWERS } from '../../src/contract/answers/installation.ts';
import type { Renderers } from './layout.ts';

export const INSTALLATION_RENDERERS: Renderers<keyof typeof INSTALLATION_ANSWERS> = {};
