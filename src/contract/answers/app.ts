import { z } from 'zod';
import { intent } from './consent.ts';
import { atom, count, reach, verdict } from './fields.ts';

export const APP_ANSWERS = {
  'dory-cli-app/1': z.object({
    url: z.string().describe('It works once'),
    expires_in: count.describe('Seconds in which to open it'),
    login_seconds: count.describe('How long the login that it gives may last'),
  }),
  'dory-page-news/1': z.object({
    marks: z
      .object({ settings: z.string(), memory: z.string(), disclosures: z.string() })
      .describe('Each changes when what it names does'),
    intents: z.array(intent),
    is_set_up: z.boolean().describe('Whether Dory is set up in any assistant, or one has asked it'),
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
