import { z } from 'zod';
import { ENDINGS, LIMITS, NETWORK_MODES } from '../sandbox-words.ts';
import { count, time, versioned, words } from './fields.ts';

const mount = z.object({ source: z.string(), target: z.string(), mode: z.enum(['ro', 'rw']) });
export type Mount = z.infer<typeof mount>;

const grants = z.object({
  mounts: z.array(mount),
  network: z.object({ mode: z.enum(NETWORK_MODES), allow: z.array(z.string()) }),
  assistant: z.string().nullable().describe('Whom its endpoint answers as. Null: it has no way to memory'),
  project: z.string().nullable().describe('The repository or folder that its endpoint answers for'),
});
export type Grants = z.infer<typeof grants>;

const lastRun = z.object({ ended_at: time, ended_by: words(ENDINGS), exit_code: count.nullable() });
export type LastRun = z.infer<typeof lastRun>;

export const manifest = z.object({
  ...versioned('dev.dory.sandbox.manifest'),
  sandbox_id: z.string(),
  name: z.string().nullable(),
  kept: z.boolean(),
  state: words(['running', 'stopped']).describe('running: it exists and takes commands. stopped: it is deleted'),
  active_runs: count,
  created_at: time,
  expires_at: time.nullable(),
  isolation: z.object({
    kind: words(['os_sandbox']),
    virtual_machine: z.boolean(),
    engine: z.string(),
    mechanism: words(['bubblewrap', 'seatbelt']),
  }),
  elevated: z.boolean(),
  home: z.string().describe('Its own folder, which is HOME inside'),
  ...grants.shape,
  limits: z.record(z.enum(LIMITS), z.number().nullable()).describe('Null: none is set'),
  enforcement: z
    .record(z.enum(LIMITS), words(['sandbox', 'process_group', 'each_process', 'each_file', 'each_stream', 'none']))
    .describe('What each limit is counted over on this platform'),
  not_enforced: z.array(z.object({ limit: words(LIMITS), reason: z.string() })),
  last_run: lastRun.nullable(),
});
export type Manifest = z.infer<typeof manifest>;

const allowance = z.object({
  allowance_id: z.string().nullable().describe('Null where nothing was asked for that needs one'),
  machine: z.string().nullable(),
  ...grants.shape,
});
export type Allowance = z.infer<typeof allowance>;

const result = {
  exit_code: count.describe("The command's own; 124 after the time limit, and 137 after any other forced end"),
  ended_by: words(ENDINGS),
  timed_out: z.boolean(),
  stdout: z.string(),
  stderr: z.string(),
  stdout_truncated: z.boolean(),
  stderr_truncated: z.boolean(),
  duration_ms: count,
  rolled_back: z.boolean(),
  manifest,
};

export const SANDBOX_ANSWERS = {
  'dev.dory.sandbox.run/1': z.object({ ...versioned('dev.dory.sandbox.run'), ...result }),
  'dev.dory.machine.exec/1': z.object({ ...versioned('dev.dory.machine.exec'), ...result }),
  'dev.dory.sandbox.manifest/1': manifest,
  'dev.dory.sandbox.list/1': z.object({
    ...versioned('dev.dory.sandbox.list'),
    sandboxes: z.array(manifest),
    allowances: z.array(allowance).describe('What the control server may use'),
  }),
  'dev.dory.machine.list/1': z.object({ ...versioned('dev.dory.machine.list'), machines: z.array(manifest) }),
  'dory-cli-sandbox-allowance/1': allowance.extend({ allowed: z.boolean() }),
  'dory-sandbox-start/1': z.object({
    run: z.string(),
    manifest,
    working_folder: z.string().nullable(),
    hidden: z.array(z.string()),
    ssh_agent: z.boolean(),
    ttl_left_ms: z.number().nullable(),
  }),
  'dory-sandbox-order/1': z.object({ end: words(ENDINGS).nullable() }),
};
