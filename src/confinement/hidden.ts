import { type Dirent, existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import type { Mount } from '../contract/answers/sandboxes.ts';
import { DoryError } from '../contract/errors.ts';
import { containedByDefault } from '../memory/containment.ts';
import type { Memory } from '../memory/memory.ts';
import { isWriting } from '../memory/source-code.ts';
import { isWithin, type Paths } from '../platform/paths.ts';
import { realPath } from '../platform/repository.ts';
import { mountRefused } from '../sandbox/mounts.ts';
import { ON_LINUX, privatePlaces, SYSTEM_FOLDERS } from '../sandbox/places.ts';
import { isDocument, isVault } from '../sources/listing.ts';
import type { Store } from '../store/store.ts';
import { exportsWritten } from '../transfer/export-file.ts';

interface Parts {
  paths: Paths;
  store: Store;
  memory: Memory;
}

const MOST_FOLDERS = 200_000;
const AT_ONCE = 32;
const NOT_SEARCHED = ['.git', 'node_modules'];

/** Transcripts, imported files and exports hold every domain and topic, whatever the gate would say of them. */
function rawMemory({ paths, memory, store }: Parts): string[] {
  const files = memory.sources.all().flatMap(({ kind, path, options }) => {
    return kind === 'folder' ? [] : [path, options?.editorStore ?? ''];
  });
  files.push(...exportsWritten(store));
  return [...privatePlaces(paths, process.env), ...files.filter((path) => path.startsWith('/')).map(realPath)];
}

/** A vault that was never connected counts too, as it would be contained if it were. */
function isContained({ memory }: Parts, path: string): boolean {
  return memory.boundaries.isContainedPath(path) || (!memory.sources.rootOf(path) && isVault(path));
}

function isPrivate(parts: Parts, entry: Dirent, path: string): boolean {
  if (entry.isSocket() || entry.isFIFO()) return true;
  const couldBe = !entry.isFile() || isDocument(entry.name) || isWriting(entry.name);
  return couldBe && containedByDefault(path) !== null && isContained(parts, path);
}

/** What is contained by its name or its markers, and what leads to another process. A link stands for its target. */
async function privateBeneath(parts: Parts, mounts: Mount[], known: Set<string>): Promise<string[]> {
  const found: string[] = [];
  const folders = new Set(mounts.map(({ source }) => source).filter((path) => statSync(path).isDirectory()));
  const waiting = [...folders];
  const search = async (folder: string): Promise<void> => {
    const entries = await readdir(folder, { withFileTypes: true }).catch(() => void found.push(folder));
    for (const entry of entries ?? []) {
      const path = join(folder, entry.name);
      if (known.has(path) || folders.has(path) || NOT_SEARCHED.includes(entry.name)) continue;
      if (isPrivate(parts, entry, path)) found.push(realPath(path));
      else if (entry.isDirectory()) waiting.push(path);
    }
  };
  for (let searched = 0; waiting.length > 0; ) {
    const batch = waiting.splice(-AT_ONCE);
    searched += batch.length;
    if (searched > MOST_FOLDERS)
      throw new DoryError('SANDBOX_GRANT_REFUSED', `The mounts hold over ${MOST_FOLDERS} folders, too many to search.`);
    await Promise.all(batch.map(search));
  }
  return found;
}

function boundSockets(): string[] {
  return [...readFileSync('/proc/net/unix', 'utf8').matchAll(/ \d+ (\/.*)$/gm)].map(([, path]) => path as string);
}

/**
 * Lists the paths that other users may not read. A sandbox that root starts still counts as their owner, so they have
 * to be hidden.
 */
function rootsOwn(folder: string, depth: number): string[] {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.isSymbolicLink()) return [];
    if (((statSync(path, { throwIfNoEntry: false })?.mode ?? 4) & 4) === 0) return [path];
    return entry.isDirectory() && depth > 1 ? rootsOwn(path, depth - 1) : [];
  });
}

/** The paths that the engine must hide. Only those that would be in sight are named, which the caller could list itself. */
export async function hiddenFrom(parts: Parts, mounts: Mount[]): Promise<string[]> {
  const raw = rawMemory(parts);
  const refuse = (hidden: string[], alsoContained: boolean): void => {
    for (const { source } of mounts) {
      if (hidden.some((path) => isWithin(source, path)) || (alsoContained && isContained(parts, source)))
        throw mountRefused(source, "it is part of the person's memory, which a sandbox gets only through the gate");
    }
  };
  refuse(raw, true);
  const wide = ON_LINUX ? undefined : mounts.find(({ source }) => isWithin(realPath(parts.paths.home), source));
  if (wide)
    throw mountRefused(wide.source, "Seatbelt cannot hide Dory's home beneath it and still show the sandbox's own");

  const contained = parts.memory.sources.all().filter((source) => source.kind === 'folder' && source.contained);
  const named = new Set([...raw, ...contained.map(({ path }) => realPath(path))]);
  const found = await privateBeneath(parts, mounts, named);
  refuse(found, false);
  const hosts = ON_LINUX
    ? [...boundSockets().map(realPath), ...(process.getuid?.() === 0 ? rootsOwn('/etc', 3) : [])]
    : [];
  const shown = [...SYSTEM_FOLDERS, ...mounts.map(({ source }) => source)];
  const inSight = (path: string): boolean => !ON_LINUX || shown.some((folder) => isWithin(path, folder));
  const hidden = [...new Set([...named, ...found, ...hosts])].filter((path) => inSight(path) && existsSync(path));
  // The command can read this list in its mount table, so it names nothing inside what it hides.
  const whole = hidden.filter((path) => !mounts.some(({ source }) => isWithin(source, path)));
  return hidden.filter((path) => !whole.some((outer) => outer !== path && isWithin(path, outer)));
}
