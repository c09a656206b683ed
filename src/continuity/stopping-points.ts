// Where the last conversations of a project stopped.
import type { Audience } from '../gate/audience.ts';
import { DAY } from '../platform/clock.ts';
import { branchAt, isTrunk } from '../platform/repository.ts';
import { saysSomething } from '../text/substance.ts';
import { whereaboutsFor } from './candidates.ts';
import type { SheetEntry } from './sheet.ts';
import type { Timeline } from './timeline.ts';

/** So many of the latest conversations are looked through for one on the current branch. */
const SEARCHED = 30;
/** A conversation that ended this long before the latest is no longer part of the work in hand. */
const RECENT = 3 * DAY;
/** A request of fewer terms does not say what its conversation was about. */
const TELLING_TERMS = 5;

/** The branch that the audience has checked out, unless it is one that all work shares. A sandbox's disk is not asked. */
export function workingBranch({ path, folders }: Audience): string | undefined {
  const branch = path === '' || folders ? undefined : branchAt(path);
  return branch && !isTrunk(branch) ? branch : undefined;
}

/** The last atom of each of the project's conversations with a coding assistant but the audience's own, the latest first. */
export function earlierConversations(timeline: Timeline, audience: Audience): number[] {
  const { memory, survey, columns } = timeline;
  const whereabouts = whereaboutsFor(memory, audience);
  const own = memory.atoms.conversationsNamed(audience.conversation ?? '');
  const isEarlier = (n: number): boolean => {
    const place = columns.place[n] as number;
    const isWork = memory.places.mediumOf(place) === 'transcripts' && whereabouts(place) === 'here';
    return isWork && !own.includes(columns.conversation[n] as number);
  };
  return survey.lastAtoms().filter(isEarlier).sort(timeline.latestFirst);
}

function pointOf(timeline: Timeline, turns: readonly number[]): SheetEntry | undefined {
  const { message, length } = timeline.columns;
  const last = turns.findLast((n) => timeline.isTyped(n) && saysSomething(timeline.text(n)));
  if (last === undefined) return undefined;
  const request = timeline.requestIn(turns.filter((n) => message[n] === message[last])) as number;
  const isTelling = (n = 0): boolean => (length[n] as number) >= TELLING_TERMS;
  const opening = timeline.requestIn(turns);
  const subject =
    timeline.done(turns, 'title').at(-1)?.atom ?? (!isTelling(request) && isTelling(opening) ? opening : undefined);
  const branch = timeline.done(turns, 'branch').at(-1)?.atom;
  const outcome = timeline.outcomeIn(turns.slice(turns.indexOf(request)));
  return {
    part: 'stopped',
    atoms: [...new Set([branch, subject, request])].filter((n) => n !== undefined),
    detail: outcome ? [outcome] : [],
  };
}

/** The latest conversation on the working branch comes first, and then the latest others. */
export function stoppingPoints(timeline: Timeline, audience: Audience, most: number): SheetEntry[] {
  const ends = earlierConversations(timeline, audience).slice(0, SEARCHED);
  const branch = workingBranch(audience);
  const isOnBranch = (end: number): boolean =>
    timeline.done(timeline.turnsAround(end), 'branch').at(-1)?.rest === branch;
  const onBranch = branch ? ends.find(isOnBranch) : undefined;
  const points: SheetEntry[] = [];
  let latest = Number.NaN;
  for (const end of new Set(onBranch ? [onBranch, ...ends] : ends)) {
    const at = timeline.columns.recency(end);
    if (points.length === most || latest - at > RECENT) break;
    const point = pointOf(timeline, timeline.turnsAround(end));
    if (point && points.push(point) === 1) latest = at;
  }
  return points;
}
