import { createRequire } from 'node:module';
import { join } from 'node:path';

/** This file and the bundles both lie two folders below the package's root. */
export const packageRoot: string = join(import.meta.dirname, '..', '..');

/** The built form of `<name>.entry.ts`, for a worker, a child process or a late `require`. */
export function bundlePath(name: string): string {
  return join(packageRoot, 'dist', 'bundles', `${name}.cjs`);
}

/** Loads the bundle of `<name>.entry.ts` into this process, so that only the code that needs it pays for loading it. */
export function loadBundle<Exports>(name: string): Exports {
  const bundle = bundlePath(name);
  return createRequire(bundle)(bundle) as Exports;
}
