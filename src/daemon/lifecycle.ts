import { asDoryError, DoryError, isKeychainWait } from '../contract/errors.ts';
import { type DaemonVerb, VERBS } from '../contract/verb-table.ts';
import type { Reply } from '../contract/wire.ts';
import { Custody, type OpenedStore, type StoreState } from '../custody/custody.ts';
import type { Reopening } from '../custody/reopening.ts';
import { settleRestore } from '../custody/restore/settling.ts';
import { announceEpoch } from '../gate/ledger.ts';
import { Changes } from '../platform/changes.ts';
import type { Clock } from '../platform/clock.ts';
import { ClockWatch } from '../platform/clock-watch.ts';
import { Log } from '../platform/log.ts';
import type { Paths } from '../platform/paths.ts';
import { storeDamaged } from '../store/remains.ts';
import { isDamage } from '../store/sqlite.ts';
import { answerFrame } from './dispatch.ts';
import { RateLimits } from './rate-limits.ts';
import { OWN_BUILD, readRequest } from './request.ts';
import { type Basics, openServices, type Services, type ShutServices, shutServices } from './services.ts';
import { Traffic } from './traffic.ts';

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

function isAnsweredWhile(state: StoreState, verb: DaemonVerb): boolean {
  const { whileShut } = VERBS[verb];
  if (whileShut === 'with_key') return state === 'damaged' || state === 'too_new';
  return whileShut === 'always' || whileShut === state;
}

const PATIENCE_MS = 3000;

/** The requests that are being answered, each known by the signal that its handler was given. */
class RequestsUnderWay {
  readonly #running = new Map<AbortSignal, AbortController>();
  readonly #ended = new Changes();

  async run<Result>(
    cancel: AbortSignal,
    work: (cancel: AbortSignal) => Promise<Result>,
  ): Promise<[Result, AbortSignal]> {
    const own = new AbortController();
    const abort = (): void => own.abort();
    if (cancel.aborted) abort();
    cancel.addEventListener('abort', abort);
    this.#running.set(own.signal, own);
    try {
      return [await work(own.signal), own.signal];
    } finally {
      cancel.removeEventListener('abort', abort);
      this.#running.delete(own.signal);
      this.#ended.notify();
    }
  }

  /** Lets `first` end by itself, then cancels the others and gives them a moment. */
  async drain(first?: AbortSignal): Promise<void> {
    if (first) await this.#ended.until(() => !this.#running.has(first));
    for (const request of this.#running.values()) request.abort();
    await this.#ended.until(() => this.#running.size === 0, { ms: PATIENCE_MS });
  }
}

/**
 * Moves the daemon between its two states, under a socket that stays up. While the store is shut, because it is
 * locked, damaged or without its key, the daemon says why and answers only the verbs that get it open again.
 */
export class Lifecycle {
  /** Set by `start`, and replaced whenever the store is opened or shut. */
  services!: Services | ShutServices;
  readonly #basics: Basics;
  readonly #custody: Custody;
  readonly #requests = new RequestsUnderWay();
  /** By the signal of the request that asked for it: why a reopening failed. */
  readonly #failures = new WeakMap<AbortSignal, DoryError>();
  readonly #reopened = new Changes();
  #preparing = false;
  #reopening: Promise<void> | null = null;
  #stopped = false;

  constructor(paths: Paths, clock: Clock, requestStop: () => void) {
    const log = new Log(paths.log, clock);
    this.#custody = new Custody(paths, clock);
    this.#basics = {
      ...{ paths, clock, log, requestStop },
      build: OWN_BUILD,
      custody: this.#custody,
      rateLimits: new RateLimits(),
      traffic: new Traffic(),
      clockWatch: new ClockWatch(clock, log),
      reopen: (asking, prepare) => this.#change(asking, prepare),
    };
  }

