import { basename } from 'node:path';
import { quoted } from '../contract/capsule-text.ts';
import type { Audience } from '../gate/audience.ts';
import { tokensOf } from '../gate/capsule.ts';
import type { Gate } from '../gate/gate.ts';
import type { Searching } from '../gate/searching.ts';
import type { Memory } from '../memory/memory.ts';
import type { RecallIndex } from '../recall/recall-index.ts';
import type { Board } from './board.ts';
import { candidatesFor, standingOf } from './candidates.ts';
import { Pins } from './pins.ts';
import { fitting, type PartLimits, type Sheet, type SheetEntry, statementEntries, taskEntries } from './sheet.ts';
import { stoppingPoints } from './stopping-points.ts';
import { Tasks } from './tasks.ts';
import { Timeline } from './timeline.ts';

const CAPSULE: PartLimits = {
  ...{ hold: 6, active: 1, interrupted: 1, stopped: 2, decision: 12, lesson: 8, pinned: 10 },
  ...{ person: 4, preference: 20, project: 8, general: 4, note: 4 },
};
/** For what the person has confirmed, for what they only stated, for assistants' notes, and so on. */
const TOKENS = { confirmed: 1000, sure: 350, noted: 250, stopped: 600, pinned: 400 };
/** Clients cut a hook's context near 10,000 characters. With the frame, the headings and the reply's JSON this stays under 9,000. */
export const MOST_BYTES = 8000;
/** Holds take no more than this, which leaves room for the active task. */
const HOLD_BYTES = 4800;
const LINE_BYTES = 130;

/** A line's size as it is escaped in a hook's reply, with its handle, date and heading. */
export function bytesOf({ atoms }: Memory, n: number): number {
  const { text, speaker, project } = atoms.read(n);
  const written = quoted([text, speaker?.slice(0, 60), project && basename(project)].join(' '));
  return LINE_BYTES + Buffer.byteLength(JSON.stringify(written));
}

/** The first of each part, then the second of each, so that a long list of one starves none of the others. */
export function inTurn(entries: SheetEntry[]): SheetEntry[] {
  const turn = (entry: SheetEntry): number => entries.filter(({ part }) => part === entry.part).indexOf(entry);
  return entries.toSorted((first, second) => turn(first) - turn(second));
}

/** What an assistant is told before it asks: where the work stands, and who it is working for. */
export class Standing {
  readonly tasks: Tasks;
  readonly pins: Pins;

  readonly #gate: Gate;
  readonly #index: RecallIndex;

  constructor(searching: Searching) {
    this.#gate = searching.gate;
    this.#index = searching.index;
    this.tasks = new Tasks(searching.gate.store, searching.gate.memory, searching.clock);
    this.pins = new Pins(searching);
  }

  /** The tasks of the audience's project. Use it before the next `await`. */
  board(audience: Audience): Board {
    return this.tasks.board(audience, this.#gate.atomsFor(audience));
  }

  /** `pinned` are the answers to the audience's pinned questions. */
  sheet(audience: Audience, limits: PartLimits, pinned: number[] = []): Sheet {
    const { memory } = this.#gate;
    const reach = this.#gate.atomsFor(audience);
    const board = this.tasks.board(audience, reach);
    const tasks = taskEntries(memory, board, reach, limits);
    const candidates = { ...candidatesFor(memory, audience, reach), pinned };
    const open = tasks.filter(({ part }) => part !== 'archive');
    const stopped = limits.stopped
      ? stoppingPoints(new Timeline(memory, this.#index, reach), audience, limits.stopped)
      : [];
    return {
      holds: board.holds.length,
      entries: [...tasks, ...stopped, ...statementEntries(memory, candidates, reach, limits, open)],
    };
  }

  /** The standing capsule. When room runs out, what comes later in the order of precedence gives way. */
  capsule(audience: Audience, pinned: number[]): Sheet {
    const { memory } = this.#gate;
    const { entries, holds } = this.sheet(audience, CAPSULE, pinned);
    const of = (...parts: string[]): SheetEntry[] => inTurn(entries.filter(({ part }) => parts.includes(part)));
    const tokens = (n: number): number => tokensOf(memory.atoms.read(n).text);
    const bytes = (n: number): number => bytesOf(memory, n);
    const statements = of('preference', 'decision', 'lesson', 'person', 'project', 'general', 'note');
    const that = (standing: 'confirmed' | 'sure' | 'noted'): SheetEntry[] => {
      const some = statements.filter(({ atoms }) => (standingOf(memory, atoms[0] as number) ?? 'noted') === standing);
      return fitting(some, TOKENS[standing], tokens);
    };
    const wanted = [
      ...fitting(of('hold'), HOLD_BYTES, bytes),
      ...of('active', 'interrupted'),
      ...that('confirmed'),
      ...fitting(of('pinned'), TOKENS.pinned, tokens),
      ...that('sure'),
      ...fitting(of('stopped'), TOKENS.stopped, tokens),
      ...that('noted'),
    ];
    const kept = fitting(wanted, MOST_BYTES, bytes);
    return { holds, entries: entries.filter((entry) => kept.includes(entry)) };
  }
}
