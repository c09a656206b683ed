import type { LANE_ANSWERS } from '../../src/contract/answers/lanes.ts';
import type { Renderers } from './layout.ts';

export const LANE_RENDERERS: Renderers<keyof typeof LANE_ANSWERS> = {};
