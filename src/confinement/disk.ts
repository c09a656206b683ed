import { existsSync, mkdirSync, renameSync, symlinkSync } from 'node:fs';
import { DoryError } from '../contract/errors.ts';
import { failureOf } from '../platform/processes.ts';
import { type Disk, GLOB_MARKS, pathsInside } from '../sandbox/places.ts';

const SYSTEM = { PATH: '/usr/bin:/bin' };

/** The only time that anything outside writes into a sandbox's home. */
export function makeDisk(disk: Disk): void {
  if (disk.folder.search(GLOB_MARKS) >= 0)
    throw new DoryError('SANDBOX_CANNOT_HONOUR', 'The engine would read * ? [ and ] in DORY_HOME as a pattern.');
  const inside = pathsInside(disk);
  for (const folder of [disk.gate, inside.home]) mkdirSync(folder, { recursive: true, mode: 0o700 });
  symlinkSync(disk.socket, inside.socket);
}

/** By the system's tools, which follow no link and manage any depth. A command may have closed folders to itself. */
export async function removeTree(folder: string): Promise<void> {
  if (!existsSync(folder) || (await failureOf('rm', ['-rf', folder], SYSTEM)) === null) return;
  await failureOf('chmod', ['-R', 'u+rwX', folder], SYSTEM);
  if (await failureOf('rm', ['-rf', folder], SYSTEM))
    throw new DoryError('OPERATION_REFUSED', "A sandbox's files could not be deleted.");
}

export async function takeSnapshot({ home, snapshot }: Disk): Promise<void> {
  const partial = `${snapshot}.part`;
  await removeTree(partial);
  if ((await failureOf('cp', ['-a', home, partial], SYSTEM)) === null) return renameSync(partial, snapshot);
  await removeTree(partial);
  throw new DoryError('OPERATION_REFUSED', "The sandbox's home could not be copied for --rollback. Nothing was run.");
}

/** A snapshot on disk is a rollback that is owed, so one that a crash cut short is finished later. */
export async function restoreSnapshot({ home, snapshot }: Disk): Promise<void> {
  if (!existsSync(snapshot)) return;
  await removeTree(home);
  renameSync(snapshot, home);
}
