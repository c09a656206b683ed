import { z } from 'zod';
import { atom, count, reach, verdict } from './fields.ts';

export const APP_ANSWERS = {
  'dory-cli-app/1': z.object({
    url: z.string().describe('It works once'),
    expires_in: count.describe('Seconds in which to open it'),
    login_seconds: count.describe('How long the login that it gives may last'),
  }),
  'dory-cli-gate-preview/1': z.object({
    for: z.string(),
    lines: z.array(atom).describe('Without --reveal, chosen from what the caller may hear too'),
    held_back: z
      .array(atom.extend(verdict.shape))
      .nullable()
      .describe('With --reveal: what an ungated memory would have answered, and this assistant may not hear'),
    disclosure_ref: z.string(),
    reach,
  }),
};
