import { asDoryError, DoryError } from '../../contract/errors.ts';
import { counted } from '../../contract/plain-text.ts';
import type { Answer, Input } from '../../contract/verb-table.ts';
import type { Audience } from '../../gate/audience.ts';
import { budgetExhausted } from '../../lanes/budget.ts';
import { type Lane, type LaneWork, tokensLeft } from '../../lanes/connections.ts';
import { isLoopback } from '../../lanes/endpoint.ts';
import type { Log } from '../../platform/log.ts';
import { backlogOf, type Estimate, estimate } from './backlog.ts';
import { Distillation, type DistillingParts, emptyTally } from './distillation.ts';

interface ImprovingParts extends DistillingParts {
  laneWork: LaneWork;
  log: Log;
}

/** What a pass would cost, and the most that it may spend. It refuses one that could not make a single call. */
export function planImprovement(
  parts: ImprovingParts,
  audience: Audience,
  input: Input<'improve'>,
): { lane: Lane; cost: Estimate; cap: number } {
  parts.laneWork.refuseSecondPass();
  const lane = parts.connections.current();
  const cost = estimate(parts.gate, lane, audience, input.limit);
  const cap = Math.min(cost.most, tokensLeft(lane), input.maxTokens ?? Infinity);
  if (tokensLeft(lane) < cost.least) throw budgetExhausted(lane, cost.least, cap);
  if (cap < cost.least)
    throw new DoryError('CLI_USAGE', `--max-tokens is less than one call reserves: over ${cost.least}.`);
  return { lane, cost, cap };
}

export async function improve(
  parts: ImprovingParts,
  audience: Audience,
  input: Input<'improve'>,
  cancel: AbortSignal,
): Promise<Answer<'improve'>> {
  const { connections, log } = parts;
  const { lane, cap } = planImprovement(parts, audience, input);

  const { limit, parallel = isLoopback(lane.url) ? 1 : 4 } = input;
  const backlog = backlogOf(parts.gate, lane);
  if (backlog.length === 0)
    return {
      run_id: null,
      ...emptyTally(),
      tokens_spent: 0,
      left_tokens: tokensLeft(lane),
      remaining: 0,
      stopped: 'done',
    };
  const spending = { most: cap, spent: 0 };
  const pass = new Distillation(parts, lane, spending, AbortSignal.any([cancel, connections.ended]));
  await pass.workThrough(backlog.slice(0, limit), parallel);

  const { tally, run, obstacle } = pass;
  const totals = { run_id: run.id, ...tally, tokens_spent: spending.spent };
  const failure = obstacle === undefined ? undefined : asDoryError(obstacle);
  log.note('distilled', {
    run: totals.run_id,
    read: tally.read,
    facts: tally.facts,
    tokens: spending.spent,
    code: failure?.code,
  });
  const stopped =
    failure === undefined
      ? backlog.length > (limit ?? Infinity)
        ? 'limit'
        : 'done'
      : failure.code === 'LANE_INTERRUPTED'
        ? 'interrupted'
        : failure.code === 'BUDGET_EXHAUSTED' && spending.spent > 0 && 'budget';
  if (stopped) {
    const left_tokens = tokensLeft(connections.all().find(({ id }) => id === lane.id) as Lane);
    return { ...totals, left_tokens, remaining: backlogOf(parts.gate, lane).length, stopped };
  }
  if (!(obstacle instanceof DoryError)) throw obstacle;
  const done = `Before that, ${counted(tally.facts, 'fact')} kept and ${counted(spending.spent, 'token')} charged.`;
  const { body } = obstacle;
  throw DoryError.fromBody({ ...body, message: `${body.message} ${done}`, details: { ...body.details, ...totals } });
}
