import { existsSync, mkdirSync, readdirSync, renameSync } from 'node:fs';
import type { LastRun } from '../contract/answers/sandboxes.ts';
import { anyoneRuns, DoryError } from '../contract/errors.ts';
import type { Ending } from '../contract/sandbox-words.ts';
import { Changes } from '../platform/changes.ts';
import { type Clock, iso } from '../platform/clock.ts';
import type { Log } from '../platform/log.ts';
import type { Paths } from '../platform/paths.ts';
import { type Disk, diskOf, disksFolder } from '../sandbox/places.ts';
import { newId } from '../store/ids.ts';
import type { Store } from '../store/store.ts';
import { incomingHome, makeDisk, removeTree, restoreSnapshot, takeSnapshot } from './disk.ts';
import { type Sandbox, SandboxRecords } from './records.ts';
import type { SandboxTerms } from './terms.ts';

interface Parts {
  paths: Paths;
  clock: Clock;
  log: Log;
  store: Store;
  /** Answers on a sandbox's own socket until the function that it gives is called. */
  openEndpoint(socket: string, id: string, terms: SandboxTerms): Promise<() => Promise<void>>;
}

/** A run whose caller has not asked for this long is over. It asks again at once, and twice a second after that. */
const UNATTENDED_MS = 30_000;
const ENDING_MS = 10_000;
/** Timers stand still while the machine sleeps, so the clock is read this often while anything can fall due. */
const SWEEP_MS = 5000;
/** A sandbox's id is short because it is part of a socket's path, whose length the system limits. */
const ID_LENGTH = 12;

function stopping(): DoryError {
  return new DoryError('DAEMON_NOT_READY', 'doryd is stopping.');
}

/** The life of each sandbox. The daemon starts no command and signals no pid: callers ask it whether to go on. */
export class Sandboxes {
  readonly records: SandboxRecords;
  /** Notified whenever a sandbox or a run begins or ends. */
  readonly changes = new Changes();
  /** The sandboxes that may use an SSH agent. It is never written down, so a restart forgets it. */
  readonly withSshAgent = new Set<string>();
  readonly #parts: Parts;

  readonly #endpoints = new Map<string, () => Promise<void>>();
  /** By run: when its caller was last there, or Infinity while it is. */
  readonly #seen = new Map<string, number>();
  /** The runs that made their sandbox. Any other run found files there, which a failed start must not delete. */
  readonly #creating = new Set<string>();
  readonly #ending = new Map<string, Ending>();
  /** The sandboxes whose files are being backed up or restored, each with the way to cut that short. */
  readonly #held = new Map<string, AbortController>();
  #work: Promise<unknown> = Promise.resolve();
  #timer: NodeJS.Timeout | undefined;
  #stopped = false;

  constructor(parts: Parts) {
    this.records = new SandboxRecords(parts.store, parts.paths);
    this.#parts = parts;
  }

  /** Also deletes the files that a crash or a recovery has left without a sandbox. */
  start(): void {
    const folder = disksFolder(this.#parts.paths);
    this.#inTurn(async () => {
      const onDisk = existsSync(folder) ? readdirSync(folder).filter((name) => name.startsWith('sbx_')) : [];
      for (const id of new Set([...this.records.all().map((each) => each.id), ...onDisk])) await this.#settle(id);
    })
      .then(() => this.sweep())
      .catch((error: unknown) => this.#parts.log.failure('sandboxes failed', error));
  }

