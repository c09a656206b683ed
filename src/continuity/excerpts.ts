// Chooses the lines of a conversation that fit a budget: those around one line, or an outline of the whole.
import { tokensOf } from '../gate/capsule.ts';
import type { Done, Timeline } from './timeline.ts';

/** Without counts, a little before the line and more after it, since a fix follows its problem. */
const USUAL = { before: 2, after: 12, tokens: 1200 };
const TOKENS_WITH_COUNTS = 4000;
export const OUTLINE_TOKENS = 2000;
/** The frame, and Dory's own lines in it. */
const FRAME_TOKENS = 200;
const MOST_FILES = 30;

class Selection {
  readonly atoms = new Set<number>();
  left: number;
  readonly #timeline: Timeline;

  constructor(timeline: Timeline, tokens: number) {
    this.#timeline = timeline;
    this.left = tokens - FRAME_TOKENS;
  }

  /** Takes all of these, or none if that would leave less than `spare`. */
  take(atoms: readonly number[], spare = 0): boolean {
    const added = atoms.filter((n) => !this.atoms.has(n));
    const cost = added.reduce((sum, n) => sum + tokensOf(this.#timeline.text(n)), 0);
    if (cost > 0 && cost > this.left - spare) return false;
    this.left -= cost;
    for (const n of added) this.atoms.add(n);
    return true;
  }
}

export interface Counts {
  before?: number;
  after?: number;
}

export interface Excerpt {
  /** In the order in which they were said. */
  atoms: number[];
  /** The lines from which to read further, where there is more to read. */
  earlier?: number;
  later?: number;
  /** How the line's request ended, where that lies beyond `later`. */
  outcome?: number;
}

/** The lines on one side of a line that are worth reading, the nearest first. */
class Side {
  edge: number;
  next: number;
  readonly #step: (n: number) => number;

  constructor(from: number, step: (n: number) => number) {
    this.#step = step;
    this.edge = from;
    this.next = step(from);
  }

  extend(selection: Selection, wanted: (n: number, taken: number) => boolean, spare = 0): void {
    for (let taken = 0; this.next !== 0 && wanted(this.next, taken) && selection.take([this.next], spare); taken++)
      [this.edge, this.next] = [this.next, this.#step(this.next)];
  }
}

/** With a count, just that many lines. Without, the line's own message, its surroundings and how its request ended. */
export function readAround(timeline: Timeline, n: number, counts: Counts, maxTokens?: number): Excerpt {
  const { survey, columns } = timeline;
  const isUsual = counts.before === undefined && counts.after === undefined;
  const { before = 0, after = 0 } = isUsual ? USUAL : counts;
  const selection = new Selection(timeline, maxTokens ?? (isUsual ? USUAL.tokens : TOKENS_WITH_COUNTS));
  selection.take([n], -Infinity);
  const isOwn = (atom: number): boolean => columns.message[atom] === columns.message[n];
  const [back, on] = (['before', 'after'] as const).map(
    (way) =>
      new Side(n, (from) => {
        let next = survey[way](from);
        while (next !== 0 && !isOwn(next) && timeline.isRoutine(next)) next = survey[way](next);
        return next;
      }),
  ) as [Side, Side];

  const turns = timeline.turnsAround(n);
  const exchange = (isUsual && timeline.exchangesIn(turns).find((atoms) => atoms.includes(n))) || [];
  const outcome = timeline.outcomeIn(exchange.slice(exchange.indexOf(n) + 1).filter((atom) => !isOwn(atom)));
  if (outcome) selection.take([outcome]);
  if (isUsual) {
    on.extend(selection, isOwn);
    back.extend(selection, isOwn, selection.left / 2);
  }
  back.extend(selection, (_, taken) => taken < before, after > 0 && on.next !== 0 ? selection.left * 0.6 : 0);
  on.extend(selection, (_, taken) => taken < after);

  const atoms = turns.filter((atom) => selection.atoms.has(atom));
  const isApart = outcome !== undefined && atoms.indexOf(outcome) > atoms.indexOf(on.edge);
  const isLast = isApart && on.next === outcome;
  if (isLast) on.extend(selection, (_, taken) => taken === 0);
  return {
    atoms,
    earlier: back.next === 0 ? undefined : back.edge,
    later: on.next === 0 ? undefined : on.edge,
    outcome: isApart && !isLast ? outcome : undefined,
  };
}

export interface Outline {
  atoms: number[];
  /** The first edit of each file. */
  files: Done[];
  /** False if the budget left out some request, outcome, commit or file. */
  whole: boolean;
}

/** The first and last requests come first, then commits, then the requests that led to the most work. */
export function outlineOf(timeline: Timeline, turns: readonly number[], maxTokens: number): Outline {
  const selection = new Selection(timeline, maxTokens);
  const edited = new Map<string, Done>();
  for (const edit of timeline.done(turns, 'edit')) if (!edited.has(edit.rest)) edited.set(edit.rest, edit);
  const files: Done[] = [];
  const spare = selection.left * 0.75;
  for (const edit of [...edited.values()].slice(0, MOST_FILES)) {
    const cost = Math.ceil(Buffer.byteLength(edit.rest) / 4) + 1;
    if (cost > selection.left - spare) break;
    selection.left -= cost;
    files.push(edit);
  }

  const exchanges = timeline.exchangesIn(turns);
  const linesOf = (atoms: readonly number[]): number[] =>
    [timeline.requestIn(atoms), timeline.outcomeIn(atoms)].flatMap((n) => n ?? []);
  const made = [...timeline.done(turns, 'commit'), ...timeline.done(turns, 'pull request')].map(({ atom }) => atom);
  const ends = [...linesOf(turns), ...linesOf(exchanges.at(-1) ?? [])];
  for (const n of ends) selection.take([n]);
  const forRequests = selection.left / 2;
  for (const n of made.toReversed()) selection.take([n], forRequests);
  const largestFirst = exchanges.toSorted((first, second) => second.length - first.length).map(linesOf);
  for (const lines of largestFirst) selection.take(lines);
  const wanted = [...ends, ...made, ...largestFirst.flat()];
  // A conversation of other people's words, such as a thread of mail, has no requests.
  if (wanted.length === 0) wanted.push(...turns.filter((n) => !timeline.isRoutine(n)));
  const fitted = wanted.filter((n) => selection.take([n]));
  return {
    atoms: turns.filter((n) => selection.atoms.has(n)),
    files,
    whole: fitted.length === wanted.length && files.length === edited.size,
  };
}
