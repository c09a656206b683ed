import { asDoryError, DoryError } from '../contract/errors.ts';
import { counted, plainJson } from '../contract/plain-text.ts';
import type { Answer } from '../contract/verb-table.ts';
import type { Services } from '../daemon/services.ts';
import { theLane } from '../gate/audience.ts';
import { backlogOf, type Estimate, estimate } from '../ingest/distilling/backlog.ts';
import { Distillation, emptyTally } from '../ingest/distilling/distillation.ts';
import { budgetExhausted } from '../lanes/budget.ts';
import { type Lane, tokensLeft } from '../lanes/connections.ts';
import { isLoopback } from '../lanes/endpoint.ts';
import type { Call, Handlers } from './handler.ts';

type Outcome = Answer<'improve'>;

function planOf(services: Services, { input, audience }: Call<'improve'>): { lane: Lane; cost: Estimate; cap: number } {
  services.laneWork.refuseSecondPass();
  const lane = services.connections.current();
  const cost = estimate(services, lane, audience, input.limit);
  const cap = Math.min(cost.most, tokensLeft(lane), input.maxTokens ?? Infinity);
  if (tokensLeft(lane) < cost.least) throw budgetExhausted(lane, cost.least, cap);
  if (cap < cost.least)
    throw new DoryError('CLI_USAGE', `--max-tokens is less than one call reserves: over ${cost.least}.`);
  return { lane, cost, cap };
}

async function improve(services: Services, call: Call<'improve'>): Promise<Outcome> {
  const { connections, log } = services;
  const { lane, cap } = planOf(services, call);
  const { limit, parallel = isLoopback(lane.url) ? 1 : 4 } = call.input;
  const backlog = backlogOf(services, lane);
  if (backlog.length === 0)
    return {
      run_id: null,
      ...emptyTally(),
      tokens_spent: 0,
      left_tokens: tokensLeft(lane),
      remaining: 0,
      stopped: 'done',
    };
  const allowance = { most: cap, spent: 0 };
  const pass = new Distillation(services, lane, allowance, AbortSignal.any([call.cancel, connections.ended]));
  await pass.workThrough(backlog.slice(0, limit), parallel);

  const { tally, run, obstacle } = pass;
  const totals = { run_id: run.id, ...tally, tokens_spent: allowance.spent };
  const failure = obstacle === undefined ? undefined : asDoryError(obstacle);
  log.note('distilled', {
    run: totals.run_id,
    read: tally.read,
    facts: tally.facts,
    tokens: allowance.spent,
    code: failure?.code,
  });
  const stopped =
    failure === undefined
      ? backlog.length > (limit ?? Infinity)
        ? 'limit'
        : 'done'
      : failure.code === 'LANE_INTERRUPTED'
        ? 'interrupted'
        : failure.code === 'BUDGET_EXHAUSTED' && allowance.spent > 0 && 'budget';
  if (stopped) {
    const left_tokens = tokensLeft(connections.all().find(({ id }) => id === lane.id) as Lane);
    return { ...totals, left_tokens, remaining: backlogOf(services, lane).length, stopped };
  }
  if (!(obstacle instanceof DoryError)) throw obstacle;
  const done = `Before that, ${counted(tally.facts, 'fact')} kept and ${counted(allowance.spent, 'token')} charged.`;
  const { body } = obstacle;
  throw DoryError.fromBody({ ...body, message: `${body.message} ${done}`, details: { ...body.details, ...totals } });
}

export const IMPROVE_HANDLERS: Handlers<'improve'> = {
  improve: {
    propose(services, call) {
      const { lane, cost, cap } = planOf(services, call);
      const { sharing, topics } = services.gate.summary(theLane(lane.id));
      const memory = `${sharing.join(' and ') || 'no'} memory (sensitive topics: ${topics.join(', ') || 'none'})`;
      const [size, price] = cost.exact ? ['', 'about '] : ['at most ', 'up to about '];
      return {
        summary: [
          `Send ${memory} to ${plainJson(lane.model)} at ${lane.url}, to have facts distilled from it.`,
          `Spend at most ${cap} tokens${call.input.limit ? `, on at most ${counted(call.input.limit, 'statement')}` : ''}.`,
        ],
        preview: [
          `Estimate: ${size}${counted(cost.statements, 'statement')}, for ${price}${counted(cost.likely, 'token')}. The budget has ${tokensLeft(lane)} left.`,
        ],
        pin: lane.id,
      };
    },
    run: (services, call) => services.laneWork.track('improve', improve(services, call)),
  },
};
