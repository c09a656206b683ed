import { join } from 'node:path';

/** This file and the bundles both lie two folders below the package's root. */
export const packageRoot: string = join(import.meta.dirname, '..', '..');

/** The built form of `<name>.entry.ts`, for a worker, a child process or a late `require`. */
export function bundlePath(name: string): string {
  return join(packageRoot, 'dist', 'bundles', `${name}.cjs`);
}
