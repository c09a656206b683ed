import type { Answer } from '../contract/verb-table.ts';
import type { Memory } from '../memory/memory.ts';
import type { Changes } from '../platform/changes.ts';
import type { Log } from '../platform/log.ts';
import type { Backfill } from './backfill.ts';
import type { Labelling } from './labelling.ts';
import type { Reading } from './reading/reading.ts';

interface Jobs {
  memory: Memory;
  reading: Reading;
  labelling: Labelling;
}

export function memoryState({ reading, labelling }: Omit<Jobs, 'memory'>): Answer<'status'>['memory'] {
  if (!reading.idle) return 'reading';
  if (labelling.idle) return 'idle';
  return labelling.blocked ? 'waiting_for_model' : 'labelling';
}

/** Gives a test of what one source still waits for, which is cheap enough to ask after every slice of work. */
export function workLeftIn({ memory, reading, labelling }: Jobs, source: string): () => string | null {
  const { labelQueue } = memory;
  // The atom that was found last is tried first, since finding another can mean passing a long backlog.
  let witness: number | undefined;
  return () => {
    if (reading.isReading(source)) return 'reading';
    if (witness === undefined || !labelQueue.has(witness)) witness = labelQueue.anyOf(source);
    if (witness === undefined) return null;
    return labelling.blocked ? 'waiting_for_model' : 'labelling';
  };
}

/** Logs each time that memory comes to rest with something changed. */
export async function noteIdleness(
  jobs: Jobs & { backfill: Backfill; progress: Changes; log: Log },
  cancel: AbortSignal,
): Promise<void> {
  const { columns } = jobs.memory.atoms;
  let seen = columns.version;
  const settled = (): boolean => columns.version !== seen && memoryState(jobs) === 'idle';
  while ((await jobs.progress.until(settled, { cancel })) && !cancel.aborted) {
    seen = columns.version;
    jobs.backfill.noteFinished();
    jobs.log.note('memory idle');
  }
}
