import { z } from 'zod';
import { EFFECTS } from '../effects.ts';
import { humanAction } from './error.ts';
import { time, words } from './fields.ts';

export const intent = z.object({
  intent: z.string(),
  url: z.string(),
  verb: z.string(),
  effect: words(EFFECTS),
  asked_by: z.string(),
  summary: z.array(z.string()).describe('What will change, as it is signed'),
  needs_secret: z.string().nullable().describe('What the person must give when they approve, such as a token'),
  expires_at: time,
});
export type IntentRow = z.infer<typeof intent>;

export const CONSENT_ANSWERS = {
  'dory-cli-intents/1': z.object({ intents: z.array(intent) }),
  'dory-cli-intent/1': z.object({ intent: z.string(), state: words(['done', 'declined']) }),
  'dory-cli-approve/1': z.object({
    approved: z.array(
      z.object({
        intent: z.string(),
        verb: z.string(),
        answer: z.looseObject({ contract: z.string() }).describe("The approved verb's own answer"),
        details: z
          .array(z.string())
          .optional()
          .describe('What it opened or erased. The command line prints this apart'),
      }),
    ),
  }),
  'dory-cli-review/1': z.object({
    details: z.array(z.array(z.string())).describe('The lines of each intent, in order'),
  }),
  'dory-cli-approver/1': z.object({
    approver: words(['passphrase', 'enclave', 'none']),
    enclave_obstacle: z.string().nullable().describe('Why the Secure Enclave cannot approve here; null if it can'),
  }),
  'dory-cli-mac-check/1': z.object({
    result: z.string().describe('`done`, or one word for what happened instead'),
    detail: z.string().nullable(),
    handle: z.string().nullable().describe('Of the throwaway key that the step `key` made, in base64'),
  }),
  'dory-cli-doorbell/1': z.object({
    human_action: humanAction.extend({
      verification_url: z.string(),
      poll: z.object({ argv: z.array(z.string()), interval_ms: z.number(), expires_in_ms: z.number() }),
    }),
  }),
};
