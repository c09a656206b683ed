import { randomBytes } from 'node:crypto';
import type { Effect } from '../contract/effects.ts';
import { DoryError } from '../contract/errors.ts';
import type { DaemonVerb } from '../contract/verb-table.ts';
import type { Caller } from '../contract/wire.ts';
import { Changes } from '../platform/changes.ts';
import { type Clock, DAY, MINUTE } from '../platform/clock.ts';
import { newId } from '../store/ids.ts';
import type { Store } from '../store/store.ts';

export const INTENT_LIFETIME: number = 10 * MINUTE;
/** A longer list would be approved unread. */
const MOST_PENDING = 50;

/** The exact change that the person is asked to sign. */
export interface Change {
  input: Record<string, unknown>;
  caller: Caller;
  /** What it will do, in the words that the person reads. */
  summary: string[];
  /** What the input pointed at when it was filed, such as the digest of a file. */
  pin: string | null;
  /** Counts that help the person decide. They may drift without changing what is approved. */
  preview: string[];
  /** What the person is asked for when they approve, such as `the API key`. Never the secret itself. */
  secret: string | null;
}

export interface Intent {
  id: string;
  verb: DaemonVerb;
  effect: Effect;
  /** The change as JSON; null once the intent is settled, since it can hold private words. */
  change: string | null;
  nonce: string;
  state: 'pending' | 'running' | 'done' | 'failed' | 'declined' | 'expired';
  failure: string | null;
  expiresAt: number;
}

export function changeOf(intent: Intent): Change {
  return JSON.parse(intent.change as string) as Change;
}

const COLUMNS = 'id, verb, effect, change, nonce, state, failure, expires_at AS expiresAt';

/** Requests for the person's approval. An intent grants nothing, and no part of it changes after it is filed. */
export class Intents {
  readonly #store: Store;
  readonly #clock: Clock;
  readonly #settled = new Changes();

  constructor(store: Store, clock: Clock) {
    this.#store = store;
    this.#clock = clock;
    store
      .sql("UPDATE intents SET state = 'failed', failure = 'INTERRUPTED', change = NULL WHERE state = 'running'")
      .run();
  }

  /** Asking twice for the same change gives the same intent, unless that would confirm a guess at an unlisted one. */
  file(verb: DaemonVerb, effect: Effect, change: Change): Intent {
    const json = JSON.stringify(change);
    const { attended = false } = change.caller;
    const pending = this.pending().filter((intent) => (changeOf(intent).caller.attended ?? false) === attended);
    const twin = pending.find((intent) => intent.verb === verb && intent.change === json);
    if (twin && !attended) return twin;
    const now = this.#clock();
    // The person cannot see unlisted ones to decline them, so those must never keep out another.
    if (pending.length >= MOST_PENDING && attended) this.settle((pending[0] as Intent).id, 'failed', 'RATE_LIMITED');
    else if (pending.length >= MOST_PENDING) {
      throw new DoryError('RATE_LIMITED', `${MOST_PENDING} intents are waiting for the person already.`, {
        retry_after_ms: (pending[0] as Intent).expiresAt - now,
        hint: 'Answer some with `dory approve`, or let them expire.',
      });
    }
    const id = newId('int');
    this.#store
      .sql("INSERT INTO intents VALUES (?, ?, ?, ?, ?, 'pending', NULL, ?, ?)")
      .run(id, verb, effect, json, randomBytes(16).toString('hex'), now, now + INTENT_LIFETIME);
    return this.get(id);
  }

  /** The oldest first. */
  pending(): Intent[] {
    this.#expire();
    return this.#store.sql<Intent>(`SELECT ${COLUMNS} FROM intents WHERE state = 'pending' ORDER BY rowid`).all();
  }

  /**
   * Lists the pending intents that any caller may see. An attended caller's intent is left out: the person is approving
   * it on the spot, and it may hold their private words.
   */
  listed(): Intent[] {
    return this.pending().filter((intent) => !changeOf(intent).caller.attended);
  }

  /** By its id, or by its link. */
  get(idOrUrl: string): Intent {
    this.#expire();
    const intent = this.#store
      .sql<Intent>(`SELECT ${COLUMNS} FROM intents WHERE id = ?`)
      .get(idOrUrl.split('/').at(-1));
    if (intent) return intent;
    throw new DoryError('INTENT_NOT_FOUND', 'No intent has that id.');
  }

  /** As `get`, for one that can still be answered. */
  answerable(idOrUrl: string): Intent {
    const intent = this.get(idOrUrl);
    if (intent.state === 'pending') return intent;
    throw whyNotPending(intent);
  }

  /** Spends these intents, all or none, before any of them is carried out. */
  spend(intents: readonly Intent[]): void {
    this.#store.write(() => {
      for (const { id } of intents) {
        this.answerable(id);
        this.#store.sql("UPDATE intents SET state = 'running' WHERE id = ?").run(id);
      }
    });
  }

  settle(id: string, state: 'done' | 'failed' | 'declined', failure: string | null = null): void {
    this.#store.sql('UPDATE intents SET state = ?, failure = ?, change = NULL WHERE id = ?').run(state, failure, id);
    this.#settled.notify();
  }

  /** The intent once it is settled or expired, or as it stands when the time is up. */
  async outcome(idOrUrl: string, forMs: number, cancel: AbortSignal): Promise<Intent> {
    const { id, state, expiresAt } = this.get(idOrUrl);
    const ms = state === 'pending' ? Math.min(forMs, expiresAt - this.#clock() + 5) : forMs;
    await this.#settled.until(() => this.get(id).change === null, { ms, cancel });
    return this.get(id);
  }

  /** Resolves once one of these is settled, or the wait is cancelled. */
  async anySettled(intents: readonly Intent[], cancel: AbortSignal): Promise<void> {
    const isOpen = this.#store.sql('SELECT 1 FROM intents WHERE id = ? AND change IS NOT NULL');
    await this.#settled.until(() => intents.some(({ id }) => !isOpen.get(id)), { cancel });
  }

  /** An intent from the future counts as expired too: setting the clock back must not extend it. */
  #expire(): void {
    const now = this.#clock();
    this.#store
      .sql(`UPDATE intents SET state = 'expired', change = NULL
        WHERE state = 'pending' AND (expires_at <= :now OR filed_at > :now + ${MINUTE})`)
      .run({ now });
    this.#store.sql('DELETE FROM intents WHERE change IS NULL AND expires_at < ?').run(now - DAY);
  }
}

/** Why an intent that is no longer pending cannot be answered. */
export function whyNotPending({ state, failure }: Intent): DoryError {
  if (state === 'expired') return new DoryError('INTENT_EXPIRED', 'The intent expired unanswered. Ask again.');
  if (state === 'declined') return new DoryError('INTENT_DECLINED', 'The intent was declined.');
  if (state === 'failed') {
    return new DoryError('INTENT_FAILED', `The intent was approved, and then failed (${failure}).`, {
      details: { code: failure },
    });
  }
  return new DoryError('INTENT_SPENT', 'The intent has been carried out already, and runs only once.');
}
