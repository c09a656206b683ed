import { unwatchFile, watch, watchFile } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { type Event, subscribe } from '@parcel/watcher';
import { commonDirOf } from '../../platform/repository.ts';
import type { Checkout } from '../../sources/documents/checkout.ts';
import { DEPENDENCY_FOLDERS } from '../../sources/listing.ts';

/** Ends a watch. */
export type Release = () => unknown;

const DEPENDENCIES = DEPENDENCY_FOLDERS.flatMap((name) => [`**/${name}`, `**/${name}/**`]);
/** What is watched in a `.git`: the reflogs, to which each commit adds a line, and the repository's own ignore rules. */
const IN_GIT = '(?:worktrees(?:/[^/]+)?|(?:worktrees/[^/]+/)?logs(?:/HEAD)?|info(?:/exclude)?)$';
const REST_OF_GIT = RegExp(String.raw`(?:^|/)\.git/(?!${IN_GIT})`);
const GIT_PATH = RegExp(String.raw`^(.*)/\.git(?:$|/${IN_GIT})`, 's');
const POLL_MS = 500;

/** The repository whose `.git` this path of an event is, or lies in. */
export function repositoryAt(path: string): string | undefined {
  return GIT_PATH.exec(path)?.[1];
}

/** Everything below a folder, but for the `ignored` folders. `null` says that the watch has broken. */
export async function watchTree(
  folder: string,
  ignored: readonly string[],
  noticed: (events: Event[] | null) => void,
): Promise<Release> {
  // Naming the backend keeps the library from starting a shell to look for Watchman.
  const backend = process.platform === 'darwin' ? 'fs-events' : 'inotify';
  const subscription = await subscribe(folder, (error, events) => noticed(error ? null : events), {
    backend,
    // The library takes a name with such a character for a pattern.
    ignore: [REST_OF_GIT, ...DEPENDENCIES, ...ignored.filter((path) => !/[*?!()[\]{}\\]/.test(path))],
  });
  return () => subscription.unsubscribe().catch(() => {});
}

/** Files by their names, since they may be replaced. */
export function watchNames(folder: string, names: readonly string[], changed: () => void, broken: () => void): Release {
  const watcher = watch(folder, (_event, name) => names.includes(name ?? '') && changed()).on('error', broken);
  return () => watcher.close();
}

/** The file itself. macOS tells a folder's watcher of a write only once the file is closed, and Codex keeps it open. */
export function watchOpenFile(path: string, changed: () => void): Release {
  try {
    const watcher = watch(path, changed).on('error', () => {});
    return () => watcher.close();
  } catch {
    return () => {};
  }
}

/**
 * The commits and ignore rules of a checkout whose `.git` lies outside a source. Their folders are watched, since `git gc`
 * replaces the files. `stale` says that this watch must be made again, as after the first commit.
 */
export function watchCheckout({ gitDir }: Checkout, changed: () => void, stale: () => void): Release {
  const releases = [join(gitDir, 'logs'), join(commonDirOf(gitDir), 'info')].flatMap((folder) => [
    watchNames(dirname(folder), [basename(folder)], stale, stale),
    watchOpenFile(folder, changed),
  ]);
  return () => releases.map((release) => release());
}

/** A database that another program holds open, whose log comes and goes. */
export function watchDatabase(path: string, changed: () => void): Release {
  const files = [path, `${path}-wal`];
  for (const file of files) watchFile(file, { interval: POLL_MS, persistent: false }, changed);
  return () => files.map((file) => unwatchFile(file, changed));
}
