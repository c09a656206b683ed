// Where the last conversations of a project stopped.
import type { Audience } from '../gate/audience.ts';
import { DAY } from '../platform/clock.ts';
import { branchAt, isTrunk } from '../platform/repository.ts';
import { whereaboutsFor } from './candidates.ts';
import { Recap } from './recap.ts';
import type { SheetEntry } from './sheet.ts';
import type { Timeline } from './timeline.ts';

/** So many of the latest conversations are looked through for one on the current branch. */
const SEARCHED = 30;
/** A conversation that ended this long before the latest is no longer part of the work in hand. */
const RECENT = 3 * DAY;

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
    const point = new Recap(timeline, timeline.turnsAround(end)).entry();
    if (point && points.push(point) === 1) latest = at;
  }
  return points;
}
