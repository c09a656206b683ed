import { accessSync, constants, statfsSync } from 'node:fs';
import { systemCode } from '../contract/errors.ts';

/** Below the first, one transaction may not fit. Below the second, the person should hear of it. */
const FULL_BYTES = 1 << 20;
const LOW_BYTES = 64 << 20;

export interface DiskSpace {
  state: 'ok' | 'low' | 'full' | 'read_only';
  freeBytes: number | null;
  totalBytes: number | null;
}

function isReadOnly(folder: string): boolean {
  try {
    accessSync(folder, constants.W_OK);
    return false;
  } catch (error) {
    return systemCode(error) !== 'ENOENT';
  }
}

/** The volume that holds a folder. Some file systems give no sizes, and a folder that is not there has none. */
export function diskSpace(folder: string): DiskSpace {
  let [freeBytes, totalBytes]: (number | null)[] = [];
  try {
    const { bavail, blocks, bsize } = statfsSync(folder);
    if (blocks > 0) [freeBytes, totalBytes] = [bavail * bsize, blocks * bsize];
  } catch {}
  const free = freeBytes ?? Infinity;
  const state = isReadOnly(folder) ? 'read_only' : free < FULL_BYTES ? 'full' : free < LOW_BYTES ? 'low' : 'ok';
  return { state, freeBytes: freeBytes ?? null, totalBytes: totalBytes ?? null };
}
