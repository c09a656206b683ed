// Which conversations a listing holds. Only atoms in reach are asked, so a withheld edit or date matches nothing.
import { existsSync } from 'node:fs';
import { basename, dirname, isAbsolute, relative, resolve } from 'node:path';
import { anyoneRuns, DoryError } from '../contract/errors.ts';
import type { Input } from '../contract/verb-table.ts';
import type { Audience } from '../gate/audience.ts';
import type { Gate } from '../gate/gate.ts';
import { type Anchored, isIn, isSameRepository, type Location, projectOf, repositoryIn } from '../memory/folders.ts';
import type { Place } from '../memory/places.ts';
import { isWithin } from '../platform/paths.ts';
import { canBeProject, realPath, repositoryOf } from '../platform/repository.ts';
import type { Timeline } from './timeline.ts';

/** Gives an atom by which a conversation matches, or nothing. */
export type Filter = (turns: readonly number[]) => number | undefined;

interface Asking {
  gate: Gate;
  audience: Audience;
  timeline: Timeline;
}

function remembered<Key>(test: (key: Key) => boolean): (key: Key) => boolean {
  const known = new Map<Key, boolean>();
  return (key) => known.get(key) ?? (known.set(key, test(key)).get(key) as boolean);
}

/** A path as the caller means it. For a sandbox the host's disk is not asked. */
function locate({ gate, audience }: Asking, given: string): Location {
  const path = resolve(audience.path || '/', given);
  const { folders, project } = audience;
  if (folders) {
    const around = folders.filter(({ root }) => isWithin(path, root));
    return { path, project: around.length > 0 ? project : null, folders: around };
  }
  const real = realPath(path);
  return gate.memory.places.locate({ path: real, project: repositoryOf(real) });
}

/** The places of the project at a location. A folder outside any repository also has those below it. */
function placesAt(location: Location): (place: Place) => boolean {
  return (place) => {
    const project = projectOf(place);
    if (project && isIn(location, project)) return true;
    return !repositoryIn(location) && place.path !== '' && isWithin(place.path, location.path);
  };
}

/** A name is looked up among the conversations in reach, so that a withheld project is like one that never was. */
function placesNamed(asking: Asking, given: string): (place: Place) => boolean {
  const { gate, audience, timeline } = asking;
  const places = [...new Set(timeline.survey.lastAtoms().map((n) => timeline.placeOf(n)))];
  const named: Anchored[] = /^prj_\w+$/.test(given)
    ? [gate.findProject(audience, given)]
    : places
        .flatMap((place) => projectOf(place) ?? [])
        .filter(({ root }) => basename(root).toLowerCase() === given.toLowerCase());
  if (named.length > 0) return (place) => named.some((project) => isIn(place, project));
  const location = locate(asking, given);
  if (places.some(placesAt(location)) || (!audience.folders && existsSync(location.path))) return placesAt(location);
  throw new DoryError('NOT_FOUND', 'No project has that id, name or folder.', {
    remediation: [anyoneRuns('read', 'project', 'list')],
  });
}

function edited(asking: Asking, file: string): Filter {
  const { timeline } = asking;
  const name = basename(file);
  // The postings hold the plain words of a path whatever stands around them.
  const words = name.split(/[-_. ]/).filter((word) => /^[A-Z]?[a-z]+$/.test(word));
  const isWanted = file.includes('/') ? isFileAt(asking, file) : (path: string) => basename(path) === name;
  return (turns) =>
    timeline.done(turns, 'edit', words.join(' ')).find(({ atom, rest }) => {
      const place = timeline.placeOf(atom);
      return isWanted(resolve(place.path || '/', rest), place);
    })?.atom;
}

/** Whether an edited path is this file, here or in another clone or worktree of its repository. */
function isFileAt(asking: Asking, file: string): (path: string, place: Place) => boolean {
  // The file may be gone, and its folder still be behind a link.
  const folder = locate(asking, dirname(file));
  const wanted = resolve(folder.path, basename(file));
  const root = folder.folders.find(({ repository }) => repository)?.root;
  const inside = root && `/${relative(root, wanted)}`;
  const isClone = remembered((other: string) => {
    const location = locate(asking, other);
    return repositoryIn(location)?.root === other && isSameRepository(location, folder);
  });
  return (path, place) => {
    if (path === wanted) return true;
    if (!inside || !path.endsWith(inside)) return false;
    const other = path.slice(0, -inside.length);
    return repositoryIn(place)?.root === other ? isSameRepository(place, folder) : isClone(other);
  };
}

/** An atom for each filter, or null as soon as one finds none. */
export function matchesOf(filters: readonly Filter[], turns: readonly number[]): number[] | null {
  const matches: number[] = [];
  for (const filter of filters) {
    const match = filter(turns);
    if (match === undefined) return null;
    matches.push(match);
  }
  return matches;
}

/** The cheapest comes first. `scope` says which projects they leave. */
export function filtersFor(
  asking: Asking,
  { project, all, since, until, file }: Input<'conversation list'>,
): { filters: Filter[]; scope: 'here' | 'project' | 'all' } {
  const { gate, audience, timeline } = asking;
  if (project && all) throw new DoryError('CLI_USAGE', 'Give --project or --all, not both.');
  if (file?.includes('/') && !isAbsolute(file) && audience.path === '')
    throw new DoryError('CLI_USAGE', 'Without a working folder, --file takes an absolute path or a bare name.');
  const isAnywhere = all || file?.includes('/') || audience.path === '' || !canBeProject(audience.path);
  const scope = project ? 'project' : isAnywhere ? 'all' : 'here';
  const filters: Filter[] = [];
  if (scope !== 'all') {
    const holds = remembered(project ? placesNamed(asking, project) : placesAt(gate.memory.places.locate(audience)));
    filters.push((turns) => turns.find((n) => holds(timeline.placeOf(n))));
  }
  if (since || until) {
    const [from, to] = [since ? Date.parse(since) : -Infinity, until ? Date.parse(until) : Infinity];
    const { saidAt } = timeline.columns;
    filters.push((turns) => turns.find((n) => (saidAt[n] as number) >= from && (saidAt[n] as number) <= to));
  }
  if (file) filters.push(edited(asking, file));
  return { filters, scope };
}
