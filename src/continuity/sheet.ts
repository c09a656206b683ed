import type { Part, StandingState } from '../contract/answers/continuity.ts';
import type { Line } from '../contract/answers/fields.ts';
import type { Capsule } from '../contract/capsule-text.ts';
import type { Audience } from '../gate/audience.ts';
import { withCorrections } from '../gate/capsule.ts';
import type { Gate } from '../gate/gate.ts';
import { type Delivery, say } from '../gate/say.ts';
import type { AtomSet } from '../memory/atom-set.ts';
import type { Memory } from '../memory/memory.ts';
import { iso } from '../platform/clock.ts';
import type { Board, Move, Stopped, Task, TaskOutcome } from './board.ts';
import type { Subject } from './candidates.ts';
import { standingOf } from './candidates.ts';
import { sayingTheSame } from './repeats.ts';

/** Atoms that are said together or not at all. */
export interface SheetEntry {
  part: Part;
  atoms: number[];
  /** For a hold, the words that say why. For an active task, the person's latest request within it. Otherwise the outcome. */
  detail?: number[];
  /** The move that stopped a task. */
  stopped?: Pick<Move, 'assistant' | 'at'> & { outcome?: TaskOutcome };
}

/** What stands for one audience, in order of precedence, before any of it is said. */
export interface Sheet {
  entries: SheetEntry[];
  /** This counts every hold in the reach, which may be more than the entries have room for. */
  holds: number;
}

export type PartLimits = Partial<Record<Part, number>>;

/** A sheet quotes at most this many passages of a long request. The rest can still be recalled. */
const MOST_PASSAGES = 3;

export function atomsOf({ atoms, detail = [] }: SheetEntry): number[] {
  return [...atoms, ...detail];
}

/** The passages that were typed along with a move's and are in reach: its own, and the first few. A paste ends them. */
function wordsOf({ atoms }: Memory, { atom }: Move, reach: AtomSet): number[] {
  const { message, role, next, previous } = atoms.columns;
  const words: number[] = [];
  const isAlong = (n = 0): boolean => message[n] === message[atom] && (role[n] === role[atom] || !reach.has(n));
  let first = atom;
  while (isAlong(previous[first])) first = previous[first] as number;
  for (let n = first; isAlong(n); n = next[n] ?? 0) {
    if (reach.has(n) && words.push(n) === MOST_PASSAGES) break;
  }
  return words.includes(atom) ? words : [...words.slice(0, MOST_PASSAGES - 1), atom];
}

/** The person's holds come first, so that no number of an assistant's can crowd them out. */
export function taskEntries(memory: Memory, board: Board, reach: AtomSet, limits: PartLimits): SheetEntry[] {
  const entry = (part: Part, { begun }: Task, detail: Stopped['by'] | undefined): SheetEntry => ({
    part,
    atoms: withCorrections(memory, wordsOf(memory, begun, reach).slice(0, part === 'active' ? undefined : 1), reach),
    detail: detail && detail.message !== begun.message ? [detail.atom] : [],
  });
  const stopped = (part: Part, { task, by, outcome }: Stopped & { outcome?: TaskOutcome }): SheetEntry => ({
    ...entry(part, task, outcome === 'set_aside' ? undefined : by),
    stopped: { assistant: by.assistant, at: by.at, outcome },
  });
  const holds = board.holds
    .toReversed()
    .sort((first, second) => Number(!second.by.assistant) - Number(!first.by.assistant));
  const underWay = (part: Part, task: Task | undefined): SheetEntry[] =>
    task && limits[part] ? [entry(part, task, task.step)] : [];
  return [
    ...holds.slice(0, limits.hold ?? 0).map((hold) => stopped('hold', hold)),
    ...underWay('active', board.active),
    ...underWay('interrupted', board.interrupted),
    ...board.archive
      .toReversed()
      .slice(0, limits.archive ?? 0)
      .map((each) => stopped('archive', each)),
  ];
}

/** The best of each subject, without what is superseded, and without a statement that `before` or another has made. */
export function statementEntries(
  memory: Memory,
  candidates: Partial<Record<Subject | 'pinned', number[]>>,
  reach: AtomSet,
  limits: PartLimits,
  before: SheetEntry[],
): SheetEntry[] {
  const statement = (n: number): string => memory.atoms.read(n).statement;
  const made = new Set(before.flatMap(atomsOf).map(statement));
  const entries: SheetEntry[] = [];
  const same = sayingTheSame(memory);
  // What the person has confirmed is said however much it resembles another line.
  const repeats = (n: number): boolean =>
    standingOf(memory, n) === 'sure' && entries.some(({ atoms }) => same(n, atoms[0] as number));
  for (const part of ['decision', 'lesson', 'pinned', 'person', 'preference', 'project', 'general', 'note'] as const) {
    let room = limits[part] ?? 0;
    for (const n of candidates[part] ?? []) {
      if (room === 0) break;
      if (!reach.has(n) || made.has(statement(n)) || memory.supersession.successor(n, reach) !== undefined) continue;
      if (repeats(n)) continue;
      const atoms = withCorrections(memory, [n], reach);
      for (const each of atoms) made.add(statement(each));
      entries.push({ part, atoms });
      room--;
    }
  }
  return entries;
}

/** The entries that fit, taken in this order. One that is too long makes way for the next. */
export function fitting(entries: SheetEntry[], room: number, cost: (n: number) => number): SheetEntry[] {
  let left = room;
  return entries.filter((entry) => {
    const needed = atomsOf(entry).reduce((sum, n) => sum + cost(n), 0);
    if (needed > left) return false;
    left -= needed;
    return true;
  });
}

/** A sheet by the ids of the lines that were said. */
export function stateOf({ entries, holds }: Sheet, rows: Map<number, Line>): StandingState {
  const ids = (some: number[] = []): string[] => some.flatMap((n) => rows.get(n)?.atom_id ?? []);
  return {
    holds,
    entries: entries.map(({ part, atoms, detail, stopped }) => ({
      part,
      atom_ids: ids(atoms),
      detail_ids: ids(detail),
      ...(stopped && { by: stopped.assistant, at: stopped.at ? iso(stopped.at) : null, outcome: stopped.outcome }),
    })),
  };
}

/** Says a sheet, and after it any atoms of the delivery's own. */
export function saySheet(
  gate: Gate,
  audience: Audience,
  sheet: Sheet,
  delivery: Omit<Delivery, 'atoms'> & { atoms?: readonly number[] },
): Required<Capsule> {
  const atoms = [...new Set([...sheet.entries.flatMap(atomsOf), ...(delivery.atoms ?? [])])];
  const { ref, rows } = say(gate, audience, { ...delivery, atoms, handles: true });
  return { disclosure_ref: ref, lines: [...rows.values()], state: stateOf(sheet, rows) };
}
