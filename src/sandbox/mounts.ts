import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Mount } from '../contract/answers/sandboxes.ts';
import { DoryError } from '../contract/errors.ts';
import { homeOf } from '../platform/assistant-folders.ts';
import { isWithin } from '../platform/paths.ts';
import { realPath } from '../platform/repository.ts';
import { GLOB_MARKS, KERNEL_FOLDERS, ON_LINUX, overlaps, SYSTEM_FOLDERS, whatRunsFrom } from './places.ts';

const MOST_MOUNTS = 32;

function parse(spec: string): { source: string; target: string | undefined; mode: Mount['mode'] } {
  const parts = spec.split(':');
  const marked = parts.length > 1 && /^r[ow]$/i.test(parts.at(-1) as string);
  const mode = marked ? (parts.pop()?.toLowerCase() as Mount['mode']) : 'ro';
  const [source, target] = parts;
  if (source && parts.length <= 2 && (target?.startsWith('/') ?? true) && !/\p{Cc}/u.test(spec))
    return { source, target, mode };
  throw new DoryError('CLI_USAGE', '--mount takes path[:target][:ro|rw], with an absolute target and no other colon.');
}

/** Rewrites a mount with its source absolute and free of links, which only the caller's own process can work out. */
export function resolvedMount(spec: string): string {
  const { source, target, mode } = parse(spec);
  const given = resolve(source.replace(/^~(?=\/|$)/, homeOf(process.env)));
  const real = realPath(given);
  return `${real}:${target === undefined || resolve(target) === given ? real : target}:${mode}`;
}

export function mountRefused(source: string, why: string): DoryError {
  return new DoryError('SANDBOX_GRANT_REFUSED', `${source} cannot be mounted: ${why}.`);
}

/** Checks a mount's source. This is done before every run, since a kept sandbox's source may have been replaced. */
export function checkSource({ source, mode }: Mount): void {
  const stats = statSync(source, { throwIfNoEntry: false });
  if (!stats) throw new DoryError('NOT_FOUND', `${source} cannot be mounted: it does not exist.`);
  if (realPath(source) !== source) throw mountRefused(source, 'it now leads elsewhere, through a link');
  if (!stats.isDirectory() && !stats.isFile()) throw mountRefused(source, 'it is neither a folder nor a file');
  if (KERNEL_FOLDERS.some((each) => overlaps(source, each))) throw mountRefused(source, "it holds the kernel's files");
  if (source.search(GLOB_MARKS) >= 0)
    throw new DoryError('SANDBOX_CANNOT_HONOUR', `The engine would read * ? [ and ] in ${source} as a pattern.`);
  const code = mode === 'rw' && whatRunsFrom(source, process.env);
  if (code) throw mountRefused(source, `writing there could change ${code}. Mount it read-only, or mount less`);
}

function checkTarget(mount: Mount, all: Mount[], own: string[]): void {
  const { source, target } = mount;
  if (target === source) return;
  if (!ON_LINUX) {
    throw new DoryError('SANDBOX_CANNOT_HONOUR', 'Seatbelt cannot show a folder under another path.', {
      hint: `Leave out :${target}, and the command finds it at ${source}.`,
    });
  }
  const taken = [...all.map((each) => each.source), ...all.filter((each) => each !== mount).map((each) => each.target)];
  if ([...SYSTEM_FOLDERS, ...KERNEL_FOLDERS, ...own, ...taken].some((each) => overlaps(target, each)))
    throw mountRefused(source, `${target} overlaps the system, Dory or another mount`);
}

/** Parses and checks mounts that `resolvedMount` has rewritten. `own` are the paths that no mount may cover. */
export function readMounts(specs: string[], own: string[]): Mount[] {
  if (specs.length > MOST_MOUNTS) throw new DoryError('CLI_USAGE', `A sandbox takes up to ${MOST_MOUNTS} mounts.`);
  const mounts = [...new Set(specs)].map(parse).map(({ source, target = source, mode }) => {
    return { source, target: resolve(target), mode };
  });
  for (const mount of mounts) {
    checkSource(mount);
    checkTarget(mount, mounts, own);
    if (mounts.some(({ source, mode }) => source === mount.source && mode !== mount.mode))
      throw new DoryError('CLI_USAGE', `${mount.source} is mounted both ro and rw.`);
  }
  return mounts;
}

/** The innermost mount that holds the path. */
export function mountHolding(mounts: Mount[], path: string): Mount | undefined {
  return mounts.filter(({ source }) => isWithin(path, source)).sort((a, b) => b.source.length - a.source.length)[0];
}
