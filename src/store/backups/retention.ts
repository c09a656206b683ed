import { DAY } from '../../platform/clock.ts';
import type { Backup } from './backup-file.ts';

const DAILY = 7;
const WEEKLY = 4;
/** Counted for each reason apart, so that no number of backups on request pushes out a scheduled one. */
const OTHERS = 5;

/** The backups that are no longer kept, of a list with the newest first. Age alone never drops one. */
export function surplus(backups: readonly Backup[]): Backup[] {
  const counts = new Map<string, number>();
  const weekOf = ({ facts }: Backup): number => Math.floor(facts.createdAt / (7 * DAY));
  const older = backups.filter(({ facts }) => facts.reason === 'scheduled').slice(DAILY);
  const weekly = older.filter((backup, at) => at === 0 || weekOf(backup) !== weekOf(older[at - 1] as Backup));
  return backups.filter((backup) => {
    const { reason } = backup.facts;
    if (reason === 'scheduled') return older.includes(backup) && !weekly.slice(0, WEEKLY).includes(backup);
    counts.set(reason, (counts.get(reason) ?? 0) + 1);
    return (counts.get(reason) as number) > OTHERS;
  });
}
