import { z } from 'zod';
import { count, domain, reach, said, time, words } from './fields.ts';

export const source = z.object({
  source_id: z.string(),
  kind: words(['claude-code', 'folder', 'import', 'remembered', 'notes']),
  domain: domain.nullable(),
  contained: z.boolean(),
  state: words(['active', 'removed']),
});
export type SourceRow = z.infer<typeof source>;

export const problem = z.object({ line: count.nullable(), cause: z.string(), message: z.string() });

/** What a reader skipped. `cause` is a closed word, and `message` never quotes the input. */
export type Problem = z.infer<typeof problem>;

export const notice = z.string().nullable().describe('What Dory decided by itself, such as to contain a journal');

export const SOURCE_ANSWERS = {
  'dory-cli-source/1': source.extend({ notice }),
  'dory-cli-sources/1': z.object({
    sources: z.array(
      source.extend({
        path: z.string().nullable(),
        reading: words(['reading', 'watching', 'done', 'missing', 'forbidden', 'blocked', 'failed']),
        files: count,
        atoms: count,
        skipped: z.record(z.string(), count).describe('Counts by cause'),
        problems: z.array(problem.extend({ file: said.nullable() })).describe('With --reveal: each one, up to 100'),
        added_at: time,
      }),
    ),
    reach,
  }),
  'dory-cli-remember/1': z.object({
    atom_id: z.string(),
    atom_ids: z.array(z.string()).describe('Long text becomes several atoms'),
    domain,
    sensitive: z.boolean(),
  }),
};
