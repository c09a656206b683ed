// When a task that was only inferred from a prompt is over, though nobody has said so.

import { FORMS, ROLES } from '../contract/labels.ts';
import type { AtomSet } from '../memory/atom-set.ts';
import type { Atoms } from '../memory/atoms.ts';
import { DAY } from '../platform/clock.ts';
import { isTrunk } from '../platform/repository.ts';
import { actIn } from '../text/actions.ts';
import { FINISHED, UNFINISHED } from '../text/kinds/bearing.ts';
import { FEWEST_TERMS } from '../text/substance.ts';
import { taskTerms } from '../text/task-wording.ts';
import type { Ending, Task } from './board.ts';

const [PERSON, ASSISTANT] = [ROLES.indexOf('person'), ROLES.indexOf('assistant')];
const ACTION = FORMS.indexOf('action');
/** A task that has been left alone for longer is history. */
const OLD = 7 * DAY;
/** So many prompts in a row about other things show that the person has moved on. */
const OTHER_PROMPTS = 4;
/** A conversation that opens with another thing counts as so many of them. */
const OTHER_OPENING = 2;
/** A prompt of so many terms sets out a matter of its own, and has a tenth of them in common with any task by chance. */
const LONG = { terms: 20, chance: 0.1 };
/** No action that names a branch has more terms, so longer ones need not be read. */
const BRANCH_TERMS = 24;

export interface Project {
  atoms: Atoms;
  reach: AtomSet;
  /** The places of its conversations. */
  places: ReadonlySet<number>;
  now: number;
}

/** Follows the work on one task through the atoms that came after its last move. */
class Course {
  /** The commit, pull request or closing reply after which nothing was reported as left. */
  finish: number | undefined;
  lastWorkedAt: number;
  #otherPrompts = 0;
  /** The latest reply, until it turns out whether it closes its exchange. */
  #reply = { atom: 0, marks: 0 };
  readonly #conversations = new Set<number | undefined>();
  readonly #atoms: Atoms;
  readonly #terms: ReadonlySet<string>;

  constructor(atoms: Atoms, { begun, step, last }: Task) {
    this.#atoms = atoms;
    this.#terms = new Set([...begun.terms.slice(1), ...(step?.terms.slice(1) ?? [])]);
    this.lastWorkedAt = last.at;
  }

  get hasMovedOn(): boolean {
    return this.#otherPrompts >= (this.finish ? 1 : OTHER_PROMPTS);
  }

