import { z } from 'zod';

export const ONBOARDING_ANSWERS = {
  'dory-cli-onboard/1': z.object({
    complete: z.boolean(),
    steps: z.array(z.object({ step: z.string(), state: z.string(), detail: z.string() })),
    owed: z.array(
      z.object({ step: z.string(), why: z.string(), argv: z.array(z.string()), url: z.string().nullable() }),
    ),
  }),
};
