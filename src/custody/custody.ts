import { statSync } from 'node:fs';
import { asDoryError, DoryError } from '../contract/errors.ts';
import type { DaemonVerb } from '../contract/verb-table.ts';
import type { Reply } from '../contract/wire.ts';
import { readRequest } from '../daemon/request.ts';
import { RequestsUnderWay } from '../daemon/requests-under-way.ts';
import { closeServices, openServices, type Services, startJobs } from '../daemon/services.ts';
import { announceEpoch } from '../gate/ledger.ts';
import type { Clock } from '../platform/clock.ts';
import type { Paths } from '../platform/paths.ts';
import { storeDamaged } from '../store/remains.ts';
import { isDamage } from '../store/sqlite.ts';
import type { Store } from '../store/store.ts';
import { Backups } from './backups/backups.ts';
import { Shelf } from './backups/shelf.ts';
import { fetchKey } from './keeper.ts';
import { finishChanges, openStore } from './opening.ts';
import { Unlocker } from './presence.ts';
import { settleRestore } from './restore/settling.ts';
import { everyKey, type Keys, withPrevious } from './rotation.ts';
import { answeredWhile, type StoreState, standIn, stateAfter } from './stand-in.ts';

type Dispatcher = (services: Services, frame: string, cancel: AbortSignal) => Promise<Reply>;

/** What a handler has made ready on disk, for which the store must be opened afresh. */
export interface Reopening {
  /** Null to fetch them as a start does. */
  keys: Keys | null;
  /** The ledger is to open a new epoch. */
  epoch?: boolean;
  /** Runs on the opened store before any request does. */
  first?(services: Services): Promise<void>;
}

function verbOf(frame: string): DaemonVerb | null {
  try {
    return readRequest(frame).verb;
  } catch {
    return null;
  }
}

function named(error: unknown): DoryError {
  return isDamage(error) && !(error instanceof DoryError) ? storeDamaged() : asDoryError(error);
}

/**
 * Holds the store key, and opens and closes the store under a socket that stays up. While the store is shut, because
 * it is locked, damaged or without its key, the daemon says why and answers only the verbs that get it open again.
 */
export class Custody {
  readonly unlocker: Unlocker;
  /** Set by `start`. */
  services!: Services;
  /** Null while the key is not at hand. */
  keys: Keys | null = null;
  /** Why the store is shut; null while it is open. */
  refusal: DoryError | null = null;
  readonly #paths: Paths;
  readonly #clock: Clock;
  readonly #shelf: Shelf;
  readonly #dispatch: Dispatcher;
  readonly #requestStop: () => void;
  readonly #requests = new RequestsUnderWay();
  readonly #failures = new WeakMap<AbortSignal, DoryError>();
  #preparing = false;
  #reopening: Promise<void> | null = null;
  #stopped = false;
  #filesWhenShut = '';

  constructor(paths: Paths, clock: Clock, dispatch: Dispatcher, requestStop: () => void) {
    this.#paths = paths;
    this.#clock = clock;
    this.#dispatch = dispatch;
    this.#requestStop = requestStop;
    this.#shelf = new Shelf(paths, clock);
    this.unlocker = new Unlocker(clock);
  }

  get state(): StoreState {
    return this.refusal ? stateAfter(this.refusal) : 'open';
  }

  /** The keys, for a verb that is answered only while they are at hand. */
  get held(): Keys {
    if (this.keys) return this.keys;
    throw this.refusal;
  }

  /** Rejects only for what no verb could mend. */
  async start(): Promise<void> {
    await this.#open({ keys: null });
    if (this.state !== 'failed') return;
    await this.#close();
    throw this.refusal;
  }

  async stop(): Promise<void> {
    this.#stopped = true;
    await this.#reopening;
    await this.#close();
  }