  /** Rejects only for what no verb could mend. */
  async start(): Promise<void> {
    await this.#open({ keys: null });
    if (this.#custody.state !== 'failed') return;
    await this.#close();
    throw this.#custody.refusal;
  }

  async stop(): Promise<void> {
    this.#stopped = true;
    await this.#reopening;
    await this.#close();
  }

  /** Shuts a store in which damage was met, so that it can be restored. */
  shutDamaged(): void {
    if (!this.#isChanging && !this.#custody.refusal) this.#replaceServices(() => this.#shut(storeDamaged()));
  }

  /** One frame in, one reply out. It never rejects. */
  async answer(frame: string, cancel: AbortSignal): Promise<Reply> {
    const reply = await this.#reply(frame, cancel);
    if (!('error' in reply && isKeychainWait(reply.error) && verbOf(frame) === 'keys unlock')) return reply;
    // Unlocking is the one request that waits for the person to answer the dialog.
    const custody = this.#custody;
    await this.#reopened.until(() => !custody.awaitsKeychain, { cancel });
    return custody.refusal ? { error: custody.refusal.body } : this.#reply(frame, cancel);
  }

  async #reply(frame: string, cancel: AbortSignal): Promise<Reply> {
    const custody = this.#custody;
    if (this.#mayOpenNow(frame))
      this.#replaceServices(() =>
        this.#open({ keys: custody.keys?.keeper.protection === 'presence' ? custody.keys : null }),
      );
    while (this.#reopening) await this.#reopening;

    const { refusal, state } = custody;
    const verb = refusal && verbOf(frame);
    if (verb && !isAnsweredWhile(state, verb)) return { error: refusal.body };
    const [reply, asking] = await this.#requests.run(cancel, (own) => answerFrame(this.services, frame, own));
    if (!refusal && 'error' in reply && reply.error.code === 'STORE_DAMAGED' && verbOf(frame) === 'backup restore') {
      // The damage lies where intents are kept, so this one can be filed only once the store is shut.
      this.shutDamaged();
      if (this.#reopening) return this.#reply(frame, cancel);
    }

    await this.#reopening;
    if (verb === 'daemon status' && 'answer' in reply) Object.assign(reply.answer, { locked: true });
    const failure = this.#failures.get(asking);
    return failure ? { error: failure.body } : reply;
  }

  get #isChanging(): boolean {
    return this.#preparing || this.#reopening !== null;
  }

  async #change(asking: AbortSignal, prepare: () => Promise<Reopening>): Promise<void> {
    if (this.#isChanging || this.#stopped)
      throw new DoryError('DAEMON_NOT_READY', 'doryd is busy with another change to its store or its key.');
    // The fetch behind the dialog may yet write store.key, or bring a key that this change would have replaced.
    if (this.#custody.awaitsKeychain) throw this.#custody.refusal;
    this.#preparing = true;
    try {
      const reopening = await prepare();
      this.#custody.keys = reopening.keys;
      this.#replaceServices(() => this.#open(reopening), asking);
    } finally {
      this.#preparing = false;
    }
  }

  /** Whether the person may have mended by hand what kept the store shut. */
  #mayOpenNow(frame: string): boolean {
    const custody = this.#custody;
    if (!custody.refusal || custody.awaitsKeychain || this.#isChanging) return false;
    return custody.state === 'failed' ? verbOf(frame) === 'daemon status' : custody.changedSinceShut;
  }

  #replaceServices(replace: () => Promise<DoryError | null> | DoryError, asking?: AbortSignal): void {
    if (this.#stopped) return;
    this.#reopening = (async () => {
      await this.#requests.drain(asking);
      await this.#close();
      const failure = await replace();
      if (asking && failure) this.#failures.set(asking, failure);
      this.#reopening = null;
      this.#reopened.notify();
    })();
  }

  async #openOnceAnswered(): Promise<void> {
    await this.#custody.keychainAnswered();
    await this.#reopening;
    this.#replaceServices(() => this.#open({ keys: null }));
  }

  /** Returns what went wrong, even where the store is open all the same. */
  async #open({ keys, epoch, first }: Reopening): Promise<DoryError | null> {
    let opened: OpenedStore | undefined;
    let services: Services | undefined;
    try {
      opened = await this.#custody.open(keys);
      if (epoch) announceEpoch(opened.store, false);
      services = openServices(this.#basics, opened.store, opened.key);
      settleRestore(services);
    } catch (error) {
      await services?.models.stop();
      opened?.store.close();
      return this.#shut(named(error));
    }
    this.services = services;
    this.#custody.refusal = null;
    let { setback } = opened;
    await first?.(services).catch((error: unknown) => {
      setback ??= error;
    });
    try {
      services.start();
    } catch (error) {
      await this.#close();
      return this.#shut(named(error));
    }
    if (setback) this.#basics.log.failure('store change failed', setback);
    return setback ? named(setback) : null;
  }

  /** A damaged store can fail even to wind down. */
  #close(): Promise<void> {
    return this.services.close().catch((error: unknown) => this.#basics.log.failure('closing failed', error));
  }

  #shut(refusal: DoryError): DoryError {
    this.services = shutServices(this.#basics, this.#custody.shut(refusal));
    this.#basics.log.note('store shut', { state: this.#custody.state, code: refusal.code });
    if (this.#custody.awaitsKeychain) void this.#openOnceAnswered();
    return refusal;
  }
}
