import { z } from 'zod';
import { PROTECTIONS } from '../choices.ts';
import { count, time, words } from './fields.ts';

const card = words(['none', 'issued', 'confirmed']).describe('The newest recovery card');

export const KEY_ANSWERS = {
  'dory-cli-keys/1': z.object({
    state: words(['open', 'locked', 'key_missing', 'damaged', 'too_new', 'failed']).describe('Of the store'),
    protection: words(PROTECTIONS),
    unlocked_by: words(['passphrase', 'enclave']).nullable().describe('Under presence'),
    enclave_obstacle: z.string().nullable().optional().describe('While locked: why Touch ID cannot be used here'),
    card,
    backups: count,
    last_backup_at: time.nullable(),
    warnings: z.array(z.string()),
  }),
  'dory-cli-recovery/1': z.object({
    card,
    cards: z
      .array(z.object({ card_id: z.string(), issued_at: time, confirmed_at: time.nullable(), backups: count }))
      .describe('Every card that works, the oldest first, with the number of backups that it opens'),
    files: z.array(z.string()).describe('What a card needs to open the store on another machine'),
    newest_backup: z.string().nullable().describe('A file that is enough by itself'),
  }),
  'dory-cli-recovery-card/1': z.object({
    card_id: z.string(),
    words: z.array(z.string()).nullable().describe('Null where the terminal has shown them already'),
    card,
  }),
  'dory-cli-recovery-restore/1': z.object({
    card_id: z.string(),
    backup_id: z.string().nullable().describe('Null where the store itself was opened'),
    backup_created_at: time.nullable(),
    awaits_approval: z.boolean().describe('Nothing is said until the person has approved `dory backup accept`'),
    approver: words(['passphrase', 'enclave']),
    protection: words(PROTECTIONS),
  }),
};
