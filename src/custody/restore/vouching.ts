import { localDay } from '../../contract/plain-text.ts';
import { isHeldAmong } from '../../gate/restore-hold.ts';
import type { Paths } from '../../platform/paths.ts';
import { glanceAt } from '../../store/remains.ts';
import type { OpenedBackup } from '../backups/backup-file.ts';
import type { KeptBackups } from '../backups/backups.ts';
import { offThread } from '../backups/copying.ts';
import { everyKey, type Keys } from '../rotation.ts';

/**
 * What a restore would not find whole in the live store. That takes reading most of it, so it is done off the thread,
 * and in turn with the backups, for which an erasure waits before it empties the log.
 */
export function unreadableParts(
  { paths, backups }: { paths: Paths; backups: KeptBackups },
  keys: Keys | null,
): Promise<string[]> {
  return backups.inTurn(() => offThread('unreadable', paths.store, everyKey(keys)));
}

/** Whether the live store goes on from this backup. If it can also be read whole, it knows all that was narrowed since. */
export function goesOnFrom(paths: Paths, keys: Keys | null, { backup, key }: OpenedBackup): boolean {
  const secret = glanceAt(backup.path, [key])?.settings?.get('secret');
  const settings = glanceAt(paths.store, everyKey(keys))?.settings;
  return !!settings && settings.get('secret') === secret && !isHeldAmong(settings);
}

/** What the person must know before anything is said from a backup that no live store vouches for. */
export function unvouchedWarning(takenAt: number): string {
  return `What you erased, ruled out, sealed or narrowed after ${localDay(takenAt)} may be said again: Dory has no whole record of that here, and a copy kept elsewhere does not take it on.`;
}
