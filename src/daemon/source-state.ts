import type { Answer } from '../contract/verb-table.ts';
import type { Source } from '../memory/sources.ts';
import type { Services } from './services.ts';

export type ReadingState = Answer<'source status'>['sources'][number]['reading'];

/** Where a source's reading stands. `progress` is notified whenever that may have changed. */
export function readingState({ reading }: Pick<Services, 'reading'>, { id, state, watched }: Source): ReadingState {
  if (state !== 'active') return state === 'removed' ? 'done' : 'paused';
  if (reading.isReading(id)) return 'reading';
  return (reading.troubles.get(id)?.cause as ReadingState | undefined) ?? (watched ? 'watching' : 'done');
}
