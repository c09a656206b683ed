import type { Problem } from '../../contract/answers/sources.ts';
import { isService } from '../../contract/source-kinds.ts';
import type { Answer } from '../../contract/verb-table.ts';
import type { Memory } from '../../memory/memory.ts';
import type { Source } from '../../memory/sources.ts';
import { Pace } from '../../platform/pace.ts';
import type { Paths } from '../../platform/paths.ts';
import { realPath } from '../../platform/repository.ts';
import type { Scope } from '../../platform/scope.ts';
import type { Listing } from '../../sources/listing.ts';
import type { ReadKind } from '../../sources/readers.ts';
import type { Due } from './due-files.ts';
import type { Tally } from './read-file.ts';
import { ReaderThread } from './reader-thread.ts';
import { type Access, type QueueParts, ReadingQueue } from './reading-queue.ts';
import { ServiceAccess } from './service-access.ts';

export type ReadingState = Answer<'source status'>['sources'][number]['reading'];

const NAMED_TROUBLES: readonly ReadingState[] = ['missing', 'forbidden', 'blocked', 'unauthorized', 'unreachable'];

function diskAccess(memory: Memory, paths: Paths, thread: ReaderThread): Access {
  return {
    readsAhead: true,
    list({ id, kind, path, options }, within) {
      const nested = memory.sources.all().filter((other) => other.kind === 'folder' && other.id !== id);
      const excluded = [realPath(paths.home), ...nested.map((other) => other.path)];
      return thread.list({ kind: kind as ReadKind, root: path, excluded, options, within });
    },
    read: ({ kind, path: root, watched, options }, path, bookmark) =>
      thread.read({ kind: kind as ReadKind, root, path, bookmark, watched, options }),
  };
}

/** Brings the store up to date with the sources. The network has a queue of its own, so no prompt waits for it. */
export class Reading {
  /** Why a source could not be listed or read, by its id. */
  readonly troubles = new Map<string, Problem>();
  /** Set one for a source to have its reading counted. */
  readonly tallies = new Map<string, Tally>();
  /** Told what each scan finds. */
  listed: (source: Source, listing: Listing, scope: Scope | undefined) => void = () => {};
  readonly #memory: Memory;
  readonly #thread = new ReaderThread();
  readonly #services: ServiceAccess;
  readonly #disk: ReadingQueue;
  readonly #network: ReadingQueue;

  constructor(given: Omit<QueueParts, 'pace'> & { paths: Paths }) {
    const parts = { ...given, pace: new Pace(8, 400) };
    this.#memory = parts.memory;
    this.#services = new ServiceAccess(parts.memory, parts.clock, this.#thread);
    this.#disk = new ReadingQueue(parts, diskAccess(parts.memory, parts.paths, this.#thread), this);
    this.#network = new ReadingQueue(parts, this.#services, this);
    parts.backfill.onMoved = () => this.#disk.reorder();
  }

  get idle(): boolean {
    return this.#disk.idle && this.#network.idle;
  }

  isReading(source: string): boolean {
    return this.#disk.isReading(source) || this.#network.isReading(source);
  }

  isListing(source: string): boolean {
    return this.#disk.isListing(source);
  }

  /** All that waits to be read. */
  get unread(): { files: number; bytes: number } {
    const all = [...this.#disk.due.all(), ...this.#network.due.all()];
    return { files: all.length, bytes: all.reduce((sum, { bytes = 0 }) => sum + bytes, 0) };
  }

  /** `progress` is notified whenever this may have changed. */
  stateOf({ id, state, watched }: Source): ReadingState {
    if (state !== 'active') return state === 'removed' ? 'done' : 'paused';
    if (this.isReading(id)) return 'reading';
    const trouble = this.troubles.get(id);
    if (trouble) return NAMED_TROUBLES.find((cause) => cause === trouble.cause) ?? 'failed';
    return watched ? 'watching' : 'done';
  }

  /** How many active sources cannot be read whole. */
  get troubled(): number {
    return this.#memory.sources.all().filter(({ id, state }) => state === 'active' && this.troubles.has(id)).length;
  }

  /** The paths that wait to be read. */
  waiting(source: string): string[] {
    return [...this.#disk.due.of(source).keys(), ...this.#network.due.of(source).keys()];
  }

  /** Looks through a source for files that are new, changed or gone: all of it, or only `within` some paths. */
  scan(source: string, within?: readonly string[]): void {
    (isService(this.#memory.sources.get(source).kind) ? this.#network : this.#disk).scan(source, within);
  }

  readSoon(due: Due): void {
    this.#disk.readSoon(due);
  }

  /** Ends a source's readings and requests. While it is active, they begin again from the stored bookmarks. */
  interrupt(source: string): void {
    this.troubles.delete(source);
    this.#disk.interrupt(source);
    this.#network.interrupt(source);
    this.#services.hangUp(source);
  }

  async stop(): Promise<void> {
    const stopped = [this.#disk.stop(), this.#network.stop()];
    this.#services.hangUp();
    await Promise.all([this.#thread.stop(), ...stopped]);
    // A task that was waiting for its turn has started another thread.
    await this.#thread.stop();
  }
}
