import { z } from 'zod';
import { EFFECTS } from '../effects.ts';
import { ERROR_CODES, type ErrorCode } from '../error-codes.ts';
import { words } from './fields.ts';

const remedy = z.object({ argv: z.array(z.string()), effect: words(EFFECTS), requires_human: z.boolean() });
export type Remedy = z.infer<typeof remedy>;

export const humanAction = z.object({
  kind: z.string(),
  url: z.string(),
  expires_in: z.number().describe('Seconds'),
  poll_interval: z.number().describe('Seconds'),
  next_step: z.array(z.string()).describe('The argv that waits for the answer'),
});

export const ERROR_SCHEMA = z.object({
  error: z.object({
    contract: z.literal('dory-error/2'),
    code: words(Object.keys(ERROR_CODES) as ErrorCode[]),
    class: z.enum(['refused', 'usage', 'daemon_unreachable', 'human_turn_required', 'transient']),
    message: z.string(),
    retryable: z.boolean(),
    retry_after_ms: z.number().nullable(),
    remediation: z.array(remedy),
    hint: z.string().nullable(),
    explain: z.string().describe('The command that explains the code'),
    human_action: humanAction.nullable(),
    details: z.record(z.string(), z.unknown()),
  }),
});

/** No field of it may hold memory text. */
export type ErrorBody = z.infer<typeof ERROR_SCHEMA>['error'];
