import { existsSync, readdirSync } from 'node:fs';
import { basename, extname, join, relative } from 'node:path';
import type { Event } from '@parcel/watcher';
import { clientOf, isConnectable, isService } from '../../contract/source-kinds.ts';
import type { Memory } from '../../memory/memory.ts';
import type { Source } from '../../memory/sources.ts';
import type { Log } from '../../platform/log.ts';
import { isWithin, type Paths } from '../../platform/paths.ts';
import { realPath } from '../../platform/repository.ts';
import { IGNORE_FILES, isDocument, type ListedFile, listedFile } from '../../sources/listing.ts';
import { SERVICE_READERS } from '../../sources/service-readers.ts';
import type { Reading } from './reading.ts';
import { type Release, watchDatabase, watchName, watchOpenFile, watchTree } from './watches.ts';

interface Parts {
  paths: Paths;
  log: Log;
  memory: Memory;
}

/** Editors save in several steps, and an assistant writes many lines a turn. */
const SETTLE_MS = 150;
/** How often Dory looks for a folder that is not there yet, and how often it scans one that cannot be watched. */
const ABSENT_MS = 1000;
const RETRY_MS = 5000;

/** How many of a source's newest transcripts or repositories get a watch of their own. */
const NEWEST = 8;

/** The folder in which a source's files come and go, or its one file. */
function watchedPath({ kind, path }: Source): string {
  return isConnectable(kind) ? join(path, clientOf(kind).trees[0]) : path;
}

function holdsFolders(path: string): boolean {
  try {
    return readdirSync(path, { withFileTypes: true }).some((entry) => entry.isDirectory());
  } catch {
    return false;
  }
}

/** Tells the reading job when a source changes. */
export class Watching {
  readonly #parts: Parts;
  readonly #reading: Reading;
  readonly #watches = new Map<string, Promise<Release[]>>();
  readonly #newest = new Map<string, Release[]>();
  readonly #timers = new Map<string, NodeJS.Timeout>();
  #stopped = false;

  constructor(parts: Parts, reading: Reading) {
    this.#parts = parts;
    this.#reading = reading;
    reading.listed = (source, files) => this.#watchNewest(source, files);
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
    if (source.watched)
      this.#watches.set(
        source.id,
        earlier.then(() => this.#watch(source)),
      );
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

  async #watch(source: Source): Promise<Release[]> {
    const { id, kind, path, options } = source;
    if (isService(kind)) {
      const poll = setInterval(() => this.#reading.scan(id), SERVICE_READERS[kind].pollMs).unref();
      return [() => clearInterval(poll)];
    }
    const changed = (): void => this.#scanSoon(source);
    const releases = options?.editorStore ? [watchDatabase(options.editorStore, changed)] : [];
    try {
      const tree = realPath(watchedPath(source));
      if (kind === 'import') releases.push(watchName(path, changed, () => this.#retry(source)));
      else releases.push(await watchTree(tree, (events) => this.#noticed(source, tree, events)));
    } catch {
      this.#retry(source);
    }
    // This scan covers what changed before the watch was in place.
    this.#reading.scan(id);
    return releases;
  }

  #watchNewest(source: Source, files: ListedFile[]): void {
    if (!this.#watches.has(source.id)) return;
    for (const release of this.#newest.get(source.id) ?? []) release();
    // A folder's watch leaves out .git, where each commit adds a line to the reflog.
    const own = isConnectable(source.kind) ? files : files.filter(({ path }) => basename(path) === '.git');
    const watch = (path: string): Release =>
      source.kind === 'folder'
        ? watchOpenFile(join(path, 'logs/HEAD'), () => this.#scanSoon(source))
        : watchOpenFile(path, () => this.#readSoon(source, path));
    const newest = own.toSorted((first, second) => second.modified - first.modified).slice(0, NEWEST);
    this.#newest.set(
      source.id,
      newest.map(({ path }) => watch(path)),
    );
  }

  #noticed(source: Source, tree: string, events: Event[] | null): void {
    if (this.#stopped) return;
    if (!events || !existsSync(tree)) this.#retry(source);
    const home = realPath(this.#parts.paths.home);
    for (const { type, path } of events?.filter(({ path }) => !isWithin(path, home)) ?? []) {
      if (type === 'update' && this.#parts.memory.files.find(source.id, path)) {
        this.#readSoon(source, path);
        continue;
      }
      const name = basename(path);
      if (/(^|\/)\./.test(relative(tree, path)) && ![...IGNORE_FILES, '.obsidian'].includes(name)) continue;
      const readable = source.kind === 'folder' ? isDocument(name) : /\.jsonl?$/.test(name);
      // What is created or deleted may be a folder, whatever its name.
      if (readable || type !== 'update' || extname(name) === '') this.#scanSoon(source);
      // inotify misses the folders that were made inside a new one before it was watched, as by `mkdir -p`.
      if (type === 'create' && process.platform === 'linux' && holdsFolders(path))
        this.#after(SETTLE_MS, `renew ${source.id}`, () => this.follow(this.#parts.memory.sources.get(source.id)));
    }
  }

  #readSoon({ id }: Source, path: string): void {
    this.#after(SETTLE_MS, `${id} ${path}`, () => {
      const file = listedFile(path);
      if (file) this.#reading.readSoon({ source: id, ...file });
    });
  }

  #scanSoon({ id }: Source): void {
    this.#after(SETTLE_MS, id, () => this.#reading.scan(id));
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
    const [watching, newest = []] = [this.#watches.get(id), this.#newest.get(id)];
    this.#watches.delete(id);
    this.#newest.delete(id);
    for (const release of [...newest, ...((await watching) ?? [])]) await release();
  }
}