  async stop(): Promise<void> {
    this.#stopped = true;
    clearTimeout(this.#timer);
    for (const hold of this.#held.values()) hold.abort(stopping());
    this.changes.notify();
    await this.#work;
    await Promise.all([...this.#endpoints.values()].map((close) => close()));
  }

  draft(name: string | null, terms: SandboxTerms, ttlSeconds: number | undefined): Sandbox {
    const createdAt = this.#parts.clock();
    const expiresAt = ttlSeconds ? createdAt + ttlSeconds * 1000 : null;
    return { id: newId('sbx').slice(0, ID_LENGTH), name, terms, createdAt, expiresAt, lastRun: null };
  }

  /** Gives the id of the new run, once no backup or restore holds the sandbox. */
  async begin(sandbox: Sandbox, isNew: boolean, rollback: boolean): Promise<string> {
    const { id, name } = sandbox;
    await this.#released(id);
    const begun = await this.#inTurn(async () => {
      if (this.#held.has(id)) return null;
      if (this.#ending.has(id)) throw new DoryError('NOT_FOUND', 'That sandbox is being deleted.');
      const disk = this.#disk(id);
      if (isNew) this.#add(sandbox);
      const shared = this.records.runsOf(this.records.get(id).id).length > 0;
      if (shared && (rollback || existsSync(disk.snapshot)))
        throw new DoryError('SANDBOX_BUSY', 'A run with --rollback cannot share its sandbox with another.');
      if (!shared) await restoreSnapshot(disk);
      // A sandbox without a name is deleted after its run, so it needs no snapshot.
      if (rollback && name !== null) await takeSnapshot(disk);
      const run = newId('cmd');
      this.records.addRun(id, run);
      if (isNew) this.#creating.add(run);
      await this.#settle(id);
      this.#parts.log.note('sandbox run began', { sandbox: id, network: sandbox.terms.grants.network.mode });
      return run;
    });
    return begun ?? this.begin(sandbox, isNew, rollback);
  }

  requireIdle(id: string): void {
    if (this.records.runsOf(id).length === 0 && !this.#ending.has(id)) return;
    throw new DoryError('SANDBOX_BUSY', 'A command is running in that sandbox.', {
      remediation: [anyoneRuns('read', 'wait', 'machine', id, '--until', 'idle')],
    });
  }

  /**
   * Keeps commands out of one idle sandbox during `work`, while the others carry on. A kill, an expiry or a stop
   * cancels the work, and waits for it to end. The caller takes one hold at a time.
   */
  async hold<Result>(id: string, work: (cancel: AbortSignal) => Promise<Result>): Promise<Result> {
    const hold = new AbortController();
    try {
      await this.#inTurn(async () => {
        await this.#settle(id);
        this.requireIdle(id);
        if (this.#stopped) throw stopping();
        this.#held.set(id, hold);
      });
      return await work(hold.signal);
    } finally {
      this.#held.delete(id);
      this.changes.notify();
    }
  }

  /**
   * Swaps the home of a held sandbox for the folder that `make` creates, and records `revived` if it had been deleted.
   * The folder becomes the sandbox's snapshot in one step, so after a crash there is the old home or the whole new one.
   */
  async replaceHome(id: string, revived: Sandbox | null, make: (folder: string) => Promise<void>): Promise<void> {
    const disk = this.#disk(id);
    try {
      mkdirSync(disk.folder, { recursive: true, mode: 0o700 });
      await make(incomingHome(disk));
      await this.#inTurn(async () => {
        this.#held.get(id)?.signal.throwIfAborted();
        renameSync(incomingHome(disk), disk.snapshot);
        if (revived) this.#add(revived);
      });
    } finally {
      if (!this.#stopped) await this.#inTurn(() => this.#settle(id));
    }
  }

  /** Resolves once the run has to end, or with null if the caller or the daemon goes first. */
  async attend(run: string, cancel: AbortSignal): Promise<Ending | null> {
    const id = this.records.ofRun(run)?.id;
    if (!id) return 'killed';
    this.#seen.set(run, Infinity);
    await this.changes.until(() => this.#stopped || this.#ending.has(id) || !this.#seen.has(run), { cancel });
    if (this.#seen.has(run)) this.#seen.set(run, this.#parts.clock());
    return this.#ending.get(id) ?? (this.#seen.has(run) ? null : 'killed');
  }

  finish(run: string, ended_by: Ending, exit_code: number | null): Promise<Sandbox> {
    return this.#inTurn(async () => {
      const sandbox = this.records.ofRun(run);
      if (!sandbox) throw new DoryError('NOT_FOUND', 'That run is over.');
      const lastRun: LastRun = { ended_at: iso(this.#parts.clock()), ended_by, exit_code };
      this.records.endRun(sandbox.id, run, lastRun);
      this.#seen.delete(run);
      this.#parts.log.note('sandbox run ended', { sandbox: sandbox.id, ended_by });
      const created = this.#creating.delete(run);
      // A sandbox in which nothing ever ran should not hold on to its name.
      const unused = created && ended_by === 'not_started' && !sandbox.lastRun;
      if ((unused || this.#ending.has(sandbox.id)) && this.records.runsOf(sandbox.id).length === 0)
        this.records.drop(sandbox.id);
      await this.#settle(sandbox.id);
      return { ...sandbox, lastRun };
    });
  }

  /** Has its commands ended, and deletes it. */
  async remove(id: string, why: 'killed' | 'expired'): Promise<void> {
    if (!this.#ending.has(id)) this.#parts.log.note(`sandbox ${why}`, { sandbox: id });
    this.#ending.set(id, why);
    this.#held.get(id)?.abort(new DoryError('OPERATION_REFUSED', `The sandbox was deleted meanwhile (${why}).`));
    this.changes.notify();
    await this.#released(id);
    await this.changes.until(() => this.#stopped || this.records.runsOf(id).length === 0, { ms: ENDING_MS });
    await this.#inTurn(async () => {
      for (const run of this.records.runsOf(id)) {
        this.#seen.delete(run);
        this.#creating.delete(run);
      }
      this.records.drop(id);
      await this.#settle(id);
    }).finally(() => this.#ending.delete(id));
  }

  /** Ends what has fallen due. */
  async sweep(): Promise<void> {
    await this.#work;
    if (this.#stopped) return;
    const now = this.#parts.clock();
    const lost = [...this.#seen].filter(([, seen]) => seen + UNATTENDED_MS <= now).map(([run]) => run);
    for (const run of lost) this.#seen.delete(run);
    await Promise.all(lost.map((run) => this.finish(run, 'lost', null)));
    const expired = this.#stopped ? [] : this.records.all().filter(({ expiresAt }) => (expiresAt ?? Infinity) <= now);
    await Promise.all(expired.map(({ id }) => this.remove(id, 'expired')));
    this.#schedule();
  }

  async #released(id: string): Promise<void> {
    await this.changes.until(() => !this.#held.has(id));
  }

  #add(sandbox: Sandbox): void {
    const { id, name } = sandbox;
    if (name !== null && this.records.find(name)) {
      throw new DoryError('OPERATION_REFUSED', `A sandbox is kept as ${name} already.`, {
        hint: `Use it with --reuse ${name}, or delete it first.`,
        remediation: [anyoneRuns('narrow', 'sandbox', 'kill', name)],
      });
    }
    makeDisk(this.#disk(id));
    this.records.add(sandbox);
  }

  /** Brings a sandbox's endpoint and files in line with its records. */
  async #settle(id: string): Promise<void> {
    const [sandbox, runs, disk] = [this.records.find(id), this.records.runsOf(id), this.#disk(id)];
    for (const run of runs) if (!this.#seen.has(run)) this.#seen.set(run, this.#parts.clock());
    if (runs.length === 0) {
      await this.#endpoints.get(id)?.();
      this.#endpoints.delete(id);
    }
    if (!sandbox || !existsSync(disk.gate) || (sandbox.name === null && runs.length === 0)) {
      this.records.drop(id);
      this.withSshAgent.delete(id);
      await removeTree(disk.folder);
    } else if (runs.length === 0) {
      await removeTree(incomingHome(disk));
      await restoreSnapshot(disk);
    } else if (sandbox.terms.grants.assistant && !this.#endpoints.has(id))
      this.#endpoints.set(id, await this.#parts.openEndpoint(disk.socket, id, sandbox.terms));
  }

  /** One change at a time, so that no run starts on files that are being copied or deleted. */
  #inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    if (this.#stopped) return Promise.reject(stopping());
    const done = this.#work.then(work).finally(() => {
      this.#schedule();
      this.changes.notify();
    });
    this.#work = done.catch(() => {});
    return done;
  }

  #schedule(): void {
    clearTimeout(this.#timer);
    if (this.#stopped) return;
    const expiries = this.records.all().flatMap(({ id, expiresAt }) => (this.#ending.has(id) ? [] : (expiresAt ?? [])));
    if (expiries.length + this.#seen.size === 0) return;
    const ms = Math.min(SWEEP_MS, ...expiries.map((at) => at - this.#parts.clock()));
    const sweep = (): void => void this.sweep().catch((error) => this.#parts.log.failure('sandboxes failed', error));
    this.#timer = setTimeout(sweep, Math.max(0, ms)).unref();
  }

  #disk(id: string): Disk {
    return diskOf(this.#parts.paths, id);
  }
}
