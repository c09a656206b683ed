import { isIn, type Location, projectOf, repositoryIn } from '../memory/folders.ts';
import type { Memory } from '../memory/memory.ts';
import type { Place } from '../memory/places.ts';
import { CONFIDENTIAL } from '../text/labels/bits.ts';
import type { Audience } from './audience.ts';

/** Which places' confidential atoms one caller may hear. */
export interface Confidence {
  /** Null for a place that is in no project, where the gate goes by the domain instead. */
  isShared(place: number): boolean | null;
}

export const NO_CONFIDENCE: Confidence = { isShared: () => false };

export function confidenceOf(memory: Memory, audience: Audience): Confidence {
  const { places, sources } = memory;
  const known = new Map<number, boolean | null>();
  let caller: Location | undefined;
  let confiding: Place[] | undefined;
  const judge = (n: number): boolean | null => {
    const place = places.get(n);
    if (!place || (place.unknown && !place.repository)) return false;
    const project = projectOf(place);
    if (!project) return null;
    caller ??= places.locate(audience);
    // A folder that holds repositories is not the project of each.
    if (!repositoryIn(place) && repositoryIn(caller)) return false;
    // A document's ties are the places that it was moved from, and a move opens nothing.
    if (sources.get(place.source).kind === 'folder')
      return [caller, ...place.ties].every((each) => isIn(each, project));
    // A reply's ties are the projects that its assistant looked into, and it may repeat their confidences.
    const seen = place.ties.filter((tie) => {
      confiding ??= confidentialDocuments(memory);
      return confiding.some((document) => isIn(document, { root: tie.path, folder: tie.folders[0] }));
    });
    return isIn(caller, project) && seen.every((tie) => isIn(tie, project));
  };
  return {
    isShared(place) {
      if (!known.has(place)) known.set(place, judge(place));
      return known.get(place) as boolean | null;
    },
  };
}

/** The places that have a confidential atom. */
export function confidentialPlaces({ atoms }: Memory): number[] {
  const { end, labels, place } = atoms.columns;
  const found = new Set<number>();
  for (let n = 1; n < end; n++) if ((labels[n] as number) & CONFIDENTIAL) found.add(place[n] as number);
  return [...found];
}

export function confidentialDocuments(memory: Memory): Place[] {
  return confidentialPlaces(memory)
    .flatMap((n) => memory.places.get(n) ?? [])
    .filter(({ source }) => memory.sources.get(source).kind === 'folder');
}
