import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { getRawAsset, isSea } from 'node:sea';
import { version } from '../../package.json';

/** This is the single executable of a release, which has its own runtime and holds all the bundles. */
export const isRelease: boolean = isSea();

/** This file and the bundles both lie two folders below the package's root. A release keeps only data there. */
export const packageRoot: string = join(import.meta.dirname, '..', '..');

/** The folder that holds all of this Dory, and that an update replaces. On a Mac, a release's is Dory.app. */
export const installRoot: string = isRelease
  ? join(packageRoot, process.platform === 'darwin' ? '../..' : '..')
  : packageRoot;

/** The built form of `<name>.entry.ts`, where Dory is not a release. */
export function bundlePath(name: string): string {
  return join(packageRoot, 'dist', 'bundles', `${name}.cjs`);
}

/** Loads a package, a bundle or an addon. A release takes it from what it was built with, whatever the path. */
export function loadModule<Exports>(id: string): Exports {
  return (isRelease ? require : createRequire(join(packageRoot, 'package.json')))(id) as Exports;
}

/** Loads the bundle of `<name>.entry.ts` into this process, so that only the code that needs it pays for loading it. */
export function loadBundle<Exports>(name: string): Exports {
  return loadModule(bundlePath(name));
}

/** A file of `dist`, such as `web/page.js`. */
export function builtFile(name: string): Buffer {
  return isRelease ? Buffer.from(getRawAsset(name) as ArrayBuffer) : readFileSync(join(packageRoot, 'dist', name));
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
