import { existsSync, type FSWatcher, watch } from 'node:fs';
import { basename, dirname, extname, relative } from 'node:path';
import { type AsyncSubscription, type Event, subscribe } from '@parcel/watcher';
import type { Source } from '../../memory/sources.ts';
import { isWithin } from '../../platform/paths.ts';
import { realPath } from '../../platform/repository.ts';
import { isDocument } from '../../sources/document.ts';
import { DEPENDENCY_FOLDERS, IGNORE_FILES, listedFile } from '../../sources/listing.ts';
import type { Core } from '../services.ts';
import type { Reading } from './reading.ts';

/** Editors save in several steps, and an assistant writes many lines a turn. */
const SETTLE_MS = 150;
/** How often a source that cannot be watched, such as a folder that is not there yet, is looked at instead. */
const RETRY_MS = 5000;
const UNWATCHED = ['.git', ...DEPENDENCY_FOLDERS].flatMap((name) => [`**/${name}`, `**/${name}/**`]);

/** Tells the reading job when a source changes. */
export class Watching {
  readonly #core: Core;
  readonly #reading: Reading;
  readonly #watches = new Map<string, Promise<AsyncSubscription | FSWatcher | null>>();
  readonly #timers = new Map<string, NodeJS.Timeout>();
  #stopped = false;

  constructor(core: Core, reading: Reading) {
    this.#core = core;
    this.#reading = reading;
  }

  /** Catches up with what changed while the daemon was not running, and finishes imports that were cut short. */
  start(): void {
    const { sources, files } = this.#core.memory;
    for (const source of sources.all()) {
      if (source.watched) this.follow(source);
      else if (files.of(source.id).some(({ stamp }) => stamp === null)) this.#reading.scan(source.id);
    }
  }

  /** Watches a source and reads it, or stops doing so, as its state says. */
  follow(source: Source): void {
    const earlier = this.#release(source.id);
    if (this.#stopped || source.state !== 'active' || !source.watched) return;
    this.#reading.scan(source.id);
    const watching = earlier.then(() => this.#watch(source)).catch(() => null);
    this.#watches.set(source.id, watching);
    void watching.then((watch) => {
      // The second scan covers what changed before the watch was in place.
      if (watch) this.#reading.scan(source.id);
      else this.#retry(source);
    });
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

  async #watch(source: Source): Promise<AsyncSubscription | FSWatcher> {
    if (source.kind === 'import') {
      const changed = (_event: string, name: string | null): void => {
        if (name === basename(source.path)) this.#scanSoon(source);
      };
      return watch(dirname(source.path), changed).on('error', () => this.#retry(source));
    }
    // Naming the backend keeps the library from starting a shell to look for Watchman.
    const backend = process.platform === 'darwin' ? 'fs-events' : 'inotify';
    const home = realPath(this.#core.paths.home);
    return subscribe(
      source.path,
      (error, events) => {
        if (error || !existsSync(source.path)) this.#retry(source);
        for (const event of events) if (!isWithin(event.path, home)) this.#noticed(source, event);
      },
      { backend, ignore: UNWATCHED },
    );
  }

  #noticed(source: Source, { type, path }: Event): void {
    if (this.#stopped) return;
    if (type === 'update' && this.#core.memory.files.find(source.id, path)) {
      this.#after(SETTLE_MS, `${source.id} ${path}`, () => {
        const file = listedFile(path);
        if (file) this.#reading.readSoon({ source: source.id, ...file });
      });
      return;
    }
    const name = basename(path);
    const hidden = /(^|\/)\./.test(relative(source.path, path)) && ![...IGNORE_FILES, '.obsidian'].includes(name);
    const readable = source.kind === 'folder' ? isDocument(name) : name.endsWith('.jsonl');
    // What is created or deleted may be a folder, whatever its name.
    if (!hidden && (readable || type !== 'update' || extname(name) === '')) this.#scanSoon(source);
  }

  #scanSoon({ id }: Source): void {
    this.#after(SETTLE_MS, id, () => this.#reading.scan(id));
  }

  #retry({ id, path }: Source): void {
    this.#after(RETRY_MS, `retry ${id}`, () => {
      const source = this.#core.memory.sources.get(id);
      if (existsSync(path) || source.state !== 'active') this.follow(source);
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
        this.#core.log.failure('watching failed', error);
      }
    }, ms);
    this.#timers.set(key, timer);
  }

  async #release(id: string): Promise<void> {
    const watching = this.#watches.get(id);
    this.#watches.delete(id);
    const watch = await watching;
    if (watch && 'close' in watch) watch.close();
    else await watch?.unsubscribe().catch(() => {});
  }
}
