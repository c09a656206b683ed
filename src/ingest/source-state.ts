import type { Answer } from '../contract/verb-table.ts';
import type { Services } from '../daemon/services.ts';
import type { Source } from '../memory/sources.ts';

export type ReadingState = Answer<'source status'>['sources'][number]['reading'];

const NAMED_TROUBLES: readonly ReadingState[] = ['missing', 'forbidden', 'blocked', 'unauthorized', 'unreachable'];

/** Where a source's reading stands. `progress` is notified whenever that may have changed. */
export function readingState({ reading }: Pick<Services, 'reading'>, { id, state, watched }: Source): ReadingState {
  if (state !== 'active') return state === 'removed' ? 'done' : 'paused';
  if (reading.isReading(id)) return 'reading';
  const trouble = reading.troubles.get(id);
  if (trouble) return NAMED_TROUBLES.find((cause) => cause === trouble.cause) ?? 'failed';
  return watched ? 'watching' : 'done';
}
