import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import type { Problem } from '../../contract/answers/sources.ts';
import { bundlePath } from '../../platform/package-files.ts';
import type { Listing } from '../../sources/listing.ts';
import type { Reading } from '../../sources/message.ts';
import type { FileToRead, ReadKind } from '../../sources/readers.ts';
import type { Draft } from '../drafts.ts';

interface FolderToList {
  kind: ReadKind;
  root: string;
  excluded: string[];
}

interface ConversationToSearch {
  root: string;
  conversation: string;
}

export type ReaderTask = { list: FolderToList } | { read: FileToRead } | { touched: ConversationToSearch };
export type ReaderReply<Result = Listing | Reading<Draft> | string[]> = { result: Result } | { problem: Problem };

const LONGEST_TASK_MS = 60_000;
const IDLE_MS = 30_000;

/** Lists and parses off the request thread, one task at a time. A file that hangs or kills it costs only that file. */
export class ReaderThread {
  #worker: Worker | undefined;
  #idle: NodeJS.Timeout | undefined;
  #task: AbortController | undefined;

  list(list: FolderToList): Promise<ReaderReply<Listing>> {
    return this.#ask({ list });
  }

  read(read: FileToRead): Promise<ReaderReply<Reading<Draft>>> {
    return this.#ask({ read });
  }

  touched(touched: ConversationToSearch): Promise<ReaderReply<string[]>> {
    return this.#ask({ touched });
  }

  async stop(): Promise<void> {
    clearTimeout(this.#idle);
    this.#task?.abort();
    const worker = this.#worker;
    this.#worker = undefined;
    await worker?.terminate();
  }

  async #ask<Result>(task: ReaderTask): Promise<ReaderReply<Result>> {
    clearTimeout(this.#idle);
    this.#worker ??= new Worker(bundlePath('reader'), { execArgv: [] });
    this.#task = new AbortController();
    const limit = setTimeout(() => this.#task?.abort(), LONGEST_TASK_MS);
    try {
      this.#worker.postMessage(task);
      const [reply] = await once(this.#worker, 'message', { signal: this.#task.signal });
      this.#idle = setTimeout(() => void this.stop(), IDLE_MS).unref();
      return reply as ReaderReply<Result>;
    } catch {
      await this.stop();
      return { problem: { line: null, cause: 'failed', message: 'Reading it took too long or too much memory.' } };
    } finally {
      clearTimeout(limit);
    }
  }
}
