import { z } from 'zod';
import { standingState } from './continuity.ts';
import { line } from './fields.ts';

export const HOOK_ANSWERS = {
  'dory-hook-context/1': z.object({
    disclosure_ref: z.string().nullable().describe('Null when nothing was said, and so nothing recorded'),
    lines: z.array(line),
    state: standingState.optional().describe('With the standing capsule'),
  }),
};
