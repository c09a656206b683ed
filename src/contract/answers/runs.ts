import { z } from 'zod';
import { atom, count, reach, time, verdict, words } from './fields.ts';

const run = z.object({
  run_id: z.string(),
  kind: words(['reading', 'import', 'conversations', 'telling', 'correction', 'distillation']),
  source_id: z.string().nullable(),
  source_kind: z.string().nullable(),
  lane_id: z.string().nullable(),
  started_at: time,
  reverted: z.boolean(),
  added: count.describe('The atoms of this run that the caller may hear'),
  kinds: z.record(z.string(), count).describe('The same atoms, counted by kind'),
  allowed: count.nullable().describe('With --for or --reveal: how many of them that assistant may hear'),
  messages: count.nullable().describe('With --reveal: the messages that it read'),
  atoms: z.array(atom.extend(verdict.partial().shape)).describe('A page of them with --run, and otherwise up to three'),
});
export type RunRow = z.infer<typeof run>;
export type RunKind = RunRow['kind'];

const harvest = z.object({
  kind: z.string(),
  messages_read: count,
  atoms_kept: count.describe('Those that are held now and not retired'),
  atoms_said: count.describe('Those of them that an assistant was told in an answer'),
  tokens_spent: count,
});
export type Harvest = z.infer<typeof harvest>;

export const RUN_ANSWERS = {
  'dory-cli-log/1': z.object({
    runs: z.array(run),
    days: z
      .array(z.object({ day: z.string(), runs: count, added: count }))
      .nullable()
      .describe('With --week'),
    next_cursor: z.string().nullable(),
    for: z.string().nullable(),
    disclosure_ref: z.string(),
    reach,
  }),
  'dory-cli-revert/1': z.object({
    run_id: z.string(),
    reverted: z.boolean(),
    atoms: count.describe('How many left or rejoined the reach of the caller'),
    undo: z.array(z.string()).nullable().describe("The argv that takes it back; the person's to run"),
  }),
  'dory-cli-digest/1': z.object({
    since: time,
    runs: count,
    read: count.describe('Messages that were new'),
    kept: count.describe('Atoms added'),
    said: count.describe('Distinct atoms that assistants were told in answers'),
    answers: z.record(z.string(), count).describe('Answers given, by assistant'),
    tokens_spent: count,
    waiting: count.describe("Intents that wait for the person's answer"),
  }),
  'dory-cli-yield/1': z.object({
    sources: z.array(harvest.extend({ source_id: z.string() })),
    lanes: z.array(harvest.extend({ lane_id: z.string(), model: z.string() })),
  }),
};
