import type { Intents } from '../consent/intents.ts';
import type { Harvest } from '../contract/answers/runs.ts';
import { PERSON } from '../contract/assistants.ts';
import type { Gate } from '../gate/gate.ts';
import { atomIdsOf } from '../gate/ledger.ts';
import type { Budget } from '../lanes/budget.ts';
import type { Connections } from '../lanes/connections.ts';
import { READY, UNLABELLED } from '../memory/atom-columns.ts';
import type { Memory } from '../memory/memory.ts';
import { type Clock, DAY, iso } from '../platform/clock.ts';
import { giveWay } from '../platform/pace.ts';
import type { Handlers } from './handler.ts';

interface Needs {
  clock: Clock;
  memory: Memory;
  gate: Gate;
  intents: Intents;
  connections: Connections;
  budget: Budget;
}

const PAGE = 500;

/** The answers that assistants were given. Listings, checks, reveals and what a lane was sent are no use of memory. */
async function answersSince(
  { gate }: Needs,
  since: number,
): Promise<{ atomIds: Set<string>; answers: Map<string, number> }> {
  const atomIds = new Set<string>();
  const answers = new Map<string, number>();
  for (let before: number | undefined; ; ) {
    const page = gate.ledger.latest({ before, only: 'answers' }, PAGE).filter(({ at }) => at >= since);
    for (const entry of page) {
      if (entry.assistant === PERSON || entry.route === 'lane') continue;
      answers.set(entry.assistant, (answers.get(entry.assistant) ?? 0) + 1);
      for (const id of atomIdsOf(entry)) atomIds.add(id);
    }
    if (page.length < PAGE) return { atomIds, answers };
    before = page.at(-1)?.seq;
    await giveWay();
  }
}

/** Returns a function that gives the totals of all runs of one source or lane, by its id. */
async function harvests(needs: Needs): Promise<(origin: string) => Omit<Harvest, 'kind' | 'tokens_spent'>> {
  const { memory } = needs;
  const { atomIds } = await answersSince(needs, 0);
  const said = new Set([...atomIds].map((id) => memory.atoms.numberOf(id)));
  const { state } = memory.atoms.columns;
  const totals = new Map<string, ReturnType<typeof of>>();
  const of = (origin: string): Omit<Harvest, 'kind' | 'tokens_spent'> =>
    totals.get(origin) ?? { messages_read: 0, atoms_kept: 0, atoms_said: 0 };
  for (const run of memory.runs.newestFirst(0)) {
    const kept = memory.runs.atoms(run, (n) => state[n] === READY || state[n] === UNLABELLED);
    const total = of(run.origin);
    total.messages_read += run.messages;
    total.atoms_kept += kept.length;
    total.atoms_said += kept.filter((n) => said.has(n)).length;
    totals.set(run.origin, total);
  }
  return of;
}

export const YIELD_HANDLERS: Handlers<'digest' | 'yield', Needs> = {
  digest: {
    async run(needs) {
      const { memory, intents, budget, clock } = needs;
      const since = clock() - DAY;
      const { atomIds, answers } = await answersSince(needs, since);
      const runs = [...memory.runs.newestFirst(since)];
      return {
        since: iso(since),
        runs: runs.length,
        read: runs.reduce((sum, { kind, messages }) => sum + (kind === 'distillation' ? 0 : messages), 0),
        kept: runs.reduce((sum, { added }) => sum + added, 0),
        said: atomIds.size,
        answers: Object.fromEntries(answers),
        tokens_spent: budget.spentSince(since),
        waiting: intents.listed().length,
      };
    },
  },

  yield: {
    async run(needs) {
      const { memory, connections, budget } = needs;
      const harvestOf = await harvests(needs);
      const spent = budget.spentBySource();
      return {
        sources: memory.sources
          .all()
          .map(({ id, kind }) => ({ source_id: id, kind, ...harvestOf(id), tokens_spent: spent.get(id) ?? 0 })),
        lanes: connections.all().map(({ id, kind, model, spent: tokens_spent }) => ({
          lane_id: id,
          kind,
          model,
          ...harvestOf(id),
          tokens_spent,
        })),
      };
    },
  },
};
