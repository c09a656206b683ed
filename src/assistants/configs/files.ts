import { isUtf8 } from 'node:buffer';
import {
  accessSync,
  chmodSync,
  chownSync,
  constants,
  existsSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { DoryError, systemCode } from '../../contract/errors.ts';
import { lineAt, unparsed } from './config.ts';

const LARGEST_CONFIG = 64 << 20;

export function unusable(path: string, why: string): DoryError {
  return new DoryError('CONFIG_UNUSABLE', `${path} ${why}. Nothing was changed.`, { details: { file: path } });
}

/** Runs a file operation, and names the file if it fails. */
export function touching<Result>(path: string, act: () => Result): Result {
  try {
    return act();
  } catch (error) {
    throw error instanceof DoryError ? error : unusable(path, `cannot be read or written (${systemCode(error)})`);
  }
}

/**
 * Follows every link in `path`, even one whose target does not exist yet. The platform's `realPath` would give up
 * there, and a write would then replace the person's link.
 */
function followLinks(path: string): string {
  try {
    return realpathSync(path);
  } catch (error) {
    if (systemCode(error) !== 'ENOENT') throw error;
    const folder = followLinks(dirname(path));
    const isLink = lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink();
    return isLink ? followLinks(resolve(folder, readlinkSync(path))) : join(folder, basename(path));
  }
}

/** The file in which a write to `path` lands. */
export function writeTarget(path: string): string {
  return touching(path, () => followLinks(path));
}

/** Reads a config file, keeping its byte order mark if it has one. Null when there is no file. */
export function readText(path: string): string | null {
  return touching(path, () => {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats) return null;
    if (!stats.isFile()) throw unusable(path, 'is not a file');
    if (stats.size > LARGEST_CONFIG) throw unusable(path, 'is larger than 64 MiB');
    const bytes = readFileSync(path);
    const text = bytes.toString();
    if (isUtf8(bytes)) return text;
    throw unparsed(path, lineAt(text, text.indexOf('\ufffd')), 'this is not UTF-8');
  });
}

/** The folders above `path` that do not exist, the deepest first. */
export function missingFolders(path: string): string[] {
  const folder = dirname(path);
  return existsSync(folder) ? [] : [folder, ...missingFolders(folder)];
}

/**
 * Replaces a file atomically, keeping its mode and owner; null deletes it. `path` must be free of links, or the link
 * itself would be replaced.
 */
export function writeText(path: string, text: string | null, newMode = 0o600): void {
  const old = statSync(path, { throwIfNoEntry: false });
  // Renaming would get past a file that the person made read-only.
  if (old && !(old.mode & 0o200)) throw unusable(path, 'is read-only');
  if (text === null) {
    rmSync(path, { force: true });
    return;
  }
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  const draft = join(dirname(path), `.${basename(path)}.${process.pid}.dory`);
  try {
    writeFileSync(draft, text, { mode: 0o600, flag: 'wx', flush: true });
    if (old) chownSync(draft, old.uid, old.gid);
    chmodSync(draft, old ? old.mode : newMode);
    renameSync(draft, path);
  } finally {
    rmSync(draft, { force: true });
  }
}

export function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}
