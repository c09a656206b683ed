import { z } from 'zod';
import { SYNC_TROUBLES, type SyncCause } from '../sync-words.ts';
import { count, time, words } from './fields.ts';

const problems = z.array(z.object({ cause: words(Object.keys(SYNC_TROUBLES) as SyncCause[]), message: z.string() }));

const status = z.object({
  state: words(['off', 'joining', 'on', 'removed', 'copied']),
  folder: z.string().nullable(),
  machines: z.array(
    z.object({
      machine_id: z.string(),
      name: z.string(),
      self: z.boolean().describe('It is this machine'),
      takes: words(['all', 'work']),
      last_heard_at: time.nullable().describe("By this machine's clock"),
      files_waiting: count.describe('Its files that have yet to arrive or be read here'),
      up_to_date: z.boolean().describe('It has confirmed all that this machine offers it'),
      problems,
    }),
  ),
  problems,
  files_unknown: count.describe('Files in the folder from no machine that is known here'),
  choices: z.array(
    z.object({
      source_id: z.string().nullable(),
      project_id: z.string().nullable(),
      travels: words(['nothing', 'everything']),
    }),
  ),
});
export type SyncStatus = z.infer<typeof status>;

export const SYNC_ANSWERS = {
  'dory-cli-sync/1': status,
  'dory-cli-sync-invitation/1': z.object({ code: z.string().describe('It admits one machine'), expires_at: time }),
};
