import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { packageRoot } from './package-files.ts';

/**
 * The digest of the bundles that are installed now, or undefined before there are any. It is read anew each time:
 * a process that outlives an upgrade then accepts the new daemon, for as long as the two share a protocol.
 */
export function installedBuild(): string | undefined {
  try {
    return readFileSync(join(packageRoot, 'dist', 'bundles', 'build.id'), 'utf8');
  } catch {
    return undefined;
  }
}
