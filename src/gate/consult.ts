import { setTimeout } from 'node:timers/promises';
import type { AtomRow } from '../contract/answers/fields.ts';
import { type Budget, mostTokens, type Spending } from '../lanes/budget.ts';
import { complete, LaneFailure } from '../lanes/calls.ts';
import type { Connections, Lane } from '../lanes/connections.ts';
import type { Completion, Prompt } from '../lanes/dialects.ts';
import { theLane } from './audience.ts';
import type { Gate } from './gate.ts';
import { type Delivery, say } from './say.ts';

export interface Consulting {
  gate: Gate;
  connections: Connections;
  budget: Budget;
}

export interface Consultation {
  /** The lane that the person approved. */
  lane: Lane;
  spending: Spending;
  cancel: AbortSignal;
  delivery: Delivery;
  /** The source that the tokens are spent on, if it is one. */
  source: string | null;
  prompt(rows: AtomRow[]): Prompt;
}

export interface Consulted {
  /** What the lane was sent, by atom number. */
  rows: Map<number, AtomRow>;
  completion: Completion;
}

const ATTEMPTS = 4;
const LONGEST_WAIT_MS = 60_000;

function interrupted(): LaneFailure {
  return new LaneFailure('LANE_INTERRUPTED', 'The call to the lane was stopped.', false);
}

/** The disclosure and the reservation are one transaction: neither is on record without the other. */
async function attempt({ gate, connections, budget }: Consulting, asked: Consultation): Promise<Consulted | null> {
  const lane = connections.find();
  if (asked.cancel.aborted || lane?.id !== asked.lane.id) throw interrupted();
  const audience = theLane(lane.id);
  if (!asked.delivery.atoms.some(gate.hears(audience))) return null;
  const { rows, prompt, reservation } = gate.store.write((tx) => {
    const { rows } = say(gate, audience, asked.delivery);
    const prompt = asked.prompt([...rows.values()]);
    return {
      rows,
      prompt,
      reservation: budget.reserve(tx, lane, mostTokens(prompt, lane), asked.spending, asked.source),
    };
  });
  try {
    const completion = await complete(lane, prompt, asked.cancel);
    if (completion.tokens !== null) budget.settle(reservation, completion.tokens);
    return { rows, completion };
  } catch (error) {
    if (error instanceof LaneFailure && !error.billable) budget.settle(reservation, 0);
    throw error;
  }
}

/**
 * The one way to a lane. Each attempt passes the gate, is recorded and reserves its tokens afresh.
 * Null if the gate leaves nothing to send.
 */
export async function consult(parts: Consulting, asked: Consultation): Promise<Consulted | null> {
  for (let tries = 1; ; tries++) {
    try {
      return await attempt(parts, asked);
    } catch (error) {
      if (!(error instanceof LaneFailure) || error.code !== 'LANE_BUSY') throw error;
      const wait = error.body.retry_after_ms ?? 0;
      if (tries === ATTEMPTS || wait > LONGEST_WAIT_MS) throw error;
      const backedOff = Math.min(wait * 2 ** (tries - 1), LONGEST_WAIT_MS);
      await setTimeout(backedOff, undefined, { signal: asked.cancel }).catch(() => Promise.reject(interrupted()));
    }
  }
}
