import { dirname, join, relative } from 'node:path';
import { CONNECTABLE } from '../contract/source-kinds.ts';
import { assistantFolder, editorStoreOf, homeOf } from '../platform/assistant-folders.ts';
import { installRoot } from '../platform/package-files.ts';
import { doryPaths, isWithin, type Paths } from '../platform/paths.ts';
import { realPath } from '../platform/repository.ts';

export const ON_LINUX: boolean = process.platform === 'linux';

/** Installed software and its settings: all that a sandbox on Linux sees of the host unasked. */
export const SYSTEM_FOLDERS: readonly string[] = ON_LINUX
  ? ['/usr', '/bin', '/sbin', '/lib', '/lib32', '/lib64', '/libx32', '/etc', '/opt', '/nix/store']
  : ['/usr', '/bin', '/sbin', '/private/etc', '/opt', '/System', '/Library', '/Applications'];

export const KERNEL_FOLDERS: readonly string[] = ['/proc', '/sys', '/dev'];

/** The engine reads these as a pattern, and has no way to escape them. */
export const GLOB_MARKS: RegExp = /[*?[\]]/g;

/** A sandbox's own files. */
export interface Disk {
  folder: string;
  /** HOME inside, and the only part that it can write. */
  home: string;
  /**
   * The folder with the sandbox's socket, read-only inside. The folder is mounted because the socket is replaced when
   * the daemon restarts.
   */
  gate: string;
  socket: string;
  snapshot: string;
}

export function disksFolder({ home }: Paths): string {
  return join(realPath(home), 'sandboxes');
}

export function diskOf(paths: Paths, id: string): Disk {
  const folder = join(disksFolder(paths), id);
  const [home, gate, snapshot] = [join(folder, 'home'), join(folder, 'gate'), join(folder, 'snapshot')];
  return { folder, home, gate, socket: join(gate, 'doryd.sock'), snapshot };
}

/** Dory's paths as a `dory` command inside the sandbox finds them. */
export function pathsInside({ home }: Disk): Paths {
  return doryPaths({ HOME: home });
}

/** Where memory lies whether or not the person has connected it. */
export function privatePlaces(paths: Paths, env: NodeJS.ProcessEnv): string[] {
  return [
    paths.home,
    ...['.dory', '.claude.json', 'Library/Keychains'].map((name) => join(homeOf(env), name)),
    ...CONNECTABLE.map((kind) => assistantFolder(kind, env)),
    ...CONNECTABLE.flatMap((kind) => editorStoreOf(kind, env) ?? []).map((path) => dirname(path)),
  ].map(realPath);
}

export function overlaps(one: string, other: string): boolean {
  return isWithin(one, other) || isWithin(other, one);
}

const SETTINGS_IN_HOME = /^(\.(?!\.|cache(\/|$))|Library(\/(?!Mobile Documents|CloudStorage)|$))/;

/** What a command could change here to have its own code run outside, or null. */
export function whatRunsFrom(path: string, env: NodeJS.ProcessEnv): string | null {
  const home = realPath(homeOf(env));
  // The last is where npm puts the dependencies of a package that is not installed globally.
  const code = [installRoot, process.execPath, installRoot.replace(/(\/node_modules)\/[^/]+$/, '$1')];
  if (code.some((each) => overlaps(path, realPath(each)))) return "Dory's own code";
  if (isWithin(home, path) || SETTINGS_IN_HOME.test(relative(home, path)))
    return 'settings of your shell, your login or an assistant';
  const installed = !isWithin(path, home) && SYSTEM_FOLDERS.some((each) => overlaps(path, each));
  return installed ? 'installed software' : null;
}
