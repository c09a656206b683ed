import { existsSync, mkdirSync, renameSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { DoryError } from '../contract/errors.ts';
import { failureOf } from '../platform/processes.ts';
import { type Disk, GLOB_MARKS, pathsInside } from '../sandbox/places.ts';

const SYSTEM = { PATH: '/usr/bin:/bin' };

/** The only time that anything outside writes into a sandbox's home. A restore writes a new one beside it. */
export function makeDisk(disk: Disk): void {
  if (disk.folder.search(GLOB_MARKS) >= 0)
    throw new DoryError('SANDBOX_CANNOT_HONOUR', 'The engine would read * ? [ and ] in DORY_HOME as a pattern.');
  const inside = pathsInside(disk);
  for (const folder of [disk.gate, inside.home]) mkdirSync(folder, { recursive: true, mode: 0o700 });
  symlinkSync(disk.socket, inside.socket);
}

/**
 * Deletes a folder with `rm`, which follows no link and manages any depth. A sandboxed command may have taken away a
 * folder's permissions, so after a failure they are given back and `rm` runs again.
 */
export async function removeTree(folder: string): Promise<void> {
  if (!existsSync(folder) || (await failureOf('rm', ['-rf', folder], SYSTEM)) === null) return;
  await failureOf('chmod', ['-R', 'u+rwX', folder], SYSTEM);
  if (await failureOf('rm', ['-rf', folder], SYSTEM))
    throw new DoryError('OPERATION_REFUSED', "A sandbox's files could not be deleted.");
}

/** Where a home is put together before it takes the place of the sandbox's own. No command can see it. */
export function incomingHome({ folder }: Disk): string {
  return join(folder, 'incoming');
}

export async function takeSnapshot({ home, snapshot }: Disk): Promise<void> {
  const partial = `${snapshot}.part`;
  await removeTree(partial);
  if ((await failureOf('cp', ['-a', home, partial], SYSTEM)) === null) return renameSync(partial, snapshot);
  await removeTree(partial);
  throw new DoryError('OPERATION_REFUSED', "The sandbox's home could not be copied for --rollback. Nothing was run.");
}

/**
 * Rolls the home back to its snapshot, if there is one. The snapshot stays until the last step, so a rollback that a
 * crash cut short is finished by the next call.
 */
export async function restoreSnapshot({ home, snapshot }: Disk): Promise<void> {
  if (!existsSync(snapshot)) return;
  await removeTree(home);
  renameSync(snapshot, home);
}
