import { existsSync, readFileSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { SandboxRuntimeConfig } from '@anthropic-ai/sandbox-runtime';
import type { Mount } from '../contract/answers/sandboxes.ts';
import { homeOf } from '../platform/assistant-folders.ts';
import { installRoot, isRelease } from '../platform/package-files.ts';
import { isWithin } from '../platform/paths.ts';
import { realPath } from '../platform/repository.ts';
import { PRIVATE_RANGES } from './network.ts';
import { GLOB_MARKS, ON_LINUX, SYSTEM_FOLDERS } from './places.ts';
import type { RunPlan } from './plan.ts';

/** Seatbelt's programs read from too many places to list, so there it is the places of data that are named. */
const MAC_DATA = [
  ...['/Users', '/Volumes', '/cores', '/private/tmp'],
  ...['folders', 'root', 'tmp', 'mail', 'log'].map((name) => `/private/var/${name}`),
];

/**
 * Apple's bash, which is also its sh, ignores TMPDIR for a here-document. It makes one in /var/tmp if it finds that
 * folder writable. The folder is given as a pattern, because a plain path would open all that lies beneath it.
 */
const HERE_DOCUMENTS = ON_LINUX ? [] : ['/private/var/tmp/sh-thd-*'];
const HERE_DOCUMENT_FOLDER = ON_LINUX ? [] : ['/private/var/tm[p]'];

/** The engine lets every command write here, and Claude Code keeps its own scratch files in it. */
const ENGINE_SCRATCH = ON_LINUX ? '/tmp/claude' : '/private/tmp/claude';

/** What a project's tools run or obey unasked, once the person is back outside. */
const SETTINGS_FOLDERS = ['.claude', '.codex', '.gemini', '.cursor', '.vscode'];
const SETTINGS_FILES = ['.git/hooks', '.git/config', '.husky', '.idea', '.zed', '.mcp.json', 'opencode.json', '.envrc'];

function settingsIn({ source }: Mount): string[] {
  if (!statSync(source).isDirectory()) return [];
  const isWorktree = statSync(join(source, '.git'), { throwIfNoEntry: false })?.isFile();
  return [
    // For a missing path the engine puts down a device file, which git trips over; for its parent, an empty folder.
    ...SETTINGS_FOLDERS.map((name) => join(source, name)).map((path) =>
      ON_LINUX && !existsSync(path) ? join(path, 'settings') : path,
    ),
    ...[...SETTINGS_FILES, ...(isWorktree ? ['.git'] : [])].map((name) => join(source, name)).filter(existsSync),
  ];
}

/** What `dory` needs to run inside, wherever it and Node are installed. */
function ownCode(): string[] {
  const libraries = ON_LINUX ? readFileSync('/proc/self/maps', 'utf8').match(/\/.*\.so(\.\d+)*$/gm) : null;
  return [
    process.execPath,
    ...new Set(libraries?.map((library) => dirname(library))),
    ...(isRelease ? [installRoot] : ['bin', 'dist', 'package.json'].map((name) => join(installRoot, name))),
  ]
    .map(realPath)
    .filter((path) => !SYSTEM_FOLDERS.some((folder) => isWithin(path, folder)));
}

/** `engineFiles` are those of the engine's own that must be seen inside. */
export function filesystemPolicy(plan: RunPlan, engineFiles: string[]): SandboxRuntimeConfig['filesystem'] {
  const { manifest, disk, hidden, sshSocket } = plan;
  const sources = (mode: Mount['mode']): string[] =>
    manifest.mounts.filter((mount) => mount.mode === mode).map(({ source }) => source);
  const [readable, writable] = [sources('ro'), sources('rw')];
  const within = (folders: string[]) => (path: string) => folders.some((folder) => isWithin(path, folder));
  const home = realPath(homeOf(plan.env));
  return {
    denyRead: [
      ...(ON_LINUX ? ['/'] : MAC_DATA),
      ...(within([...readable, ...writable])(home) ? [] : [home]),
      // As a pattern, ? also stands for itself and for the other marks.
      ...hidden.map((path) => path.replace(GLOB_MARKS, '?')),
      `${ENGINE_SCRATCH}/*`,
      // The engine binds read-only paths last. Denying a writable one beneath has it bound once more, on top.
      ...(ON_LINUX ? writable.filter(within(readable)) : []),
    ],
    allowRead: [
      ...(ON_LINUX ? SYSTEM_FOLDERS : []),
      ...ownCode(),
      ...engineFiles,
      ...readable,
      ...writable,
      disk.home,
      disk.gate,
      ...HERE_DOCUMENTS,
      ...(sshSocket ? [sshSocket] : []),
    ],
    allowWrite: [disk.home, ...writable, ...HERE_DOCUMENT_FOLDER, ...HERE_DOCUMENTS],
    denyWrite: [
      ENGINE_SCRATCH,
      ...readable.filter(within(writable)),
      ...manifest.mounts.filter(({ mode }) => mode === 'rw').flatMap(settingsIn),
    ],
  };
}

export function networkPolicy({ manifest, disk, sshSocket }: RunPlan): SandboxRuntimeConfig['network'] {
  const sockets = [...(manifest.assistant ? [disk.socket] : []), ...(sshSocket ? [sshSocket] : [])];
  return {
    allowedDomains: manifest.network.allow,
    deniedDomains: [],
    deniedResolvedAddresses: [...PRIVATE_RANGES],
    strictAllowlist: manifest.network.mode !== 'full',
    allowUnixSockets: sockets,
    // On Linux the engine allows all or none. The others are then out of sight, or among the hidden paths.
    allowAllUnixSockets: ON_LINUX && sockets.length > 0,
  };
}
