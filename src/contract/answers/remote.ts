import { z } from 'zod';
import { count, sharing, time, words } from './fields.ts';

const credential = z.object({
  credential_id: z.string(),
  ...sharing.shape,
  state: words(['active', 'expired', 'revoked']),
  created_at: time,
  expires_at: time,
  last_used_at: time.nullable().describe('To the minute'),
});
export type CredentialRow = z.infer<typeof credential>;

export const REMOTE_ANSWERS = {
  'dory-cli-remote-reach/1': z.object({
    state: words(['off', 'on', 'failed']),
    url: z.string().nullable(),
    hosts: z.array(z.string()),
    cause: z.string().nullable().describe('Why it failed to listen, such as EADDRINUSE'),
    connections: count,
    credentials: count.describe('Those that are active'),
  }),
  'dory-cli-remote-credential/1': credential,
  'dory-cli-remote-token/1': credential.extend({
    token: z.string().describe('Sent as `Authorization: Bearer <token>`. Dory keeps only its hash'),
    url: z.string().nullable().describe('Null while remote reach is off'),
  }),
  'dory-cli-remote-credentials/1': z.object({ credentials: z.array(credential) }),
};
