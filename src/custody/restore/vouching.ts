import { localDay } from '../../contract/plain-text.ts';
import { isHeldAmong } from '../../gate/restore-hold.ts';
import type { Paths } from '../../platform/paths.ts';
import { glanceAt, Remains } from '../../store/remains.ts';
import type { OpenedBackup } from '../backups/backup-file.ts';
import { everyKey, type Keys } from '../rotation.ts';
import { unreadableIn } from './carried.ts';

/** Whether the live store goes on from this backup and can be read whole, and so knows all that was narrowed since. */
export function isVouchedFor(paths: Paths, keys: Keys | null, { backup, key }: OpenedBackup): boolean {
  const secret = glanceAt(backup.path, [key])?.settings?.get('secret');
  return Remains.read(paths.store, everyKey(keys), (live) => {
    const settings = live?.settings();
    return !!settings && settings.get('secret') === secret && !isHeldAmong(settings) && unreadableIn(live).length === 0;
  });
}

/** What the person must know before anything is said from a backup that no live store vouches for. */
export function unvouchedWarning(takenAt: number): string {
  return `What you erased, ruled out, sealed or narrowed after ${localDay(takenAt)} may be said again: Dory has no whole record of that here, and a copy kept elsewhere does not take it on.`;
}
