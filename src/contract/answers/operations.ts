import { z } from 'zod';
import { EFFECTS } from '../effects.ts';
import { count, time, versioned, words } from './fields.ts';

const modelState = words(['ready', 'downloading', 'absent', 'missing']).describe(
  'absent: never had, so Dory runs without it. missing: it was here and is gone or damaged',
);
export type ModelState = z.infer<typeof modelState>;

const parameter = z.object({
  name: z.string(),
  value: z.string().nullable(),
  summary: z.string(),
  required: z.boolean(),
  choices: z.array(z.string()).nullable(),
  effect: words(EFFECTS).nullable(),
});
export type ParameterHelp = z.infer<typeof parameter>;

export const verbHelp = z.object({
  name: z.string(),
  summary: z.string(),
  arguments: z.array(parameter),
  flags: z.array(parameter),
  effect: words(EFFECTS),
  may_narrow: z.boolean().describe('It needs no approval when the change widens nothing'),
  agent_may_run: z.boolean(),
  answers_json: z.boolean(),
  output_contract: z.string().nullable(),
  output_schema: z.string().nullable().describe('A path inside the package'),
  examples: z.array(z.string()),
});

const backfillProgress = z.object({
  percent: count.describe('Of the work since memory was last idle, or since the daemon started'),
  files_waiting: count,
  seconds_left: count.nullable().describe('Null until the speed is known'),
  on_battery: z.boolean().describe('Then it works a third of the time, on one thread'),
});
export type BackfillProgress = z.infer<typeof backfillProgress>;

export const OPERATION_ANSWERS = {
  'dory-cli-status/1': z.object({
    version: z.string(),
    build: z.string().nullable().describe('Tells apart two builds of one version'),
    pid: count,
    started_at: time,
    store_format: count,
    approver: words(['passphrase', 'enclave', 'none']),
    approver_enrolled_from: words(['terminal', 'pipe']).nullable(),
    peer_check: words(['addon', 'folder_mode']),
    model: modelState,
    floor: words(['classifier', 'words', 'none']),
    memory: words(['idle', 'reading', 'labelling', 'waiting_for_model']),
    sources: count,
    actions_offered: z.array(z.string()).describe('The sources whose actions wait for `source set --actions`'),
    atoms: count,
    atoms_waiting: count,
    backfill: backfillProgress.nullable().describe('Null unless a history is being read and labelled'),
    rules: count,
    disclosures: count,
    intents_pending: count,
    warnings: z.array(z.string()),
  }),
  'dory-cli-health/1': z.object({
    health: words(['ok', 'degraded']),
    parts: z.record(z.string(), z.string()),
  }),
  'dev.dory.wait/1': z.object({
    ...versioned('dev.dory.wait'),
    target: z.string(),
    until: z.string(),
    reached: z.literal(true),
    waited_ms: count,
  }),
  'dory-cli-models/1': z.object({
    folder: z.string(),
    models: z.array(
      z.object({
        job: words(['embedding', 'reranking']),
        name: z.string(),
        version: z.string(),
        state: modelState,
        done_bytes: count.nullable(),
        total_bytes: count.nullable(),
      }),
    ),
  }),
  'dory-cli-daemon/1': z.object({
    running: z.boolean(),
    pid: count.nullable(),
    version: z.string().nullable(),
    locked: z.boolean().optional().describe('It runs, and its store waits for `dory unlock`'),
  }),
  'dory-cli-help/1': z.object({
    version: z.string(),
    verbs: z.array(verbHelp),
    global_flags: z.array(parameter),
    exit_contract: z.literal('dory-cli-exit/2'),
    exit_codes: z.record(z.string(), count),
    error_codes: z.array(z.string()),
    manual: z.string().optional().describe('With --agent'),
  }),
  'dory-cli-help-error/1': z.object({
    code: z.string(),
    class: z.string(),
    exit_code: count,
    retryable: z.boolean(),
    explanation: z.string(),
  }),
};
