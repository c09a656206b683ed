import { DoryError, personRuns } from '../contract/errors.ts';
import type { Clock } from '../platform/clock.ts';
import type { Store, Transaction } from '../store/store.ts';
import type { Lane } from './connections.ts';
import type { Prompt } from './dialects.ts';

/** What one approval may still spend, inside the lane's budget. */
export interface Spending {
  readonly most: number;
  spent: number;
}

export interface Reservation {
  call: number;
  lane: string;
  tokens: number;
  spending: Spending;
}

/** The roles and markers that a chat template adds. */
const TEMPLATE_TOKENS = 64;

/** No tokenizer makes more than a token of a byte, so a call cannot cost more than this. */
export function mostTokens({ system, user, schema }: Prompt, { replyTokens }: Lane): number {
  return Buffer.byteLength(system + user + JSON.stringify(schema)) + TEMPLATE_TOKENS + replyTokens;
}

export function budgetExhausted({ budget, spent }: Lane, needed: number, left: number): DoryError {
  return new DoryError('BUDGET_EXHAUSTED', `A call reserves ${needed} tokens, and ${left} are left to spend.`, {
    remediation: [
      personRuns('spend', 'lane', 'budget', String(Math.max(budget, spent) + Math.max(budget, 10 * needed))),
    ],
    details: { needed, left },
  });
}

/**
 * Tokens are charged on disk before a call, at the most that it could cost, and lowered to the server's count after
 * it. So a crash, a time-out or a reply without a count leaves the whole reservation spent.
 */
export class Budget {
  readonly #store: Store;
  readonly #clock: Clock;

  constructor(store: Store, clock: Clock) {
    this.#store = store;
    this.#clock = clock;
  }

  set({ id }: Lane, tokens: number): void {
    this.#store.sql('UPDATE lanes SET budget = ? WHERE id = ?').run(tokens, id);
  }

  /** `lane` must be as it is in this transaction. `source` is the one being distilled. */
  reserve(tx: Transaction, lane: Lane, tokens: number, spending: Spending, source: string | null): Reservation {
    const left = Math.max(0, Math.min(lane.budget - lane.spent, spending.most - spending.spent));
    if (tokens > left) throw budgetExhausted(lane, tokens, left);
    const { lastInsertRowid } = tx
      .sql('INSERT INTO lane_calls (source, at, tokens) VALUES (?, ?, 0)')
      .run(source, this.#clock());
    const reservation = { call: Number(lastInsertRowid), lane: lane.id, tokens, spending };
    this.#charge(tx, reservation, tokens);
    return reservation;
  }

  /** Losing this to a power cut only leaves more charged. */
  settle(reservation: Reservation, tokens: number): void {
    const write = tokens > reservation.tokens ? 'write' : 'writeUnsynced';
    this.#store[write]((tx) => this.#charge(tx, reservation, tokens - reservation.tokens));
  }

  spentSince(moment: number): number {
    return this.#store.sql<number>('SELECT sum(tokens) FROM lane_calls WHERE at >= ?').pluck().get(moment) ?? 0;
  }

  spentBySource(): Map<string | null, number> {
    return new Map(
      this.#store.sql<[string, number]>('SELECT source, sum(tokens) FROM lane_calls GROUP BY 1').raw().all(),
    );
  }

  #charge(tx: Transaction, { call, lane, spending }: Reservation, tokens: number): void {
    tx.sql('UPDATE lane_calls SET tokens = tokens + ? WHERE n = ?').run(tokens, call);
    tx.sql('UPDATE lanes SET spent = spent + ? WHERE id = ?').run(tokens, lane);
    tx.afterCommit(() => {
      spending.spent += tokens;
    });
  }
}
