import { z } from 'zod';
import { ERROR_SCHEMA } from './error.ts';
import { count, time, versioned, words } from './fields.ts';
import { verbHelp } from './operations.ts';

const { remediation } = ERROR_SCHEMA.shape.error.shape;
const measured = count.nullable().describe('Null where this system does not tell');

const loggedEvent = z.object({
  seq: count.describe('Rises by one with each event'),
  at: time,
  level: words(['info', 'incident']),
  event: z.string(),
  facts: z.record(z.string(), z.unknown()).describe('Counts, ids and closed words'),
});
export type LoggedEvent = z.infer<typeof loggedEvent>;
const event = z.object({ ...versioned('dev.dory.event'), ...loggedEvent.shape });

const stage = z.object({
  name: words(['service', 'socket', 'key', 'store', 'index', 'model', 'sources', 'assistants']),
  state: words(['ready', 'degraded', 'blocked', 'waiting']).describe('waiting: an earlier stage keeps it from view'),
  code: z.string().nullable().describe('The error code of a fault that has one'),
  detail: z.string(),
  owner: words(['person', 'agent', 'dory']).nullable().describe('Who mends it. dory: it passes by itself'),
  remediation,
});
export type Stage = z.infer<typeof stage>;

const component = z.object({
  name: z.string(),
  kind: words(['runtime', 'assistant']),
  state: words(['supported', 'untested', 'unsupported']),
  found: z.string().nullable().describe('The version here, if it gives one'),
  expected: z.string().nullable().describe('What this build needs, or was run against'),
  detail: z.string(),
  remediation,
});
export type Component = z.infer<typeof component>;

export const DIAGNOSTIC_ANSWERS = {
  'dev.dory.agent.guide/1': z.object({
    ...versioned('dev.dory.agent.guide'),
    release: z.string(),
    commands: z.array(verbHelp),
    schemas: z.array(z.object({ contract: z.string(), path: z.string().describe('A path inside the package') })),
    safety: z.object({
      rules: z.array(z.string()),
      effects: z.array(z.object({ effect: z.string(), needs_approval: z.boolean() })),
    }),
    exit_codes: z.record(z.string(), count),
    error_codes: z.array(z.object({ code: z.string(), class: z.string() })),
    mcp_tools: z.array(
      z.object({
        name: z.string(),
        server: z.array(z.string()).describe('The argv of the stdio server that has it'),
        description: z.string(),
        read_only: z.boolean(),
      }),
    ),
    recovery_loop: z.array(z.object({ argv: z.array(z.string()), changes_state: z.boolean(), why: z.string() })),
    unsupported: z.array(z.string()),
  }),
  'dev.dory.readiness/1': z.object({
    ...versioned('dev.dory.readiness'),
    ready: z.boolean().describe('No stage is blocked'),
    state: words(['ready', 'degraded', 'blocked']),
    stages: z.array(stage),
  }),
  'dev.dory.compat/1': z.object({
    ...versioned('dev.dory.compat'),
    ok: z.boolean().describe('Nothing is unsupported'),
    components: z.array(component),
  }),
  'dev.dory.repair/1': z.object({
    ...versioned('dev.dory.repair'),
    target: words(['socket', 'indexes', 'service', 'clock']),
    dry_run: z.boolean(),
    needed: z.boolean(),
    applied: z.boolean(),
    found: z.string(),
    actions: z.array(z.string()).describe('What was done, or in a dry run would be'),
  }),
  'dev.dory.event/1': event,
  'dev.dory.events/1': z.object({
    ...versioned('dev.dory.events'),
    events: z.array(event),
    next_after: count.describe('Give this as --after to get what follows'),
    missed: count.describe('Events after --after that the daemon no longer holds'),
  }),
  'dev.dory.support.bundle/1': z.object({
    ...versioned('dev.dory.support.bundle'),
    path: z.string(),
    bytes: count,
    sections: z.array(z.string()),
  }),
  'dory-cli-metrics/1': z.object({
    uptime_ms: count,
    cpu_ms: count,
    latency: z
      .array(
        z.object({
          verb: z.string(),
          count,
          p50_ms: z.number(),
          p95_ms: z.number(),
          p99_ms: z.number(),
          max_ms: z.number(),
        }),
      )
      .describe("Inside the daemon, over each verb's last 1,000 answers"),
    errors: z.record(z.string(), count).describe('By code, since the daemon started'),
    queues: z.object({
      requests: count,
      sources: count,
      labelling: count,
      relabelling: count,
      erasing: count,
      downloads: count,
      intents: count,
    }),
    sizes: z.object({ atoms: count, disclosures: count, store_bytes: count, store_log_bytes: count, log_bytes: count }),
    descriptors: z.object({ open: measured, limit: measured }),
    threads: measured,
    memory: z.object({ rss_bytes: count, heap_bytes: count, buffer_bytes: count, models_rss_bytes: measured }),
    disk: z.object({ free_bytes: measured, total_bytes: measured }),
    watchers: z.object({ sources: count, watches: measured, limit: measured }),
  }),
};
