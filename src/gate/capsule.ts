import { KINDS, type Kind, ROLES } from '../contract/labels.ts';
import type { AtomSet } from '../memory/atom-set.ts';
import type { Memory } from '../memory/memory.ts';
import { isInProject } from '../memory/places.ts';
import type { Audience } from './audience.ts';

export const DEFAULT_TOKENS = 700;
export const STANDING_TOKENS = 400;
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
  return (n) => {
    const place = places.get(n);
    return place?.project != null && isInProject(audience, place.project);
  };
}

/** The person's latest decisions and lessons in the current project, in turn with their latest preferences. */
export function standingAtoms(memory: Memory, audience: Audience, reach: AtomSet): number[] {
  const { end, role, kind, place, saidAt } = memory.atoms.columns;
  const here = inCurrentProject(memory, audience);
  const preferences: number[] = [];
  const decisions: number[] = [];
  for (let n = 1; n < end; n++) {
    if (ROLES[role[n] ?? 0] !== 'person' || !reach.has(n)) continue;
    const sort = KINDS[kind[n] ?? 0] as Kind;
    const at = place[n] ?? 0;
    if (sort === 'preference') preferences.push(n);
    else if ((sort === 'decision' || sort === 'lesson') && (here(at) || !memory.places.get(at)?.project))
      decisions.push(n);
  }
  const latest = (atoms: number[]): number[] =>
    atoms.sort((first, second) => (saidAt[second] || 0) - (saidAt[first] || 0) || second - first).slice(0, 12);
  const lists = [latest(decisions), latest(preferences)];
  const inTurn = Array.from({ length: 12 }, (_, at) => lists.flatMap((list) => list[at] ?? [])).flat();
  const statements = inTurn.map((n) => memory.atoms.read(n).statement);
  const distinct = inTurn.filter((_, at) => statements.indexOf(statements[at] as string) === at);
  return withinBudget(memory, withCorrections(memory, distinct, reach), STANDING_TOKENS);
}
