// Where the last conversations of a project stopped.
import { isAbsolute } from 'node:path';
import { KINDS, REVIEWS } from '../contract/labels.ts';
import type { Audience } from '../gate/audience.ts';
import { DAY } from '../platform/clock.ts';
import { branchAt, isTrunk } from '../platform/repository.ts';
import { FINISHED } from '../text/kinds/bearing.ts';
import { leadsOn, namesWork, TELLING_TERMS } from '../text/substance.ts';
import { standingOf, whereaboutsFor } from './candidates.ts';
import type { SheetEntry } from './sheet.ts';
import type { Timeline } from './timeline.ts';

/** So many of the latest conversations are looked through for one on the current branch. */
const SEARCHED = 30;
/** A conversation that ended this long before the latest is no longer part of the work in hand. */
const RECENT = 3 * DAY;
/** A reply's opening that is shorter than this, in characters, only introduces what follows. */
const PREAMBLE = 150;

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

/** A statement that stands has a heading of its own, and one that was dismissed or superseded is not said unasked. */
function isRequest(timeline: Timeline, n: number): boolean {
  const { memory, survey, columns } = timeline;
  if (!timeline.isTyped(n) || REVIEWS[columns.review[n] ?? 0] !== 'open' || standingOf(memory, n)) return false;
  return namesWork(timeline.text(n)) && memory.supersession.successor(n, survey.reach) === undefined;
}

/** The opening of the reply with which an exchange was handed back to the person. One that was cut short has none. */
function reportIn(timeline: Timeline, exchange: readonly number[]): number[] {
  const { message, length } = timeline.columns;
  const last = exchange.at(-1) as number;
  const passages = exchange.filter((n) => message[n] === message[last] && timeline.isReply(n));
  const terms = passages.reduce((all, n) => all + (length[n] as number), 0);
  if (terms < TELLING_TERMS || (passages.length === 1 && leadsOn(timeline.text(last)))) return [];
  return passages.slice(0, timeline.text(passages[0] as number).length < PREAMBLE ? 2 : 1);
}

/**
 * A request is only told with what came of that very request, and only if it says what it is about: "yes, do it" is
 * left to its reply, and an exchange that has neither is passed over.
 */
function pointOf(timeline: Timeline, turns: readonly number[]): SheetEntry | undefined {
  const { bearing, kind } = timeline.columns;
  const requestIn = (atoms: readonly number[]): number | undefined => atoms.find((n) => isRequest(timeline, n));
  // A mere statement that nothing came of is no place where work stopped.
  const asksForWork = (n: number | undefined): boolean => n !== undefined && KINDS[kind[n] ?? 0] !== 'fact';
  const exchanges = timeline.exchangesIn(turns);
  const last = exchanges.findLast(
    (exchange) => asksForWork(requestIn(exchange)) || reportIn(timeline, exchange).length > 0,
  );
  if (!last) return undefined;
  const subject = timeline.done(turns, 'title').at(-1)?.atom ?? requestIn(exchanges[0] ?? []);
  const branch = timeline.done(turns, 'branch').at(-1)?.atom;
  const report = reportIn(timeline, last);
  const since = turns.slice(turns.indexOf(last[0] as number));
  // An edit outside the project, such as to the client's own plan file, has an absolute path.
  const deed =
    since.findLast((n) => timeline.isAction(n) && (bearing[n] as number) & FINISHED) ??
    (report.length === 0 ? timeline.done(since, 'edit').findLast(({ rest }) => !isAbsolute(rest))?.atom : undefined);
  return {
    part: 'stopped',
    atoms: [...new Set([branch, subject, requestIn(last)])].filter((n) => n !== undefined),
    detail: turns.filter((n) => n === deed || report.includes(n)),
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
