import { DoryError, personRuns } from '../contract/errors.ts';
import type { DaemonVerb } from '../contract/verb-table.ts';
import type { Clock } from '../platform/clock.ts';
import { newId } from '../store/ids.ts';
import type { Store, Transaction } from '../store/store.ts';
import type { Endpoint } from './endpoint.ts';

export interface LaneSettings extends Endpoint {
  model: string;
  budget: number;
  replyTokens: number;
  timeoutMs: number;
}

export interface Lane extends LaneSettings {
  id: string;
  spent: number;
  connectedAt: number;
  disconnectedAt: number | null;
}

const LANES = `SELECT id, kind, url, key, model, budget, spent, reply_tokens AS replyTokens, timeout_ms AS timeoutMs,
  connected_at AS connectedAt, disconnected_at AS disconnectedAt FROM lanes`;

export function tokensLeft({ budget, spent }: Lane): number {
  return Math.max(0, budget - spent);
}

/** The connected lane, of which there is at most one, and those before it. */
export class Connections {
  readonly #store: Store;
  readonly #clock: Clock;
  #life = new AbortController();

  constructor(store: Store, clock: Clock) {
    this.#store = store;
    this.#clock = clock;
  }

  /** Aborted when this lane is disconnected or the daemon stops. */
  get ended(): AbortSignal {
    return this.#life.signal;
  }

  find(): Lane | undefined {
    return this.#store.sql<Lane>(`${LANES} WHERE disconnected_at IS NULL`).get();
  }

  current(): Lane {
    const lane = this.find();
    if (lane) return lane;
    throw new DoryError('LANE_NOT_CONNECTED', 'No language model is connected.', {
      remediation: [personRuns('grant', 'lane', 'connect', '--kind', 'ollama')],
      hint: '`dory help lane connect` lists the other kinds.',
    });
  }

  all(): Lane[] {
    return this.#store.sql<Lane>(`${LANES} ORDER BY rowid`).all();
  }

  connect(tx: Transaction, settings: LaneSettings): void {
    this.disconnect(tx);
    tx.sql(`INSERT INTO lanes (id, kind, url, key, model, budget, reply_tokens, timeout_ms, connected_at)
          VALUES (:id, :kind, :url, :key, :model, :budget, :replyTokens, :timeoutMs, :now)`).run({
      ...settings,
      id: newId('lan'),
      now: this.#clock(),
    });
  }

  disconnect(tx: Transaction): void {
    tx.sql('UPDATE lanes SET key = NULL, disconnected_at = ? WHERE disconnected_at IS NULL').run(this.#clock());
    tx.afterCommit(() => {
      this.stop();
      this.#life = new AbortController();
      this.#store.flushLog();
    });
  }

  stop(): void {
    this.#life.abort();
  }
}

/** What is under way with the lane, so that the store stays open until each call has been settled. */
export class LaneWork {
  readonly #running = new Map<Promise<unknown>, DaemonVerb>();

  get improving(): boolean {
    return [...this.#running.values()].includes('improve');
  }

  /** Two passes at once would pay twice for the same statements. */
  refuseSecondPass(): void {
    if (this.improving) throw new DoryError('OPERATION_REFUSED', '`dory improve` is running already.');
  }

  track<Result>(verb: DaemonVerb, work: Promise<Result>): Promise<Result> {
    this.#running.set(work, verb);
    return work.finally(() => this.#running.delete(work));
  }

  async settled(): Promise<void> {
    await Promise.allSettled(this.#running.keys());
  }
}
