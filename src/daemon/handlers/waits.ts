import { anyoneRuns, DoryError, type Remedy } from '../../contract/errors.ts';
import type { Input } from '../../contract/verb-table.ts';
import { Wait } from '../../contract/waiting.ts';
import type { Handlers } from '../handler.ts';
import type { Services } from '../services.ts';
import { memoryState } from '../status.ts';

type Goal = NonNullable<Input<'wait source'>['until']>;

function remediesFor(state: string): Remedy[] {
  return state === 'waiting_for_model' ? [anyoneRuns('install', 'model', 'fetch')] : [];
}

/** What still stands between a source and the goal, or null. */
function shortOf({ memory, reading, labelling, store }: Services, id: string, goal: Goal): string | null {
  if (goal !== 'idle' && goal !== 'read') {
    const { state } = memory.sources.get(id);
    return state === goal ? null : state;
  }
  if (reading.isReading(id)) return 'reading';
  const due = store.sql('SELECT 1 FROM atoms a CROSS JOIN places p ON p.n = a.place WHERE due > 0 AND source = ?');
  if (goal === 'read' || !due.get(id)) return null;
  return labelling.blocked ? 'waiting_for_model' : 'labelling';
}

export const WAIT_HANDLERS: Handlers<'wait memory' | 'wait source'> = {
  'wait memory': {
    async run(services, { input, cancel }) {
      const wait = new Wait('memory', 'idle', input.timeout);
      services.models.look();
      services.watching.scanAll();
      if (await services.progress.until(() => memoryState(services) === 'idle', { ms: wait.ms, cancel }))
        return wait.reached();
      const state = memoryState(services);
      throw wait.timedOut(state, ...remediesFor(state));
    },
  },

  'wait source': {
    async run(services, { input: { sourceId, until = 'idle', timeout }, cancel }) {
      const { memory, reading, progress } = services;
      const wait = new Wait('source', until, timeout);
      const named = sourceId && memory.sources.get(sourceId);
      // An import that came to nothing is taken back, so a source can vanish during the wait.
      const chosen = (): string[] =>
        memory.sources.all().flatMap(({ id, state }) => ((named ? id === named.id : state !== 'removed') ? [id] : []));
      const obstacle = (): string | undefined => chosen().flatMap((id) => shortOf(services, id, until) ?? [])[0];
      const reads = until === 'idle' || until === 'read';
      if (reads) services.watching.scanAll();
      await progress.until(() => obstacle() === undefined, { ms: wait.ms, cancel });
      const state = obstacle();
      if (state) throw wait.timedOut(state, ...remediesFor(state));
      const trouble = reads && named && reading.troubles.get(named.id);
      if (!trouble) return wait.reached();
      throw new DoryError('SOURCE_UNREADABLE', `The source cannot be read whole (${trouble.cause}).`, {
        remediation: [anyoneRuns('read', 'source', 'status')],
      });
    },
  },
};
