import { BACKUP_REASONS, type BackupReason } from '../../contract/verbs/backups.ts';
import { DAY } from '../../platform/clock.ts';
import type { Backup } from './backup-file.ts';

const DAILY = 7;
const WEEKLY = 4;
/** Counted for each reason apart, so that no number of backups on request pushes out a scheduled one. */
const OTHERS = 5;

/** The first of each period, of a list with the newest first. */
function newestOfEach(period: number, backups: readonly Backup[]): Backup[] {
  const periodOf = ({ facts }: Backup): number => Math.floor(facts.createdAt / period);
  return backups.filter((backup, at) => at === 0 || periodOf(backup) !== periodOf(backups[at - 1] as Backup));
}

function kept(reason: BackupReason, backups: readonly Backup[]): Backup[] {
  if (reason === 'scheduled')
    return [...backups.slice(0, DAILY), ...newestOfEach(7 * DAY, backups.slice(DAILY)).slice(0, WEEKLY)];
  // Any agent can ask for these, and must not be able to push out those of earlier days at once.
  const daily = reason === 'requested' ? newestOfEach(DAY, backups).slice(0, DAILY) : [];
  return [...backups.slice(0, OTHERS), ...daily];
}

/** The backups that are no longer kept, of a list with the newest first. Age alone never drops one. */
export function surplus(backups: readonly Backup[]): Backup[] {
  const staying = BACKUP_REASONS.flatMap((reason) =>
    kept(
      reason,
      backups.filter(({ facts }) => facts.reason === reason),
    ),
  );
  return backups.filter((backup) => !staying.includes(backup));
}
