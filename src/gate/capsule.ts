import type { AtomSet } from '../memory/atom-set.ts';
import { isIn, projectOf } from '../memory/folders.ts';
import type { Memory } from '../memory/memory.ts';
import type { Audience } from './audience.ts';

/** The budget of what is said unasked, and that of an answer to a question. */
export const DEFAULT_TOKENS = 700;
export const RECALL_TOKENS = 1300;
/** The frame and its warning, and then each line's handle, date and speaker. */
const FRAME_TOKENS = 35;
const LINE_TOKENS = 16;

/** Four bytes a token is near what current tokenizers take for English and for Chinese alike. */
export function tokensOf(text: string): number {
  return LINE_TOKENS + Math.ceil(Buffer.byteLength(text) / 4);
}

/** The best atoms that fit. A line is never cut short: one that is too long makes way for the next. */
export function withinBudget({ atoms }: Memory, ranked: readonly number[], maxTokens: number): number[] {
  let left = maxTokens - FRAME_TOKENS;
  return ranked.filter((n) => {
    const cost = left > LINE_TOKENS ? tokensOf(atoms.read(n).text) : Infinity;
    if (cost > left) return false;
    left -= cost;
    return true;
  });
}

/** Puts an assistant's corrections right after the line that they correct, so that it is not read without them. */
export function withCorrections({ derivations }: Memory, ranked: readonly number[], reach: AtomSet): number[] {
  if (derivations.evidence.size === 0) return [...ranked];
  return [...new Set(ranked.flatMap((n) => [n, ...derivations.correctedBy(n).filter((each) => reach.has(each))]))];
}

/** Whether a place belongs to the project that the audience works in. */
export function inCurrentProject({ places }: Memory, audience: Audience): (place: number) => boolean {
  const caller = places.locate(audience);
  const known = new Map<number, boolean>();
  return (n) => {
    if (!known.has(n)) {
      const place = places.get(n);
      const project = place && projectOf(place);
      known.set(n, Boolean(project && isIn(caller, project)));
    }
    return known.get(n) as boolean;
  };
}

/** Whether a place is one in which the person worked with a coding assistant. */
export function inTranscripts({ places }: Memory): (place: number) => boolean {
  return (n) => places.mediumOf(n) === 'transcripts';
}
