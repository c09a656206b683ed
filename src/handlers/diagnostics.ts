import type { LoggedEvent } from '../contract/answers/diagnostics.ts';
import { counted } from '../contract/plain-text.ts';
import { type Diagnosis, repaired } from '../contract/repairs.ts';
import type { Answer } from '../contract/verb-table.ts';
import type { Services } from '../daemon/services.ts';
import { indexFaults, mendIndexes } from '../ingest/index-repair.ts';
import type { Log } from '../platform/log.ts';
import type { Handlers } from './handler.ts';
import { metricsOf } from './metrics.ts';
import { WAIT_HANDLERS } from './waits.ts';

const DEFAULT_EVENTS = 100;

/** Without `after`, the latest ones. A number from beyond the end belongs to a log that has since been deleted. */
function eventsOf(log: Log, after: number | undefined, limit: number): Answer<'events'> {
  const from = after !== undefined && after > log.seq ? 0 : after;
  const later = log.recent.filter(({ seq }) => seq > (from ?? 0));
  const chosen: LoggedEvent[] = from === undefined ? later.slice(-limit) : later.slice(0, limit);
  return {
    schema: 'dev.dory.events',
    version: 1,
    events: chosen.map((event) => ({ schema: 'dev.dory.event', version: 1, ...event })),
    next_after: chosen.at(-1)?.seq ?? log.seq,
    missed: from === undefined || !chosen[0] ? 0 : chosen[0].seq - from - 1,
  };
}

async function diagnoseIndexes(services: Services): Promise<Diagnosis> {
  const faults = await indexFaults(services);
  const { postings, vectors, strayVectors } = faults;
  const wrong = postings === null ? 'cannot be read' : `is wrong for ${counted(postings, 'atom')}`;
  const steps = [
    postings !== 0 && [`The keyword index ${wrong}.`, 'Make the keyword index again from the stored text.'],
    vectors.length > 0 && [`The vector is missing for ${counted(vectors.length, 'atom')}.`, 'Embed those again.'],
    strayVectors > 0 && [`There is no atom for ${counted(strayVectors, 'vector')}.`, 'Delete those vectors.'],
  ].filter((step) => step !== false);
  return {
    found: steps.map(([found]) => found).join(' ') || 'The indexes match the stored text.',
    actions: steps.map(([, action]) => action as string),
    mend: () => mendIndexes(services, faults),
  };
}

function diagnoseClock({ clockWatch }: Services): Diagnosis {
  const fault = clockWatch.look();
  if (!fault) return { found: 'The clock has not been set back.', actions: [] };
  const actions = ['Take the present time as right. What is dated later keeps its date.'];
  return { found: fault.message, actions, mend: () => clockWatch.accept() };
}

export const DIAGNOSTIC_HANDLERS: Handlers<
  'metrics' | 'events' | 'events next' | 'repair indexes' | 'repair clock' | keyof typeof WAIT_HANDLERS
> = {
  ...WAIT_HANDLERS,
  metrics: { run: metricsOf },
  events: { run: ({ log }, { input }) => eventsOf(log, input.after, input.limit ?? DEFAULT_EVENTS) },
  'events next': {
    async run({ log }, { input: { after = log.seq }, cancel }) {
      await log.noted.until(() => log.seq !== after, { cancel });
      return eventsOf(log, after, Infinity);
    },
  },
  'repair indexes': {
    run: async (services, { input }) => repaired('indexes', await diagnoseIndexes(services), input.apply),
  },
  'repair clock': { run: (services, { input }) => repaired('clock', diagnoseClock(services), input.apply) },
};
