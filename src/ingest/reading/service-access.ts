import { type KindOf, traitsOf } from '../../contract/source-kinds.ts';
import { containedByDefault } from '../../memory/containment.ts';
import type { Memory } from '../../memory/memory.ts';
import type { Source } from '../../memory/sources.ts';
import type { Clock } from '../../platform/clock.ts';
import type { Listing } from '../../sources/listing.ts';
import { type Step, Unreadable } from '../../sources/message.ts';
import { type ServiceConnection, ServiceFailure } from '../../sources/reader.ts';
import { SERVICE_READERS } from '../../sources/service-readers.ts';
import type { Draft } from '../drafts.ts';
import { Interrupted, type ReaderReply, type ReaderThread } from './reader-thread.ts';
import { type Access, Postponed } from './reading-queue.ts';

/** The scans in which a page may fail before it is left until it changes. */
const TRIES = 3;

interface OpenConnection {
  connection: ServiceConnection;
  hangUp: AbortController;
  /** How often each page has failed. */
  failures: Map<string, number>;
}

function isJournal(title: string): boolean {
  return containedByDefault(title.replace(/[/\0]/g, ' ')) === 'a journal';
}

/** Asks a service from the daemon's own thread, and drafts its pages on the reader's. */
export class ServiceAccess implements Access {
  readonly #memory: Memory;
  readonly #clock: Clock;
  readonly #thread: ReaderThread;
  readonly #connections = new Map<string, OpenConnection>();

  constructor(memory: Memory, clock: Clock, thread: ReaderThread) {
    this.#memory = memory;
    this.#clock = clock;
    this.#thread = thread;
  }

  async list(source: Source): Promise<ReaderReply<Listing>> {
    try {
      const known = this.#memory.files.of(source.id);
      return { result: await this.#connect(source).connection.list(known, isJournal, this.#clock()) };
    } catch (error) {
      if (error instanceof ServiceFailure) return { problem: error.problem };
      throw error;
    }
  }

  async *read(source: Source, page: string): AsyncGenerator<Step<Draft>> {
    const { connection, hangUp, failures } = this.#connect(source);
    const steps = connection.read(page);
    const message = `${traitsOf(source.kind).name} is to be asked again.`;
    if (!steps) throw new Postponed({ line: null, cause: 'failed', message }, true);
    try {
      for await (const step of steps) {
        const reply = await this.#thread.draft(step.items);
        if ('problem' in reply) throw new Unreadable(reply.problem.cause, reply.problem.message);
        yield { ...step, items: reply.result };
      }
      failures.delete(page);
    } catch (error) {
      if (hangUp.signal.aborted) throw new Interrupted();
      if (!(error instanceof ServiceFailure)) throw error;
      const { problem } = error;
      if (problem.cause !== 'failed') throw new Postponed(problem, true);
      const tries = (failures.get(page) ?? 0) + 1;
      failures.set(page, tries);
      throw tries < TRIES ? new Postponed(problem, false) : new Unreadable(problem.cause, problem.message);
    }
  }

  foundMore(source: string): boolean {
    return this.#connections.get(source)?.connection.foundMore() ?? false;
  }

  /** Ends the requests and waits of one source, or of all. The next ones use the token as it is then. */
  hangUp(source?: string): void {
    for (const id of source ? [source] : [...this.#connections.keys()]) {
      this.#connections.get(id)?.hangUp.abort();
      this.#connections.delete(id);
    }
  }

  #connect({ id, kind, path }: Source): OpenConnection {
    const known = this.#connections.get(id);
    if (known) return known;
    const hangUp = new AbortController();
    const reader = SERVICE_READERS[kind as KindOf<'service'>];
    const opened = {
      connection: reader.connect(path, this.#memory.sources.tokenOf(id), hangUp.signal),
      hangUp,
      failures: new Map(),
    };
    this.#connections.set(id, opened);
    return opened;
  }
}
