import { lstatSync, utimesSync } from 'node:fs';
import { livePid, pidFileBeside } from '../platform/daemon-pid.ts';
import { whenChanged } from './home-changes.ts';

const RESTORE_MS = 3000;

/**
 * Has a daemon whose socket was deleted listen again. It touches the file that the daemon watches: a signal could
 * reach another program that has the pid by now. Where there is a socket, or no daemon, it does nothing.
 */
export async function restoreSocket(socket: string): Promise<void> {
  const settled = (): boolean =>
    livePid(socket) === null || lstatSync(socket, { throwIfNoEntry: false })?.isSocket() === true;
  if (settled()) return;
  try {
    utimesSync(pidFileBeside(socket), new Date(), new Date());
  } catch {
    return;
  }
  await whenChanged(socket, settled, AbortSignal.timeout(RESTORE_MS));
}
