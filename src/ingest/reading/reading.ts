import type { Problem } from '../../contract/answers/sources.ts';
import type { Core } from '../../daemon/services.ts';
import type { Source } from '../../memory/sources.ts';
import { realPath } from '../../platform/repository.ts';
import type { ListedFile } from '../../sources/listing.ts';
import type { ReadKind } from '../../sources/readers.ts';
import type { Intake } from '../intake.ts';
import type { Due } from './due-files.ts';
import type { Tally } from './read-file.ts';
import { NotionAccess } from './read-notion.ts';
import { ReaderThread } from './reader-thread.ts';
import { type Access, ReadingQueue } from './reading-queue.ts';

export type { Tally };

function diskAccess({ memory, paths }: Core, thread: ReaderThread): Access {
  return {
    readsAhead: true,
    list({ id, kind, path, options }) {
      const nested = memory.sources.all().filter((other) => other.kind === 'folder' && other.id !== id);
      const excluded = [realPath(paths.home), ...nested.map((other) => other.path)];
      return thread.list({ kind: kind as ReadKind, root: path, excluded, options });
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
  /** Told of the files that each scan finds. */
  listed: (source: Source, files: ListedFile[]) => void = () => {};
  readonly #core: Core;
  readonly #thread = new ReaderThread();
  readonly #notion: NotionAccess;
  readonly #disk: ReadingQueue;
  readonly #network: ReadingQueue;

  constructor(core: Core, intake: Intake) {
    this.#core = core;
    this.#notion = new NotionAccess(core, this.#thread);
    this.#disk = new ReadingQueue(core, intake, diskAccess(core, this.#thread), this);
    this.#network = new ReadingQueue(core, intake, this.#notion, this);
  }

  get idle(): boolean {
    return this.#disk.idle && this.#network.idle;
  }

  isReading(source: string): boolean {
    return this.#disk.isReading(source) || this.#network.isReading(source);
  }

  /** The paths that wait to be read. */
  waiting(source: string): string[] {
    return [...this.#disk.due.of(source).keys(), ...this.#network.due.of(source).keys()];
  }

  /** Looks through a source for files that are new, changed or gone. */
  scan(source: string): void {
    (this.#core.memory.sources.get(source).kind === 'notion' ? this.#network : this.#disk).scan(source);
  }

  readSoon(due: Due): void {
    this.#disk.readSoon(due);
  }

  /** Ends a source's readings and requests. While it is active, they begin again from the stored bookmarks. */
  interrupt(source: string): void {
    this.troubles.delete(source);
    this.#disk.interrupt(source);
    this.#network.interrupt(source);
    this.#notion.hangUp(source);
  }

  async stop(): Promise<void> {
    const stopped = [this.#disk.stop(), this.#network.stop()];
    this.#notion.hangUp();
    await Promise.all([this.#thread.stop(), ...stopped]);
    // A task that was waiting for its turn has started another thread.
    await this.#thread.stop();
  }
}
