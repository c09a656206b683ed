import type { Core } from '../../daemon/services.ts';
import { containedByDefault } from '../../memory/containment.ts';
import type { Source } from '../../memory/sources.ts';
import type { Listing } from '../../sources/listing.ts';
import { type Step, Unreadable } from '../../sources/message.ts';
import { NotionApi, NotionFailure } from '../../sources/notion/api.ts';
import { type Child, readPage } from '../../sources/notion/page.ts';
import { surveyWorkspace, type Workspace } from '../../sources/notion/workspace.ts';
import type { Draft } from '../drafts.ts';
import { Interrupted, type ReaderReply, type ReaderThread } from './reader-thread.ts';
import { type Access, Postponed } from './reading-queue.ts';

/** The scans in which a page may fail before it is left until it changes. */
const TRIES = 3;

interface Connection {
  api: NotionApi;
  hangUp: AbortController;
  workspace?: Workspace;
  foundMore: boolean;
  failures: Map<string, number>;
}

function isJournal(title: string): boolean {
  return containedByDefault(title.replace(/[/\0]/g, ' ')) === 'a journal';
}

/** Asks Notion from the daemon's own thread, whose `fetch` follows the proxy settings, and drafts on the reader's. */
export class NotionAccess implements Access {
  readonly #core: Core;
  readonly #thread: ReaderThread;
  readonly #connections = new Map<string, Connection>();

  constructor(core: Core, thread: ReaderThread) {
    this.#core = core;
    this.#thread = thread;
  }

  async list(source: Source): Promise<ReaderReply<Listing>> {
    const connection = this.#connect(source);
    const files = this.#core.memory.files.of(source.id);
    const known = files.flatMap(({ path, bookmark }): Child[] => [
      { page: path },
      ...((bookmark as Child[] | null) ?? []),
    ]);
    try {
      connection.workspace = await surveyWorkspace(connection.api, known, isJournal);
    } catch (error) {
      if (error instanceof NotionFailure) return { problem: error.problem };
      throw error;
    }
    // Notion rounds its times to the minute, so a page that was edited just now is read once more later.
    const settled = this.#core.clock() - 120_000;
    const pages = [...connection.workspace.pages.values()].map(({ id, edited, contained }) => ({
      path: id,
      stamp: `${edited}:${edited < settled}:${contained}`,
      modified: edited,
    }));
    return { result: { files: pages, closed: [] } };
  }

  async *read(source: Source, id: string): AsyncGenerator<Step<Draft>> {
    const connection = this.#connect(source);
    const { api, workspace, failures } = connection;
    const page = workspace?.pages.get(id);
    if (!workspace || !page)
      throw new Postponed({ line: null, cause: 'failed', message: 'Notion is to be asked again.' }, true);
    try {
      for await (const step of readPage(api, page, workspace.person)) {
        const reply = await this.#thread.draft(step.items);
        if ('problem' in reply) throw new Unreadable(reply.problem.cause, reply.problem.message);
        connection.foundMore ||= (step.bookmark as Child[]).some(
          (child) => !workspace.asked.has(child.page ?? child.database),
        );
        yield { ...step, items: reply.result };
      }
      failures.delete(id);
    } catch (error) {
      if (connection.hangUp.signal.aborted) throw new Interrupted();
      if (!(error instanceof NotionFailure)) throw error;
      const { problem } = error;
      if (problem.cause !== 'failed') throw new Postponed(problem, true);
      failures.set(id, (failures.get(id) ?? 0) + 1);
      throw (failures.get(id) ?? 0) < TRIES
        ? new Postponed(problem, false)
        : new Unreadable(problem.cause, problem.message);
    }
  }

  foundMore(source: string): boolean {
    const connection = this.#connections.get(source);
    if (!connection) return false;
    const { foundMore } = connection;
    Object.assign(connection, { foundMore: false, workspace: undefined });
    return foundMore;
  }

  /** Ends the requests and waits of one source, or of all. The next ones use the token as it is then. */
  hangUp(source?: string): void {
    for (const id of source ? [source] : [...this.#connections.keys()]) {
      this.#connections.get(id)?.hangUp.abort();
      this.#connections.delete(id);
    }
  }

  #connect({ id, path }: Source): Connection {
    const hangUp = new AbortController();
    const connection = this.#connections.get(id) ?? {
      api: new NotionApi(path, this.#core.memory.sources.tokenOf(id), hangUp.signal),
      ...{ hangUp, foundMore: false, failures: new Map() },
    };
    this.#connections.set(id, connection);
    return connection;
  }
}
