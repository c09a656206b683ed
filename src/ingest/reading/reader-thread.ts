import { once } from 'node:events';
import type { Worker } from 'node:worker_threads';
import type { Problem } from '../../contract/answers/sources.ts';
import type { Connectable } from '../../contract/source-kinds.ts';
import { startThread } from '../../platform/programs.ts';
import type { Listing } from '../../sources/listing.ts';
import { type Message, type Shown, type Step, Unreadable } from '../../sources/message.ts';
import type { FileToRead, SourceOptions } from '../../sources/reader.ts';
import type { ReadKind } from '../../sources/readers.ts';
import type { Draft } from '../drafts.ts';

export interface FolderToList {
  kind: ReadKind;
  root: string;
  excluded: string[];
  options?: SourceOptions;
  within?: string[];
}

interface ConversationToSearch {
  kind: Connectable;
  root: string;
  conversation: string;
}

export type SourceFile = FileToRead & { kind: ReadKind };
export type ReaderTask =
  | { list: FolderToList }
  | { draft: Message[] }
  | { touched: ConversationToSearch }
  | { reading: number; file: SourceFile }
  | { reading: number; end: true }
  | { reading: number };
export type ReaderReply<Result> = { result: Result } | { problem: Problem };

/** The thread was ended for the sake of another file. This one is not at fault, and goes on from its bookmark. */
export class Interrupted extends Error {}

const LONGEST_TASK_MS = 60_000;
const IDLE_MS = 30_000;

/** Lists and parses off the request thread, one task at a time. A file that hangs or kills it costs only that file. */
export class ReaderThread {
  /** The readings that the worker holds open. */
  readonly #open = new Set<number>();
  #readings = 0;
  #last: Promise<unknown> = Promise.resolve();
  #worker: Worker | undefined;
  #idle: NodeJS.Timeout | undefined;
  #task: AbortController | undefined;

  list(list: FolderToList): Promise<ReaderReply<Listing>> {
    return this.#ask({ list });
  }

  /** Throws `Unreadable` or `Interrupted`. The thread works on the next step while the caller stores this one. */
  async *read(file: SourceFile): AsyncGenerator<Step<Draft>> {
    const reading = ++this.#readings;
    this.#open.add(reading);
    const ask = (task: ReaderTask): Promise<ReaderReply<Step<Draft> | null> | null> =>
      this.#inTurn(async () => (this.#open.has(reading) ? this.#send(task) : null));
    try {
      for (let next = ask({ reading, file }); ; ) {
        const reply = await next;
        if (!reply) throw new Interrupted();
        if ('problem' in reply || !reply.result) this.#open.delete(reading);
        if ('problem' in reply) throw new Unreadable(reply.problem.cause, reply.problem.message);
        if (!reply.result) return;
        next = ask({ reading });
        yield reply.result;
      }
    } finally {
      if (this.#open.has(reading)) await ask({ reading, end: true });
      this.#open.delete(reading);
    }
  }

  draft(draft: Message[]): Promise<ReaderReply<Draft[]>> {
    return this.#ask({ draft });
  }

  touched(touched: ConversationToSearch): Promise<ReaderReply<Shown[]>> {
    return this.#ask({ touched });
  }

  async stop(): Promise<void> {
    clearTimeout(this.#idle);
    this.#task?.abort();
    this.#open.clear();
    const worker = this.#worker;
    this.#worker = undefined;
    await worker?.terminate();
  }

  #inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    const done = this.#last.then(work);
    this.#last = done;
    return done;
  }

  #ask<Result>(task: ReaderTask): Promise<ReaderReply<Result>> {
    return this.#inTurn(() => this.#send(task));
  }

  async #send<Result>(task: ReaderTask): Promise<ReaderReply<Result>> {
    clearTimeout(this.#idle);
    this.#worker ??= startThread('reader').on('error', () => void this.stop());
    this.#task = new AbortController();
    const limit = setTimeout(() => this.#task?.abort(), LONGEST_TASK_MS);
    try {
      this.#worker.postMessage(task);
      const [reply] = await once(this.#worker, 'message', { signal: this.#task.signal });
      this.#idle = setTimeout(() => this.#open.size === 0 && void this.stop(), IDLE_MS).unref();
      return reply as ReaderReply<Result>;
    } catch {
      await this.stop();
      return { problem: { line: null, cause: 'failed', message: 'Reading it took too long or too much memory.' } };
    } finally {
      clearTimeout(limit);
    }
  }
}
