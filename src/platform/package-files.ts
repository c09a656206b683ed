import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { version } from '../../package.json';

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

export const VERSION: string = version;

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

/**
 * The package that provides SQLite. Version 13 comes prebuilt, which npm 12 needs because it runs no install scripts,
 * but it crashes Node 20.
 */
export const SQLITE_DRIVER: string =
  Number.parseInt(process.versions.node, 10) >= 22 ? 'better-sqlite3-prebuilt' : 'better-sqlite3';

export const isRelease: boolean = false;
