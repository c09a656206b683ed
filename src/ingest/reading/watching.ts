import { existsSync, lstatSync, readdirSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import type { Event } from '@parcel/watcher';
import { clientOf, isConnectable, isService } from '../../contract/source-kinds.ts';
import type { Memory } from '../../memory/memory.ts';
import type { Source } from '../../memory/sources.ts';
import type { Changes } from '../../platform/changes.ts';
import { MINUTE } from '../../platform/clock.ts';
import type { Log } from '../../platform/log.ts';
import { eachPaced } from '../../platform/pace.ts';
import { isWithin, type Paths } from '../../platform/paths.ts';
import { realPath, worktreeOf } from '../../platform/repository.ts';
import { Scope } from '../../platform/scope.ts';
import { checkoutAt } from '../../sources/documents/checkout.ts';
import {
  foldersAbove,
  IGNORE_FILES,
  isDocument,
  type ListedFile,
  type Listing,
  listedFile,
  vaultMarkedBy,
} from '../../sources/listing.ts';
import { SERVICE_READERS } from '../../sources/service-readers.ts';
import type { Reading } from './reading.ts';
import {
  type Release,
  repositoryAt,
  watchCheckout,
  watchDatabase,
  watchNames,
  watchOpenFile,
  watchTree,
} from './watches.ts';

interface Parts {
  paths: Paths;
  log: Log;
  memory: Memory;
  progress: Changes;
}

/** All that is kept for one source while it is watched. */
interface Watch {
  source: Source;
  ended: AbortController;
  /** Settles once every watch that was asked for is in place. */
  ready: Promise<void>;
  releases: Map<string, Release>;
  /** The folders that the source ignores, and those of them that the system was told not to watch. */
  ignored: string[];
  unwatched: string[];
  newest: { file: ListedFile; release: Release }[];
  /** The stamps of its repositories' commits, as last listed. */
  commits: Map<string, string>;
  /** The paths that have changed and wait to settle. */
  changed: Set<string>;
  /** The folders that wait for a watch of their own. */
  newTrees: Set<string>;
}

/** Editors save in several steps, and an assistant writes many lines a turn. */
const SETTLE_MS = 150;
/** How often Dory looks for a folder that is not there yet, and how often it scans one that cannot be watched. */
const ABSENT_MS = 1000;
const RETRY_MS = 5000;
/** A whole scan now and then finds what raises no event, such as a commit in a repository that keeps no reflog. */
const WHOLE_SCAN_MS = 10 * MINUTE;

/** How many of a source's newest transcripts get a watch of their own. */
const NEWEST = 8;
/** With more watches than this on new folders, the source is watched afresh as one tree. */
const MOST_TREES = 32;
/** Of more changes than this at once, none goes before the backlog for being new. */
const MOST_LIVE = 100;

/** The folder in which a source's files come and go, or its one file. */
function watchedPath({ kind, path }: Source): string {
  return isConnectable(kind) ? join(path, clientOf(kind).trees[0]) : path;
}

function isFolder(path: string): boolean {
  return existsSync(path) && lstatSync(path, { throwIfNoEntry: false })?.isDirectory() === true;
}

function holdsFolders(path: string): boolean {
  try {
    return isFolder(path) && readdirSync(path, { withFileTypes: true }).some((entry) => entry.isDirectory());
  } catch {
    return false;
  }
}

/** Tells the reading job which paths of a source have changed. */
export class Watching {
  readonly #parts: Parts;
  readonly #reading: Reading;
  readonly #watches = new Map<string, Watch>();
  readonly #timers = new Map<string, NodeJS.Timeout>();
  #stopped = false;

  constructor(parts: Parts, reading: Reading) {
    this.#parts = parts;
    this.#reading = reading;
    reading.listed = (source, listing, scope) => this.#listed(source, listing, scope);
  }

  /** Catches up with what changed while the daemon was not running, and finishes imports that were cut short. */
  start(): void {
    this.#parts.memory.files.retryBlocked();
    for (const source of this.#parts.memory.sources.all()) this.follow(source);
  }

  /** Watches a source and reads it, or stops doing so, as its state says. */
  follow(source: Source): void {
    const earlier = this.#release(source.id);
    if (this.#stopped || source.state !== 'active') return;
    const cutShort = (): boolean => [...this.#parts.memory.files.stamps(source.id).values()].includes(null);
    if (source.watched || cutShort()) this.#reading.scan(source.id);
    if (!source.watched) return;
    const watch: Watch = {
      ...{
        source,
        ended: new AbortController(),
        releases: new Map(),
        changed: new Set<string>(),
        newTrees: new Set<string>(),
      },
      ...{ ignored: [], unwatched: [], newest: [], commits: new Map() },
      ready: earlier.then(() => this.#watch(watch)),
    };
    this.#watches.set(source.id, watch);
  }

  /** Scans every watched source now, without waiting for events. */
  scanAll(): void {
    for (const id of this.#watches.keys()) this.#reading.scan(id);
  }

  async stop(): Promise<void> {
    this.#stopped = true;
    for (const timer of this.#timers.values()) clearTimeout(timer);
    await Promise.all([...this.#watches.keys()].map((id) => this.#release(id)));
  }

  async #watch(watch: Watch): Promise<void> {
    const { source, releases } = watch;
    const { id, kind, path, options } = source;
    if (isService(kind)) {
      const poll = setInterval(() => this.#reading.scan(id), SERVICE_READERS[kind].pollMs).unref();
      releases.set(path, () => clearInterval(poll));
      return;
    }
    const changed = (): void => this.#after(SETTLE_MS, id, () => this.#reading.scan(id));
    if (options?.editorStore) releases.set(options.editorStore, watchDatabase(options.editorStore, changed));
    const scans = setInterval(changed, WHOLE_SCAN_MS).unref();
    releases.set('scans', () => clearInterval(scans));
    try {
      const above = kind === 'folder' ? foldersAbove(path) : [];
      const top = kind === 'folder' && worktreeOf(path);
      const checkout = top && checkoutAt(top);
      // The watch on the tree covers a `.git` that lies in it.
      if (checkout && existsSync(checkout.gitDir) && !isWithin(checkout.gitDir, path))
        releases.set(
          'checkout',
          watchCheckout(checkout, changed, () => this.#renew(source)),
        );
      for (const folder of above)
        releases.set(
          folder,
          watchNames(folder, IGNORE_FILES, changed, () => this.#retry(source)),
        );
      if (kind !== 'import') await this.#watchTree(watch, watchedPath(source));
      else
        releases.set(
          path,
          watchNames(dirname(path), [basename(path)], changed, () => this.#retry(source)),
        );
    } catch {
      this.#retry(source);
    }
    // This scan covers what changed before the watch was in place.
    this.#reading.scan(id);
  }

  /** It waits for the scan that is due, which tells what the source ignores. */
  async #watchTree(watch: Watch, folder: string): Promise<void> {
    const { source, ended, releases } = watch;
    const isListed = (): boolean => source.kind !== 'folder' || !this.#reading.isListing(source.id);
    await this.#parts.progress.until(isListed, { cancel: ended.signal });
    if (ended.signal.aborted || new Scope(watch.ignored).holds(folder)) return;
    await releases.get(folder)?.();
    const [tree, ignored] = [realPath(folder), watch.ignored.filter((each) => isWithin(each, folder))];
    const noticed = (events: Event[] | null): void => {
      if (ended.signal.aborted) return;
      if (!events || !existsSync(watchedPath(source))) this.#retry(source);
      const named = (events ?? []).map(({ type, path }) => ({ type, path: folder + path.slice(tree.length) }));
      this.#noticed(watch, named).catch((error: unknown) => this.#parts.log.failure('watching failed', error));
    };
    watch.unwatched.push(...ignored);
    releases.set(folder, await watchTree(tree, ignored, noticed));
  }

  /** inotify misses the folders inside one that is new or has taken another's place, as after `mkdir -p` or a checkout. */
  #watchNewTrees(watch: Watch): void {
    const { source, releases, newTrees } = watch;
    const folders = new Scope(newTrees).tops;
    newTrees.clear();
    if (releases.size + folders.length > MOST_TREES) this.#renew(source);
    else
      for (const folder of folders)
        watch.ready = watch.ready
          .then(() => this.#watchTree(watch, folder))
          .then(
            () => this.#reading.scan(source.id, [folder]),
            () => void (isFolder(folder) && this.#retry(source)),
          );
  }

  #listed(source: Source, { files, ignored = [] }: Listing, scope: Scope | undefined): void {
    const watch = this.#watches.get(source.id);
    if (!watch) return;
    const isKept = (path: string): boolean => scope !== undefined && !scope.holds(path);
    watch.ignored = [...new Set([...watch.ignored.filter(isKept), ...ignored])];
    const still = new Scope(watch.ignored);
    if (watch.unwatched.some((folder) => !still.holds(folder))) this.#renew(source);

    // A commit can change who wrote any document of its repository.
    for (const { path, stamp } of source.kind === 'folder' ? files : []) {
      if (basename(path) !== '.git') continue;
      if (isKept(path) && watch.commits.get(path) !== stamp) this.#scanSoon(watch, dirname(path));
      watch.commits.set(path, stamp);
    }
    if (!isConnectable(source.kind)) return;
    const kept = watch.newest.map(({ file }) => file).filter(({ path }) => isKept(path));
    for (const { release } of watch.newest) release();
    watch.newest = [...new Map([...kept, ...files].map((file) => [file.path, file])).values()]
      .sort((first, second) => second.modified - first.modified)
      .slice(0, NEWEST)
      .map((file) => ({ file, release: watchOpenFile(file.path, () => this.#readSoon(source, file.path)) }));
  }

  /** A large change, such as a checkout, is gone through in slices, and its files wait their turn. */
  #noticed(watch: Watch, events: readonly Event[]): Promise<void> {
    const { source, ended, newTrees } = watch;
    const { memory, paths } = this.#parts;
    const left = new Scope([realPath(paths.home), ...watch.ignored]);
    const isLive = (path: string): boolean => events.length <= MOST_LIVE && !!memory.files.find(source.id, path);
    return eachPaced(events, ({ type, path }) => {
      if (ended.signal.aborted || left.holds(dirname(path))) return;
      const name = basename(path);
      const repository = source.kind === 'folder' ? repositoryAt(path) : undefined;
      const ruled = repository ?? (IGNORE_FILES.includes(name) ? dirname(path) : vaultMarkedBy(path));
      if (ruled) this.#scanSoon(watch, ruled);
      else if (/(^|\/)\./.test(relative(watchedPath(source), path))) return;
      else if (type === 'update' && isLive(path)) this.#readSoon(source, path);
      // A transcript that goes may have been archived, in a folder that is not watched.
      else if (type === 'delete' && source.kind !== 'folder') this.#scanSoon(watch, source.path);
      // What is deleted may have been a folder, whatever its name.
      else if (type === 'delete' || (source.kind === 'folder' ? isDocument(name) : /\.jsonl?$/.test(name)))
        this.#scanSoon(watch, path);
      else if (isFolder(path)) this.#scanSoon(watch, path);
      // The library reports a quick replacement as an update. When a folder that was moved away is deleted, it reports
      // the old path, and stops watching what lies there now.
      if (process.platform !== 'linux' || left.holds(path) || !(type === 'delete' ? isFolder : holdsFolders)(path))
        return;
      // What is left out of a `.git` is told by its name, so its watch starts above it.
      newTrees.add(repository ?? path);
      this.#after(SETTLE_MS, `trees ${source.id}`, () => this.#watchNewTrees(watch));
    });
  }

  #readSoon({ id }: Source, path: string): void {
    this.#after(SETTLE_MS, `${id} ${path}`, () => {
      const file = listedFile(path);
      if (file) this.#reading.readSoon({ source: id, ...file });
    });
  }

  #scanSoon({ source: { id }, changed }: Watch, path: string): void {
    changed.add(path);
    this.#after(SETTLE_MS, `changed ${id}`, () => {
      this.#reading.scan(id, [...changed]);
      changed.clear();
    });
  }

  #renew({ id }: Source): void {
    this.#after(SETTLE_MS, `renew ${id}`, () => this.follow(this.#parts.memory.sources.get(id)));
  }

  #retry(watched: Source): void {
    const there = (): boolean => existsSync(watchedPath(watched));
    this.#after(there() ? RETRY_MS : ABSENT_MS, `retry ${watched.id}`, () => {
      const source = this.#parts.memory.sources.get(watched.id);
      if (there() || source.state !== 'active') this.follow(source);
      else this.#retry(source);
    });
  }

  #after(ms: number, key: string, act: () => void): void {
    if (this.#stopped || this.#timers.has(key)) return;
    const timer = setTimeout(() => {
      this.#timers.delete(key);
      try {
        act();
      } catch (error) {
        this.#parts.log.failure('watching failed', error);
      }
    }, ms);
    this.#timers.set(key, timer);
  }

  async #release(id: string): Promise<void> {
    const watch = this.#watches.get(id);
    if (!watch) return;
    this.#watches.delete(id);
    for (const key of [`changed ${id}`, `trees ${id}`]) {
      clearTimeout(this.#timers.get(key));
      this.#timers.delete(key);
    }
    watch.ended.abort();
    for (const { release } of watch.newest) release();
    await watch.ready;
    for (const release of watch.releases.values()) await release();
  }
}