  /**
   * Runs `prepare`, and opens the store afresh once the request that asks has been handled. Its reply waits for that,
   * and gives way to the error if that fails. New requests wait too.
   */
  async change(asking: AbortSignal, prepare: () => Promise<Reopening>): Promise<void> {
    if (this.#preparing || this.#reopening || this.#stopped)
      throw new DoryError('DAEMON_NOT_READY', 'doryd is busy with another change to its store or its key.');
    this.#preparing = true;
    try {
      const reopening = await prepare();
      this.keys = reopening.keys;
      this.#reopen(() => this.#open(reopening), asking);
    } finally {
      this.#preparing = false;
    }
  }

  /** Shuts a store in which damage was met, so that it can be restored. */
  shutDamaged(): void {
    if (!this.#reopening && !this.#preparing && !this.refusal) this.#reopen(() => this.#shut(storeDamaged()));
  }

  /** One frame in, one reply out. It never rejects. */
  async answer(frame: string, cancel: AbortSignal): Promise<Reply> {
    if (this.#mayOpenNow(frame))
      this.#reopen(() => this.#open({ keys: this.keys?.keeper.protection === 'presence' ? this.keys : null }));
    while (this.#reopening) await this.#reopening;
    const { refusal, state } = this;
    const verb = refusal && verbOf(frame);
    if (verb && !answeredWhile(state, verb)) return { error: refusal.body };

    const [reply, asking] = await this.#requests.run(cancel, (own) => this.#dispatch(this.services, frame, own));
    if (!refusal && 'error' in reply && reply.error.code === 'STORE_DAMAGED' && verbOf(frame) === 'backup restore') {
      // The damage lies where intents are kept.
      this.shutDamaged();
      if (this.#reopening) return this.answer(frame, cancel);
    }
    await this.#reopening;
    if (verb === 'daemon status' && 'answer' in reply) Object.assign(reply.answer, { locked: true });
    const failure = this.#failures.get(asking);
    return failure ? { error: failure.body } : reply;
  }

  #files(): string {
    const stamp = (path: string): unknown[] => {
      const stats = statSync(path, { throwIfNoEntry: false });
      return [stats?.ino, stats?.size, stats?.mtimeMs];
    };
    return [this.#paths.key, this.#paths.store].flatMap(stamp).join();
  }

  /** Whether the person may have mended by hand what kept the store shut. */
  #mayOpenNow(frame: string): boolean {
    if (!this.refusal || this.#reopening || this.#preparing) return false;
    return this.state === 'failed' ? verbOf(frame) === 'daemon status' : this.#files() !== this.#filesWhenShut;
  }

  #reopen(open: () => Promise<DoryError | null> | DoryError, asking?: AbortSignal): void {
    if (this.#stopped) return;
    this.#reopening = (async () => {
      await this.#requests.drain(asking);
      await this.#close();
      const failure = await open();
      if (asking && failure) this.#failures.set(asking, failure);
      this.#reopening = null;
    })();
  }

  /** Returns what went wrong, even where the store is open all the same. */
  async #open({ keys: given, epoch, first }: Reopening): Promise<DoryError | null> {
    const paths = this.#paths;
    let store: Store | undefined;
    let setback: unknown;
    try {
      const kept = given ?? withPrevious(paths, await fetchKey(paths));
      ({ keys: this.keys, setback } = await finishChanges(paths, kept, this.#shelf));
      const opened = await openStore(paths, this.keys, this.#shelf);
      ({ store } = opened);
      if (epoch) announceEpoch(store, false);
      this.#serve(store, opened.key);
      settleRestore(this.services);
    } catch (error) {
      store?.close();
      return this.#shut(named(error));
    }
    this.refusal = null;
    await first?.(this.services).catch((error: unknown) => {
      setback ??= error;
    });
    try {
      startJobs(this.services);
    } catch (error) {
      await this.#close();
      return this.#shut(named(error));
    }
    if (setback) this.services.log.failure('store change failed', setback);
    return setback ? named(setback) : null;
  }

  /** A damaged store can fail even to wind down. */
  async #close(): Promise<void> {
    const { services } = this;
    await closeServices(services).catch((error: unknown) => {
      services.log.failure('closing failed', error);
      services.store.close();
    });
  }

  #shut(refusal: DoryError): DoryError {
    this.refusal = refusal;
    const { state } = this;
    if (state === 'locked' || state === 'key_missing') this.keys = null;
    this.#serve(standIn(this.#paths, state === 'failed' ? [] : everyKey(this.keys), this.#shelf), null);
    if (state !== 'failed') this.#filesWhenShut = this.#files();
    this.services.log.note('store shut', { state, code: refusal.code });
    return refusal;
  }

  #serve(store: Store, key: Buffer | null): void {
    const backups = new Backups(this, this.#shelf, key);
    this.services = openServices(this.#paths, this.#clock, store, this.#requestStop, { custody: this, backups });
  }
}
