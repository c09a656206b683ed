import { setImmediate, setTimeout } from 'node:timers/promises';
import type { Problem } from '../../contract/answers/sources.ts';
import { isConnectable } from '../../contract/source-kinds.ts';
import type { Source } from '../../memory/sources.ts';
import type { Changes } from '../../platform/changes.ts';
import type { Log } from '../../platform/log.ts';
import { Scope } from '../../platform/scope.ts';
import type { Listing } from '../../sources/listing.ts';
import type { Step } from '../../sources/message.ts';
import type { Draft } from '../drafts.ts';
import { type Due, DueFiles } from './due-files.ts';
import { type FileParts, readFile, type Tally } from './read-file.ts';
import { compareListing, eraseDeparted } from './read-listing.ts';
import { Interrupted, type ReaderReply } from './reader-thread.ts';

/** How a queue gets at its sources. */
export interface Access {
  list(source: Source, within?: string[]): Promise<ReaderReply<Listing>>;
  read(source: Source, path: string, bookmark: unknown): AsyncGenerator<Step<Draft>>;
  /** The next file may be begun while this one is stored. */
  readonly readsAhead?: boolean;
  /** Whether reading came upon files that the listing lacked. */
  foundMore?(source: string): boolean;
}

export interface QueueParts extends FileParts {
  log: Log;
  progress: Changes;
}

/** What the queues report to. */
export interface Reports {
  troubles: Map<string, Problem>;
  tallies: Map<string, Tally>;
  listed(source: Source, listing: Listing, scope: Scope | undefined): void;
}

/** Thrown while reading for what is not the file's fault. The file, or the `whole` source, waits for the next scan. */
export class Postponed extends Error {
  constructor(
    readonly problem: Problem,
    readonly whole: boolean,
  ) {
    super(problem.message);
  }
}

interface Open {
  stamp: string;
  steps: AsyncGenerator<void>;
  interrupted: boolean;
}

/** Of a scan's changed files, so many of the newest go before every backlog. */
const LIVE = 2;
/** Each changed path takes two queries on the request thread, and a whole scan one, so more than this get a whole scan. */
const MOST_PATHS = 2000;
const PUT_OFF_MS = 50;
const NOT_STORED: Problem = { line: null, cause: 'failed', message: 'What was read could not be stored.' };

/** Scans sources and reads their files, one step at a time. */
export class ReadingQueue {
  readonly due = new DueFiles();
  readonly #parts: QueueParts;

  readonly #access: Access;
  readonly #reports: Reports;
  /** The sources to scan, each with the paths that have changed, or null for all of it. */
  readonly #scans = new Map<string, string[] | null>();
  #listing: string | null = null;
  /** The files that are being read, by source and path. */
  readonly #open = new Map<string, Open>();
  #current: string | null = null;
  #running: Promise<void> | undefined;
  #stopped = false;

  constructor(parts: QueueParts, access: Access, reports: Reports) {
    this.#parts = parts;
    this.#access = access;
    this.#reports = reports;
  }

  get idle(): boolean {
    return this.#running === undefined;
  }

  isReading(source: string): boolean {
    return this.#current === source || this.#scans.has(source) || this.due.of(source).size > 0;
  }

  isListing(source: string): boolean {
    return this.#listing === source || this.#scans.has(source);
  }

  scan(source: string, within?: readonly string[]): void {
    const earlier = this.#scans.get(source);
    this.#scans.set(source, within && earlier !== null ? [...(earlier ?? []), ...within] : null);
    this.#wake();
  }

  /** Puts the transcripts that wait in the order of the backfill. */
  reorder(): void {
    const { memory, backfill } = this.#parts;
    for (const id of new Set(this.due.all().map(({ source }) => source)))
      if (isConnectable(memory.sources.get(id).kind)) this.due.reorder(id, (files) => backfill.inReadingOrder(files));
  }

  readSoon(due: Due): void {
    this.due.add(due, true);
    this.#wake();
  }

  interrupt(source: string): void {
    for (const [key, open] of this.#open) if (key.startsWith(`${source} `)) open.interrupted = true;
  }

  async stop(): Promise<void> {
    this.#stopped = true;
    await this.#running;
  }

  #wake(): void {
    if (this.#stopped) return;
    this.#running ??= setImmediate().then(async () => {
      while (!this.#stopped) {
        const [scan] = this.#scans.keys();
        const due = scan ? undefined : this.due.next();
        if (!scan && !due) break;
        if (due && this.#canWait(due)) await setTimeout(PUT_OFF_MS);
        else await this.#work(scan ?? (due as Due).source, due);
        this.#parts.progress.notify();
      }
      this.#running = undefined;
      this.#parts.progress.notify();
    });
  }

