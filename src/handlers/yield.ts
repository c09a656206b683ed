import { setImmediate } from 'node:timers/promises';
import type { Harvest } from '../contract/answers/runs.ts';
import { PERSON } from '../contract/assistants.ts';
import type { Services } from '../daemon/services.ts';
import { atomIdsOf } from '../gate/ledger.ts';
import { READY, UNLABELLED } from '../memory/atom-columns.ts';
import { DAY, iso } from '../platform/clock.ts';
import type { Handlers } from './handler.ts';

const PAGE = 500;

/** The answers that assistants were given. Listings, checks, reveals and what a lane was sent are no use of memory. */
async function answersSince(
  { gate }: Services,
  since: number,
): Promise<{ atomIds: Set<string>; answers: Map<string, number> }> {
  const atomIds = new Set<string>();
  const answers = new Map<string, number>();
  for (let before: number | undefined; ; ) {
    const page = gate.ledger.latest({ before, answersOnly: true }, PAGE).filter(({ at }) => at >= since);
    for (const entry of page) {
      if (entry.assistant === PERSON || entry.route === 'lane') continue;
      answers.set(entry.assistant, (answers.get(entry.assistant) ?? 0) + 1);
      for (const id of atomIdsOf(entry)) atomIds.add(id);
    }
    if (page.length < PAGE) return { atomIds, answers };
    before = page.at(-1)?.seq;
    await setImmediate();
  }
}

/** By the id of the source or lane whose runs they were. */
async function harvests(services: Services): Promise<(origin: string) => Omit<Harvest, 'kind' | 'tokens_spent'>> {
  const { intake, memory } = services;
  const { atomIds } = await answersSince(services, 0);
  const said = new Set([...atomIds].map((id) => memory.atoms.numberOf(id)));
  const { standing } = memory.atoms.columns;
  const totals = new Map<string, ReturnType<typeof of>>();
  const of = (origin: string): Omit<Harvest, 'kind' | 'tokens_spent'> =>
    totals.get(origin) ?? { messages_read: 0, atoms_kept: 0, atoms_said: 0 };
  for (const run of intake.runs.newestFirst(0)) {
    const kept = intake.runs.atoms(run, (n) => standing[n] === READY || standing[n] === UNLABELLED);
    const total = of(run.origin);
    total.messages_read += run.messages;
    total.atoms_kept += kept.length;
    total.atoms_said += kept.filter((n) => said.has(n)).length;
    totals.set(run.origin, total);
  }
  return of;
}

export const YIELD_HANDLERS: Handlers<'digest' | 'yield'> = {
  digest: {
    async run(services) {
      const { intake, intents, budget, clock } = services;
      const since = clock() - DAY;
      const { atomIds, answers } = await answersSince(services, since);
      const runs = [...intake.runs.newestFirst(since)];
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
    async run(services) {
      const { memory, connections, budget } = services;
      const harvestOf = await harvests(services);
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
