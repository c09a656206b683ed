import { z } from 'zod';
import { words } from './fields.ts';

export const ONBOARDING_ANSWERS = {
  'dory-cli-onboard/1': z.object({
    complete: z.boolean(),
    steps: z.array(
      z.object({ step: z.string(), state: words(['done', 'owed', 'skipped', 'unavailable']), detail: z.string() }),
    ),
    owed: z.array(
      z.object({
        step: z.string(),
        why: z.string(),
        argv: z.array(z.string()).describe('What the person runs'),
        url: z.string().nullable().describe("The doorbell's link, for a step that is an intent"),
        next_step: z.array(z.string()).describe('Waits for every owed step, and carries on'),
      }),
    ),
  }),
};
