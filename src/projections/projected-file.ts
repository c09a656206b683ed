import {
  closeSync,
  constants,
  existsSync,
  fsyncSync,
  ftruncateSync,
  lstatSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { newId } from '../store/ids.ts';

/** A file is Dory's to replace only while it begins with this. */
const HEADER = '<!-- Dory keeps this file and overwrites edits. `dory projection remove` ends that. -->\n';
const LARGEST_FILE = 16 << 20;

/** Opens the file itself, never what a link of that name points at, and never waits on a pipe. */
export function withFile<Result>(path: string, flags: number, work: (fd: number) => Result): Result {
  const fd = openSync(path, flags | constants.O_NOFOLLOW | constants.O_NONBLOCK, 0o600);
  try {
    return work(fd);
  } finally {
    closeSync(fd);
  }
}

/** Undefined if nothing is there. Null for a link, a folder, a device or a very large file. */
export function plainFile(path: string, encoding: BufferEncoding = 'utf8'): string | null | undefined {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (!stats) return undefined;
  if (!stats.isFile() || stats.size > LARGEST_FILE) return null;
  return withFile(path, constants.O_RDONLY, (fd) => readFileSync(fd, encoding));
}

/** What follows the header. Undefined if nothing is there, and null if what is there is not Dory's. */
export function readProjected(path: string): string | null | undefined {
  if (lstatSync(dirname(path), { throwIfNoEntry: false })?.isDirectory() === false) return null;
  const content = plainFile(path);
  if (content === undefined) return undefined;
  return content?.startsWith(HEADER) ? content.slice(HEADER.length) : null;
}

/** The file has a folder to itself, which hides itself from git: also from a repository that is made later. */
export function hideFolderOf(path: string): void {
  const ignore = join(dirname(path), '.gitignore');
  if (plainFile(ignore) === '*\n') return;
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  withFile(ignore, constants.O_WRONLY | constants.O_CREAT | constants.O_TRUNC, (fd) => writeFileSync(fd, '*\n'));
}

/** With its folder, unless the person has put something else there. */
export function removeProjected(path: string): void {
  if (readProjected(path) === null) return;
  rmSync(path, { force: true });
  if (existsSync(dirname(path)) && readdirSync(dirname(path)).every((name) => name === '.gitignore')) {
    rmSync(dirname(path), { recursive: true });
  }
}

/** In one step, from a hidden draft that no source lists. `content` runs only once the folder has proved writable. */
export function replaceFile(path: string, content: (fd: number) => string | Buffer): void {
  const draft = join(dirname(path), `.${basename(path)}.${newId('tmp')}`);
  try {
    withFile(draft, constants.O_WRONLY | constants.O_CREAT | constants.O_EXCL, (fd) => {
      writeFileSync(fd, content(fd));
      fsyncSync(fd);
    });
    renameSync(draft, path);
  } finally {
    rmSync(draft, { force: true });
  }
}

export function writeProjected(path: string, compose: () => string): void {
  replaceFile(path, () => HEADER + compose());
}

/** Leaves the header alone. It works on a full disk and in a folder that has become read-only. */
export function emptyProjected(path: string): void {
  if (readProjected(path)) withFile(path, constants.O_WRONLY, (fd) => ftruncateSync(fd, Buffer.byteLength(HEADER)));
}
