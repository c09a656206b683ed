import { z } from 'zod';
import { BUNDLE_REASONS, FREQUENCIES, LEFT_OUT } from '../sandbox-words.ts';
import { count, time, versioned, words } from './fields.ts';
import { manifest } from './sandboxes.ts';

const bundle = z.object({
  bundle_id: z.string(),
  sandbox_id: z.string(),
  name: z.string(),
  created_at: time.describe('It was read back and verified then'),
  reason: words(BUNDLE_REASONS),
  path: z.string(),
  bytes: count,
  entries: count.describe('Its files, folders and links'),
  left_out: z.array(z.object({ reason: words(LEFT_OUT), entries: count })),
});
export type BundleRow = z.infer<typeof bundle>;

const machine = z.object({
  sandbox_id: z.string(),
  name: z.string(),
  state: words(['ok', 'unscheduled', 'failed', 'overdue', 'deleted']).describe(
    'failed: the last backup did. overdue: one has been due for a whole period. deleted: only its bundles are left',
  ),
  schedule: z.object({ frequency: words(FREQUENCIES), keep: count }).nullable(),
  next_backup_at: time.nullable().describe('It then waits until no command runs in the sandbox'),
  last_failure: z.object({ at: time, code: z.string() }).nullable(),
  bundles: z.array(bundle).describe('The newest first'),
});
export type MachineBackupRow = z.infer<typeof machine>;

export const MACHINE_BACKUP_ANSWERS = {
  'dev.dory.machine.backup.status/1': z.object({
    ...versioned('dev.dory.machine.backup.status'),
    machines: z.array(machine),
    unreadable: z.array(z.string()).describe('The ids of bundles whose label is damaged, or is of another store'),
  }),
  'dev.dory.machine.backup.run/1': z.object({ ...versioned('dev.dory.machine.backup.run'), ...bundle.shape }),
  'dev.dory.machine.backup.restore/1': z.object({
    ...versioned('dev.dory.machine.backup.restore'),
    bundle,
    replaced: bundle
      .nullable()
      .describe('The backup of the home that it replaced. Null if the sandbox was deleted, or had the same files'),
    unreadable: z
      .array(z.string())
      .describe('If a name chose the bundle: the ids of bundles that cannot be read, and may be newer'),
    manifest,
  }),
  'dev.dory.machine.backup.remove/1': z.object({
    ...versioned('dev.dory.machine.backup.remove'),
    schedule_ended: z.boolean(),
    removed: z.array(z.string()),
    left: count.describe("How many of the sandbox's bundles remain"),
  }),
};
