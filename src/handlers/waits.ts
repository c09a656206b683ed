import { anyoneRuns, DoryError } from '../contract/errors.ts';
import type { Input } from '../contract/verb-table.ts';
import { Wait } from '../contract/waiting.ts';
import type { Services } from '../daemon/services.ts';
import type { Handlers } from './handler.ts';
import { memoryState } from './status.ts';

type Goal = NonNullable<Input<'wait source'>['until']>;

/** Gives what still stands between the source and its rest, or null. It is asked after every slice of work. */
function workLeft({ reading, labelling, store }: Services, id: string, goal: Goal): () => string | null {
  const anyDue = store.sql<number>(
    'SELECT a.n FROM atoms a CROSS JOIN places p ON p.n = a.place WHERE due > 0 AND source = ?',
  );
  const stillDue = store.sql<number>('SELECT n FROM atoms WHERE n = ? AND due > 0');
  // Finding one can mean passing all of another source's backlog, so the last one found is tried first.
  let witness: number | undefined;
  return () => {
    if (reading.isReading(id)) return 'reading';
    if (goal === 'read') return null;
    witness = stillDue.pluck().get(witness ?? 0) ?? anyDue.pluck().get(id);
    if (witness === undefined) return null;
    return labelling.blocked ? 'waiting_for_model' : 'labelling';
  };
}

function obstacleTo(services: Services, id: string | undefined, goal: Goal): () => string | null {
  const { memory, reading } = services;
  if (goal === 'idle' || goal === 'read') {
    if (id) return workLeft(services, id, goal);
    if (goal === 'read') return () => (reading.idle ? null : 'reading');
    return () => (memoryState(services) === 'idle' ? null : memoryState(services));
  }
  if (!id) throw new DoryError('CLI_USAGE', `Name the source that is to be ${goal}.`);
  return () => {
    const { state } = memory.sources.get(id);
    return state === goal ? null : state;
  };
}

async function outwait(
  { progress }: Services,
  wait: Wait,
  obstacle: () => string | null,
  cancel: AbortSignal,
): Promise<void> {
  const state = (await progress.until(() => obstacle() === null, { ms: wait.ms, cancel })) ? null : obstacle();
  if (state)
    throw wait.timedOut(state, ...(state === 'waiting_for_model' ? [anyoneRuns('install', 'model', 'fetch')] : []));
}

export const WAIT_HANDLERS: Handlers<'wait memory' | 'wait source'> = {
  'wait memory': {
    async run(services, { input, cancel }) {
      const wait = new Wait('memory', 'idle', input.timeout);
      services.models.look();
      services.watching.scanAll();
      await outwait(services, wait, obstacleTo(services, undefined, 'idle'), cancel);
      return wait.reached();
    },
  },

  'wait source': {
    async run(services, { input: { sourceId, until = 'idle', timeout }, cancel }) {
      const wait = new Wait('source', until, timeout);
      const id = sourceId && services.memory.sources.get(sourceId).id;
      const reads = until === 'idle' || until === 'read';
      if (reads) services.watching.scanAll();
      await outwait(services, wait, obstacleTo(services, id, until), cancel);
      const trouble = reads && id && services.reading.troubles.get(id);
      if (!trouble) return wait.reached();
      throw new DoryError('SOURCE_UNREADABLE', `The source cannot be read whole (${trouble.cause}).`, {
        remediation: [anyoneRuns('read', 'source', 'status')],
      });
    },
  },
};
