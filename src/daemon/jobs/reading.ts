import { setImmediate } from 'node:timers/promises';
import type { Problem } from '../../contract/answers/sources.ts';
import type { Place } from '../../memory/places.ts';
import type { Source } from '../../memory/sources.ts';
import { isWithin } from '../../platform/paths.ts';
import { realPath } from '../../platform/repository.ts';
import type { ReadKind } from '../../sources/readers.ts';
import type { Intake } from '../intake.ts';
import type { Core } from '../services.ts';
import { readFile, type Tally } from './read-file.ts';
import { Interrupted, ReaderThread } from './reader-thread.ts';

export type { Tally };

interface Due {
  source: string;
  path: string;
  stamp: string;
}

/** Brings the store up to date with the sources' files: the newest first, and a file that just changed before all. */
export class Reading {
  /** Why a source could not be listed or read, by its id. */
  readonly troubles = new Map<string, Problem>();
  /** Set one for a source to have its reading counted. */
  readonly tallies = new Map<string, Tally>();
  readonly #core: Core;
  readonly #intake: Intake;
  readonly #thread = new ReaderThread();
  readonly #scans = new Set<string>();
  readonly #live = new Map<string, Due>();
  readonly #backlog = new Map<string, Due>();
  /** The files that are being read, each with the stamp that it had when that began. */
  readonly #open = new Map<string, { stamp: string; steps: AsyncGenerator<void> }>();
  #current: string | null = null;
  #running: Promise<void> | undefined;
  #stopped = false;

  constructor(core: Core, intake: Intake) {
    this.#core = core;
    this.#intake = intake;
  }

  get idle(): boolean {
    return this.#running === undefined;
  }

  isReading(source: string): boolean {
    if (this.#current === source || this.#scans.has(source)) return true;
    for (const due of [this.#live, this.#backlog])
      for (const each of due.values()) if (each.source === source) return true;
    return false;
  }

  /** Looks through a source for files that are new, changed or gone. */
  scan(source: string): void {
    this.#scans.add(source);
    this.#wake();
  }

  readSoon(due: Due): void {
    this.#live.set(`${due.source} ${due.path}`, due);
    this.#wake();
  }

  async stop(): Promise<void> {
    this.#stopped = true;
    await this.#thread.stop();
    await this.#running;
  }

  #wake(): void {
    if (this.#stopped) return;
    this.#running ??= setImmediate().then(async () => {
      while (!this.#stopped && (await this.#next())) this.#core.progress.notify();
      this.#running = undefined;
      if (this.#scans.size + this.#live.size > 0) this.#wake();
      this.#core.progress.notify();
    });
  }

  async #next(): Promise<boolean> {
    const [scan] = this.#scans;
    const [[key, due] = []] = this.#live.size > 0 ? this.#live : this.#backlog;
    const id = scan ?? due?.source;
    if (id === undefined) return false;
    this.#current = id;
    let more = false;
    try {
      if (scan) this.#scans.delete(scan);
      else this.#live.delete(key as string);
      const source = this.#core.memory.sources.get(id);
      if (!scan) more = await this.#step(key as string, due as Due);
      else if (source.state === 'active') await this.#scan(source);
    } catch (error) {
      // The file keeps its old stamp, so the next scan tries it again, and nothing tries before that.
      this.#core.log.failure('reading failed', error);
      this.troubles.set(id, { line: null, cause: 'failed', message: 'What was read could not be stored.' });
    }
    if (!scan && more) this.#backlog.set(key as string, due as Due);
    else if (!scan) this.#backlog.delete(key as string);
    this.#current = null;
    if (!this.isReading(id)) this.#intake.endPass(id);
    return true;
  }

  async #scan(source: Source): Promise<false> {
    const { memory, store, paths } = this.#core;
    const nested = memory.sources.all().filter((other) => other.kind === 'folder' && other.id !== source.id);
    const excluded = [realPath(paths.home), ...nested.map((other) => other.path)];
    const reply = await this.#thread.list({ kind: source.kind as ReadKind, root: source.path, excluded });
    if ('problem' in reply) {
      this.troubles.set(source.id, reply.problem);
      return false;
    }
    const { files, closed, vaults = [] } = reply.result;
    const exposed = ({ path, contained }: Place): boolean =>
      !contained && vaults.some((vault) => isWithin(path, vault));
    if (vaults.length > 0 && [...memory.places.all()].some(exposed))
      store.write(() => memory.places.review(source, false));
    this.troubles.delete(source.id);
    if (closed.length > 0) {
      this.troubles.set(source.id, { line: null, cause: 'forbidden', message: 'A folder inside it cannot be opened.' });
    }
    const known = new Map(memory.files.of(source.id).map((file) => [file.path, file]));
    const changed = files.filter(({ path, stamp }) => known.get(path)?.stamp !== stamp);
    // What an earlier scan queued may have been ignored since, or taken over by a folder inside this one.
    const listed = new Set(changed.map(({ path }) => path));
    for (const [key, due] of this.#backlog) {
      if (due.source !== source.id || listed.has(due.path)) continue;
      this.#backlog.delete(key);
      await this.#open.get(key)?.steps.return(undefined);
      this.#open.delete(key);
    }
    const queue = changed.length <= 2 ? this.#live : this.#backlog;
    for (const { path, stamp } of changed.sort((first, second) => second.modified - first.modified)) {
      queue.set(`${source.id} ${path}`, { source: source.id, path, stamp });
    }
    // Assistants clean up old transcripts, which is no request to forget. Deleting a document is.
    if (source.kind !== 'folder') return false;
    for (const { path } of files) known.delete(path);
    for (const file of known.values()) {
      if (closed.some((folder) => isWithin(file.path, folder))) continue;
      store.write(() => {
        this.#intake.erase(memory.files.atoms(file.n).map(({ n }) => n));
        memory.files.remove(file.n);
      });
      await setImmediate();
    }
    return false;
  }

  /** Returns whether the file has more. */
  async #step(key: string, due: Due): Promise<boolean> {
    const open = this.#open.get(key) ?? { stamp: due.stamp, steps: this.#begin(due) };
    this.#open.delete(key);
    try {
      if ((await open.steps.next()).done) return open.stamp !== due.stamp;
      this.#open.set(key, open);
    } catch (error) {
      if (!(error instanceof Interrupted)) throw error;
    }
    return true;
  }

  #begin({ source: id, path, stamp }: Due): AsyncGenerator<void> {
    const { sources } = this.#core.memory;
    const { kind, path: root, watched } = sources.get(id);
    return readFile(this.#core, this.#intake, {
      ...{ path, stamp },
      source: () => {
        const source = this.#stopped ? null : sources.get(id);
        return source?.state === 'active' ? source : null;
      },
      steps: (bookmark) => this.#thread.read({ kind: kind as ReadKind, root, path, bookmark, watched }),
      tally: () => this.tallies.get(id),
    });
  }
}
