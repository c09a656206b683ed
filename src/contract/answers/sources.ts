import { z } from 'zod';
import { READ_KINDS, SOURCE_KINDS } from '../source-kinds.ts';
import { count, domain, reach, said, time, withholdings, words } from './fields.ts';

export const source = z.object({
  source_id: z.string(),
  kind: words(SOURCE_KINDS),
  domain: domain.nullable(),
  contained: z.boolean(),
  state: words(['active', 'paused', 'disabled', 'removed']),
  actions: z.boolean().nullable().describe('For transcripts: whether commands, edits and commits are read'),
});
export type SourceRow = z.infer<typeof source>;

export const problem = z.object({ line: count.nullable(), cause: z.string(), message: z.string() });

/** What a reader skipped. `cause` is a closed word, and `message` never quotes the input. */
export type Problem = z.infer<typeof problem>;

const why = problem.omit({ line: true });
const argv = z.array(z.string());

export const notice = z.string().nullable().describe('What Dory decided by itself, such as to contain a journal');

export const SOURCE_ANSWERS = {
  'dory-cli-source/1': source.extend({ notice }),
  'dory-cli-sources/1': z.object({
    sources: z.array(
      source.extend({
        path: z.string().nullable(),
        reading: words([
          'reading',
          'watching',
          'done',
          'paused',
          'missing',
          'forbidden',
          'blocked',
          'unauthorized',
          'unreachable',
          'failed',
        ]),
        trouble: why.nullable().describe('Why it cannot be read whole, and what to do'),
        progress: z.object({ read: count, total: count }).describe('In files, chats or pages'),
        covers: z.object({ from: time, to: time }).nullable().describe("The dates of its atoms in the caller's reach"),
        files: count,
        atoms: count,
        skipped: z.record(z.string(), count).describe('Counts by cause'),
        reasons: z.array(why.extend({ count })).describe('The same, with what each cause means'),
        problems: z.array(problem.extend({ file: said.nullable() })).describe('With --reveal: each one, up to 100'),
        added_at: time,
      }),
    ),
    reach,
  }),
  'dory-cli-source-registry/1': z.object({
    kinds: z.array(
      z.object({
        kind: words(READ_KINDS),
        reads: z.string(),
        needs: z.string(),
        contained_by_default: z.boolean(),
        argv,
      }),
    ),
  }),
  'dory-cli-source-discover/1': z.object({
    found: z.array(
      z.object({
        kind: words(READ_KINDS),
        what: z.string(),
        path: said.nullable(),
        conversations: count.nullable(),
        source_id: z.string().nullable().describe('The source that reads it already'),
        argv: argv.describe('The command that has Dory read it'),
      }),
    ),
    closed: z.array(why.extend({ path: said.nullable() })).describe('Places that could not be looked into'),
  }),
  'dory-cli-remember/1': z.object({
    atom_id: z.string(),
    atom_ids: z.array(z.string()).describe('Long text becomes several atoms'),
    domain,
    sensitive: z.boolean(),
    withheld: withholdings,
    notice: z.string().optional().describe('Why it has no labels yet, and is not said'),
  }),
};