  /** In another conversation, what is finished after a prompt about something else is that other thing. */
  follow(turns: readonly number[], isElsewhere: boolean = false): void {
    const { columns } = this.#atoms;
    const { role, form, message, bearing } = columns;
    for (const n of turns) {
      const marks = isElsewhere && this.#otherPrompts > 0 ? 0 : (bearing[n] as number) & (FINISHED | UNFINISHED);
      if (role[n] !== ASSISTANT) {
        this.#closeExchange();
        if ((role[n] === PERSON || isElsewhere) && message[n] === n) this.#hear(n, isElsewhere);
        if (this.hasMovedOn) return;
      } else if (form[n] === ACTION) {
        if (marks) this.finish = n;
        this.#reply = { atom: 0, marks: 0 };
      } else if (message[n] === message[this.#reply.atom]) this.#reply.marks |= marks;
      else this.#reply = { atom: n, marks };
      if (this.#otherPrompts === 0) this.lastWorkedAt = Math.max(this.lastWorkedAt, columns.recency(n) || 0);
    }
    this.#closeExchange();
  }

  #closeExchange(): void {
    const { atom, marks } = this.#reply;
    if (marks & UNFINISHED) this.finish = undefined;
    else if (marks) this.finish ??= atom;
    this.#reply = { atom: 0, marks: 0 };
  }

  /** All work in a project shares some words, so in another conversation one of them is not enough. */
  #hear(prompt: number, isElsewhere: boolean): void {
    const { length, conversation } = this.#atoms.columns;
    if ((length[prompt] as number) < FEWEST_TERMS) return;
    const terms = taskTerms(this.#atoms.read(prompt).text);
    const isLong = terms.length >= LONG.terms;
    const needed = Math.max(
      isElsewhere && this.#terms.size > 2 ? 2 : 1,
      Math.min(this.#terms.size / 2, LONG.chance * terms.length),
    );
    const isAboutIt = terms.filter((term) => this.#terms.has(term)).length >= needed;
    const opens = isElsewhere && !this.#conversations.has(conversation[prompt]);
    this.#conversations.add(conversation[prompt]);
    this.#otherPrompts = isAboutIt ? 0 : this.#otherPrompts + (isLong ? OTHER_PROMPTS : opens ? OTHER_OPENING : 1);
  }
}

/** The turns of the task's own conversation after its last move, up to a time. */
function turnsAfter({ atoms: { columns }, reach }: Project, { last }: Pick<Task, 'last'>, until: number): number[] {
  const turns: number[] = [];
  for (
    let n = columns.next[last.atom] ?? 0;
    n !== 0 && !((columns.saidAt[n] as number) >= until);
    n = columns.next[n] ?? 0
  )
    if (reach.has(n) && columns.message[n] !== last.message) turns.push(n);
  return turns;
}

/** What was said in the project's other conversations after a time, in order. */
function turnsElsewhere({ atoms: { columns }, reach, places }: Project, { last }: Task, after: number): number[] {
  const { end, saidAt, place, conversation } = columns;
  const turns: number[] = [];
  for (let n = 1; n < end; n++)
    if (
      (saidAt[n] as number) > after &&
      conversation[n] !== last.conversation &&
      places.has(place[n] as number) &&
      reach.has(n)
    )
      turns.push(n);
  return turns.sort((a, b) => (saidAt[a] as number) - (saidAt[b] as number) || a - b);
}

/** The branch that the latest of these turns were on, unless it is one that all work shares. */
function branchOf({ atoms }: Project, turns: readonly number[]): string | undefined {
  const { form, length } = atoms.columns;
  const actionOf = (n: number): ReturnType<typeof actIn> => actIn(atoms.read(n).text);
  const named = turns.findLast(
    (n) => form[n] === ACTION && (length[n] as number) <= BRANCH_TERMS && actionOf(n)?.act === 'branch',
  );
  const branch = named && actionOf(named)?.rest;
  return branch && !isTrunk(branch) ? branch : undefined;
}

/** Whether the work has gone on in later conversations, on another branch than the task's. */
function hasLeftBranch(project: Project, { last }: Task, later: readonly number[]): boolean {
  const { previous } = project.atoms.columns;
  const before: number[] = [];
  for (let n = last.atom; n !== 0; n = previous[n] ?? 0) if (project.reach.has(n)) before.push(n);
  const own = later.length > 0 && branchOf(project, [...before.reverse(), ...turnsAfter(project, { last }, Infinity)]);
  return Boolean(own) && (branchOf(project, later) ?? own) !== own;
}

/** How an inferred task has ended, if it has. For one that another took the place of, `until` is when. */
export function endingOf(project: Project, task: Task, until: number = Number.POSITIVE_INFINITY): Ending | undefined {
  const { atoms, now } = project;
  const course = new Course(atoms, task);
  course.follow(turnsAfter(project, task, until));
  const isOld = (): boolean => course.lastWorkedAt > 0 && now - course.lastWorkedAt > OLD;
  const isOpen = !course.finish && !course.hasMovedOn && until === Number.POSITIVE_INFINITY;
  // The work may have been carried on with another assistant.
  const later = isOpen && !isOld() ? turnsElsewhere(project, task, course.lastWorkedAt) : [];
  course.follow(later, true);
  const { finish: atom, lastWorkedAt } = course;
  if (atom) {
    const { speakers, speaker, message } = atoms.columns;
    const assistant = speakers[speaker[atom] ?? 0] || 'an assistant';
    return {
      outcome: 'done',
      by: { atom, message: message[atom] ?? 0, assistant, at: atoms.columns.recency(atom) || 0 },
    };
  }
  if (until < Number.POSITIVE_INFINITY || !(course.hasMovedOn || isOld() || hasLeftBranch(project, task, later)))
    return undefined;
  return { outcome: 'set_aside', by: { ...task.last, at: lastWorkedAt } };
}
