import { z } from 'zod';
import { BACKUP_REASONS } from '../choices.ts';
import { count, time, words } from './fields.ts';

const backup = z.object({
  backup_id: z.string(),
  created_at: time,
  reason: words(BACKUP_REASONS),
  path: z.string(),
  bytes: count,
  store_format: count,
  atoms: count,
  rules: count,
  disclosures: count,
  cards: z.array(z.string()).describe('The ids of the recovery cards that open it'),
});
export type BackupRow = z.infer<typeof backup>;

export const BACKUP_ANSWERS = {
  'dory-cli-backups/1': z.object({
    backups: z.array(backup),
    broken: z.array(z.string()).describe('Files in the folder of backups that are no whole backup'),
    set_aside: z.array(z.string()).describe('Stores that a restore replaced and could not back up'),
  }),
  'dory-cli-backup/1': backup,
  'dory-cli-backup-verify/1': z.object({
    ok: z.boolean(),
    backups: z.array(
      z.object({
        backup_id: z.string().nullable(),
        path: z.string(),
        state: words(['sound', 'damaged', 'needs_card']),
      }),
    ),
  }),
  'dory-cli-backup-restore/1': backup.extend({
    not_kept: z.array(z.string()).describe('What could not be read from the store that it replaced'),
  }),
  'dory-cli-backup-accept/1': z.object({ backup_created_at: time }),
  'dory-cli-backup-remove/1': z.object({ removed: z.array(z.string()), left: count }),
};
