import { accessSync, constants } from 'node:fs';
import { launcherPath, launcherText } from '../platform/launcher.ts';
import type { Paths } from '../platform/paths.ts';
import { readText } from './configs/files.ts';
import type { Rewrite } from './configs/rewrite.ts';

export function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

/** The launcher as it is and as the running Dory would write it. One that cannot be run counts as missing. */
export function launcherRewrite(paths: Paths): Rewrite {
  const path = launcherPath(paths);
  const before = isExecutable(path) ? readText(path) : null;
  return { path, before, after: launcherText(paths), parts: ['launcher'], displaces: false, written: null };
}