  #canWait(due: Due): boolean {
    const { backfill, labelling, memory } = this.#parts;
    return backfill.canWait(due) && !labelling.idle && isConnectable(memory.sources.get(due.source).kind);
  }

  async #work(id: string, due: Due | undefined): Promise<void> {
    this.#current = id;
    this.#listing = due ? null : id;
    try {
      if (!due) await this.#scan(id);
      else if (this.#active(id)) await this.#step(due);
      else await this.#dropAll(id);
      if (!this.#stopped && !this.#scans.has(id) && this.due.of(id).size === 0) await eraseDeparted(this.#parts, id);
    } catch (error) {
      // A file keeps its old stamp, so the next scan tries it again, and nothing tries before that.
      if (!(error instanceof Postponed)) this.#parts.log.failure('reading failed', error);
      this.#trouble(id, error instanceof Postponed ? error.problem : NOT_STORED);
      if (error instanceof Postponed && error.whole) await this.#dropAll(id);
      else if (due) await this.#drop(due);
    }
    this.#current = this.#listing = null;
    if (this.isReading(id) || this.#stopped) return;
    if (this.#access.foundMore?.(id)) this.#scans.set(id, null);
    else this.#parts.memory.runs.endPass(id);
  }

  #active(id: string): Source | null {
    const source = this.#stopped ? null : this.#parts.memory.sources.get(id);
    return source?.state === 'active' ? source : null;
  }

  #trouble(source: string, problem: Problem | undefined): void {
    const { troubles } = this.#reports;
    if (!this.#active(source)) return;
    if (problem && problem.cause !== troubles.get(source)?.cause)
      this.#parts.log.note('source unreadable', { source, cause: problem.cause });
    if (problem) troubles.set(source, problem);
    else troubles.delete(source);
  }

  async #scan(id: string): Promise<void> {
    const paths = this.#scans.get(id);
    this.#scans.delete(id);
    const source = this.#active(id);
    // Only a whole listing can show that a trouble is over.
    const isPartial = source && paths && !paths.includes(source.path) && !this.#reports.troubles.has(id);
    const tops = isPartial ? new Scope(paths).tops : undefined;
    const scope = tops && tops.length <= MOST_PATHS ? new Scope(tops) : undefined;
    const reply = source && (await this.#access.list(source, scope?.tops));
    if (!source || !reply || !this.#active(id)) return;
    this.#trouble(id, 'problem' in reply ? reply.problem : reply.result.trouble);
    if ('problem' in reply) return;
    const changed = await compareListing(this.#parts, source, reply.result, scope);
    // What an earlier scan queued may have been ignored since, or taken over by a folder inside this one.
    const listed = new Set(reply.result.files.map(({ path }) => path));
    for (const due of [...this.due.of(id).values()])
      if (!listed.has(due.path) && (scope?.holds(due.path) ?? true)) await this.#drop(due);
    const news = changed.filter(({ path, stamp }) => this.due.of(id).get(path)?.stamp !== stamp);
    for (const [at, file] of news.entries()) this.due.add({ source: id, ...file }, at < LIVE);
    if (news.length > LIVE) this.reorder();
    this.#reports.listed(source, reply.result, scope);
  }

  async #step(due: Due): Promise<void> {
    const key = `${due.source} ${due.path}`;
    const open = await this.#opened(due);
    const following = this.#access.readsAhead && this.due.following(due);
    if (following) await this.#opened(following);
    try {
      if (!(await open.steps.next()).done) return;
    } catch (error) {
      if (!(error instanceof Interrupted)) throw error;
      open.interrupted = true;
    }
    this.#open.delete(key);
    const changedSince = this.due.of(due.source).get(due.path)?.stamp !== open.stamp;
    if (!open.interrupted && !changedSince) this.due.remove(due);
  }

  async #opened({ source: id, path, stamp, bytes }: Due): Promise<Open> {
    const begun = this.#open.get(`${id} ${path}`);
    if (begun) return begun;
    const source = this.#parts.memory.sources.get(id);
    const open: Open = {
      stamp,
      interrupted: false,
      steps: readFile(this.#parts, {
        ...{ path, stamp, bytes },
        source: () => (open.interrupted ? null : this.#active(id)),
        steps: (bookmark) => this.#access.read(source, path, bookmark),
        tally: () => this.#reports.tallies.get(id),
      }),
    };
    this.#open.set(`${id} ${path}`, open);
    await open.steps.next();
    return open;
  }

  async #dropAll(source: string): Promise<void> {
    for (const due of [...this.due.of(source).values()]) await this.#drop(due);
  }

  async #drop(due: Due): Promise<void> {
    const key = `${due.source} ${due.path}`;
    this.due.remove(due);
    await this.#open.get(key)?.steps.return(undefined);
    this.#open.delete(key);
  }
}
