import type { BACKUP_ANSWERS } from '../../src/contract/answers/backups.ts';
import { counted } from '../../src/contract/plain-text.ts';
import { dayAndTime, paragraphs, type Renderers, table } from './layout.ts';

const CHECKS = { sound: 'sound', damaged: 'damaged', needs_card: 'under another key' };

export function size(bytes: number): string {
  return `${(bytes / 1e6).toFixed(1)} MB`;
}

function listed(heading: string, paths: string[]): string | false {
  return paths.length > 0 && [heading, ...paths].join('\n  ');
}

export const BACKUP_RENDERERS: Renderers<keyof typeof BACKUP_ANSWERS> = {
  'dory-cli-backups/1': ({ backups, broken, set_aside }) =>
    paragraphs(
      backups[0]
        ? table(
            ['BACKUP', 'TAKEN', 'REASON', 'ATOMS', 'SIZE', 'CARD'],
            backups.map(({ backup_id, created_at, reason, atoms, bytes, cards }) => [
              ...[backup_id, dayAndTime(created_at), reason, atoms, size(bytes)],
              cards.length > 0 ? 'yes' : 'no',
            ]),
          )
        : 'There are no backups yet. `dory backup create` takes one.',
      backups[0] && `They are in ${backups[0].path.replace(/\/[^/]*$/, '')}. Keep a copy of one on another disk.`,
      listed('These files are no whole backup:', broken),
      listed(
        'A restore set these stores aside. `dory forget` does not reach them: delete them when you are sure.',
        set_aside,
      ),
    ),
  'dory-cli-backup/1': ({ atoms, bytes, path, cards }) =>
    paragraphs(
      `Backed up and checked ${counted(atoms, 'atom')} (${size(bytes)}):\n  ${path}`,
      cards.length === 0 && 'Only this home can open it, until you have a card: run `dory recovery reissue`.',
    ),
  'dory-cli-backup-verify/1': ({ backups }) =>
    backups.length === 0
      ? 'There are no backups to check.'
      : table(
          ['BACKUP', 'STATE'],
          backups.map(({ backup_id, path, state }) => [backup_id ?? path, CHECKS[state]]),
        ),
  'dory-cli-backup-restore/1': ({ backup_id, created_at, not_kept }) =>
    paragraphs(
      `Restored backup ${backup_id} of ${dayAndTime(created_at)}. The ledger has begun a new epoch.`,
      not_kept.length === 0
        ? 'Newer rules, narrowings and erasures are still in force.'
        : `These could not be read whole from the old store, so check what you changed in them since: ${not_kept.join(', ')}.`,
    ),
  'dory-cli-backup-accept/1': ({ backup_created_at }) =>
    `Assistants now hear the backup of ${dayAndTime(backup_created_at)}, as their sharing allows.`,
  'dory-cli-backup-remove/1': ({ removed, left }) =>
    `Deleted ${counted(removed.length, 'backup')}, which leaves ${left}.`,
};
