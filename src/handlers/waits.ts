import { anyoneRuns, DoryError } from '../contract/errors.ts';
import type { Input } from '../contract/verb-table.ts';
import { Wait } from '../contract/waiting.ts';
import type { Backups } from '../custody/backups/backups.ts';
import { memoryState, workLeftIn } from '../ingest/idleness.ts';
import type { Labelling } from '../ingest/labelling.ts';
import type { Reading } from '../ingest/reading/reading.ts';
import type { Watching } from '../ingest/reading/watching.ts';
import type { Memory } from '../memory/memory.ts';
import type { Models } from '../models/models.ts';
import type { Changes } from '../platform/changes.ts';
import type { Handlers } from './handler.ts';

interface Needs {
  progress: Changes;
  memory: Memory;
  models: Models;
  labelling: Labelling;
  reading: Reading;
  watching: Watching;
  backups: Backups;
}

type Goal = NonNullable<Input<'wait source'>['until']>;

function obstacleTo(needs: Needs, id: string | undefined, goal: Goal): () => string | null {
  const { memory, reading } = needs;
  if (goal === 'read') return () => ((id ? reading.isReading(id) : !reading.idle) ? 'reading' : null);
  if (goal === 'idle' && id) return workLeftIn(needs, id);
  if (goal === 'idle') return () => (memoryState(needs) === 'idle' ? null : memoryState(needs));
  if (!id) throw new DoryError('CLI_USAGE', `Name the source that is to be ${goal}.`);
  return () => {
    const { state } = memory.sources.get(id);
    return state === goal ? null : state;
  };
}

async function outwait(
  { progress }: Needs,
  wait: Wait,
  obstacle: () => string | null,
  cancel: AbortSignal,
): Promise<void> {
  const state = (await progress.until(() => obstacle() === null, { ms: wait.ms, cancel })) ? null : obstacle();
  if (state)
    throw wait.timedOut(state, ...(state === 'waiting_for_model' ? [anyoneRuns('install', 'model', 'fetch')] : []));
}

export const WAIT_HANDLERS: Handlers<'wait memory' | 'wait source', Needs> = {
  'wait memory': {
    async run(needs, { input, cancel }) {
      const wait = new Wait('memory', 'idle', input.timeout);
      needs.models.look();
      needs.watching.scanAll();
      await outwait(needs, wait, obstacleTo(needs, undefined, 'idle'), cancel);
      if (needs.backups.opened().length === 0) return wait.reached();
      let followed = false;
      void needs.backups.follow().then(() => {
        followed = true;
        needs.progress.notify();
      });
      await outwait(needs, wait, () => (followed ? null : 'rewriting_backups'), cancel);
      return wait.reached();
    },
  },

  'wait source': {
    async run(needs, { input: { sourceId, until = 'idle', timeout }, cancel }) {
      const wait = new Wait('source', until, timeout);
      const id = sourceId && needs.memory.sources.get(sourceId).id;
      const reads = until === 'idle' || until === 'read';
      if (reads) needs.watching.scanAll();
      await outwait(needs, wait, obstacleTo(needs, id, until), cancel);
      const trouble = reads && id && needs.reading.troubles.get(id);
      if (!trouble) return wait.reached();
      throw new DoryError('SOURCE_UNREADABLE', `The source cannot be read whole (${trouble.cause}).`, {
        remediation: [anyoneRuns('read', 'source', 'status')],
      });
    },
  },
};
