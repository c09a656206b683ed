import { accessSync, constants, statfsSync } from 'node:fs';
import { systemCode } from '../contract/errors.ts';

/** Below FULL_BYTES a single transaction may not fit. Below LOW_BYTES the person is warned. */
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

/**
 * Measures the volume that holds a folder. The sizes are null where the file system gives none or the folder is
 * missing.
 */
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
