import type { Audience } from '../gate/audience.ts';
import { tally, whereItLies } from '../gate/details.ts';
import type { Gate } from '../gate/gate.ts';
import { containedByDefault, isContainedInside, oncePerFolder } from '../memory/containment.ts';
import type { Memory } from '../memory/memory.ts';
import type { Place } from '../memory/places.ts';
import { isWithin } from '../platform/paths.ts';
import type { SourcePlan } from './source-changes.ts';

/** For a summary: that a path which Dory would contain by itself is to be left open. */
export function overruledContainment({ source: { kind, path, contained } }: SourcePlan): string[] {
  const likeness = kind === 'folder' && !contained && containedByDefault(path);
  return likeness ? [`It looks like ${likeness}, and this OPENS it to assistants.`] : [];
}

/** For a summary: that a source which the person had erased will be read again. */
export function readAgain({ sources, forgotten }: Memory, { source: { kind, path, state } }: SourcePlan): string[] {
  const earlier = sources.find(kind, path);
  const wasErased = state === 'active' && earlier && forgotten.hasEnded(earlier);
  return wasErased
    ? ['All that came from it was erased, and this READS IT AGAIN. Statements that were forgotten one by one stay out.']
    : [];
}

/** What only the person is told about a change to a source: what Dory holds of it, and what would be opened. */
export function sourceDetails(gate: Gate, person: Audience, { source }: SourcePlan): string[] {
  const { atoms, boundaries, places, sources } = gate.memory;
  const isFolder = source.kind === 'folder';
  const atomsIn = (test: (place: Place) => boolean): number[] =>
    atoms.present(atoms.inPlaces([...places.all()].filter(test).map(({ n }) => n)));
  const isOwn = (place: Place): boolean => place.source === source.id;
  const held = atomsIn(isOwn);
  const staysContained = oncePerFolder(sources, ({ path }) => isContainedInside(source.path, path));
  // Opening a folder also opens the conversations that were held in it.
  const opened = atomsIn((place) => {
    if (source.contained || !place.contained) return false;
    if (!isFolder) return isOwn(place) && (place.path === '' || !boundaries.isContainedPath(place.path));
    if (!isWithin(place.path, source.path) || staysContained(place)) return false;
    return isOwn(place) || sources.get(place.source).kind === 'folder' || !sources.get(place.source).contained;
  });
  return [
    ...(source.id ? whereItLies(gate, person, source.path) : []),
    ...(opened.length > 0 ? [`That lifts the containment of up to ${tally(gate.memory, opened)}.`] : []),
    ...(held.length > opened.length ? [`Dory holds ${tally(gate.memory, held)} from it.`] : []),
  ];
}
