import { CURRENT_TASK, type MoveName } from '../text/task-wording.ts';

export interface Move {
  move: MoveName;
  atom: number;
  /** The task's atom, if the move was made on it directly. */
  task: number | null;
  /** These terms name the task. No terms stand for "that", which is the task of the move's own conversation. */
  terms: readonly string[];
  /** Null for the person. */
  assistant: string | null;
  at: number;
  conversation: number;
  message: number;
  /** It was found in a prompt, and not made with a command or a note. */
  isInferred: boolean;
}

export interface Task {
  begun: Move;
  /** The conversation that last worked on it. */
  conversation: number;
  /** The person's latest request within it. */
  step?: Move;
  /** The latest move that began it or took it further. */
  last: Move;
  /** Someone began or resumed it outright, so only a move ends it. */
  isExplicit: boolean;
}

/** A task that is not under way, and the move that made it so. */
export interface Stopped {
  task: Task;
  by: Pick<Move, 'atom' | 'message' | 'assistant' | 'at'>;
}

export type TaskOutcome = 'done' | 'dropped' | 'set_aside';

export type Ending = Omit<Stopped, 'task'> & { outcome: TaskOutcome };

const LONGEST_ARCHIVE = 50;

function shared(first: readonly string[], second: readonly string[]): number {
  let count = 0;
  for (const term of first) if (second.includes(term)) count++;
  return count;
}

function isVague({ terms }: Move): boolean {
  return terms.length === 0 || terms[0] === CURRENT_TASK;
}

function taskBegunBy(move: Move): Task {
  return { begun: move, conversation: move.conversation, last: move, isExplicit: !move.isInferred };
}

function takeFurther(task: Task, move: Move): void {
  task.last = move;
  task.isExplicit ||= !move.isInferred;
}

/** Whether two wordings ask for the same work. */
export function isSameWork(first: readonly string[], second: readonly string[]): boolean {
  const both = shared(first, second);
  return both >= 2 && both >= 0.7 * Math.min(first.length, second.length);
}

/** One project's tasks, as a series of moves leaves them. */
export class Board {
  active: Task | undefined;
  /** The person's task, while an assistant's own is the active one. */
  interrupted: Task | undefined;
  /** Oldest first, as is the archive. */
  holds: Stopped[] = [];
  archive: (Stopped & { outcome: TaskOutcome })[] = [];

  /** Moves come in the order in which they were made. */
  play(move: Move): void {
    if (move.move === 'start' || move.move === 'request') this.#begin(move);
    else if (move.move === 'resume') this.#resume(move);
    else if (move.move === 'done' || move.move === 'drop') this.#end(move);
    else this.#hold(move);
  }

  /** A copy in which the inferred tasks have ended as `endingOf` finds. It is given the time at which one was set aside. */
  settled(endingOf: (task: Task, until?: number) => Ending | undefined): Board {
    const board = Object.assign(new Board(), this);
    board.archive = this.archive.map((entry) => {
      const isOpen = entry.outcome === 'set_aside' && !entry.task.isExplicit;
      return { ...entry, ...(isOpen && endingOf(entry.task, entry.by.at)) };
    });
    for (const task of this.#underWay.reverse()) {
      const ending = !task.isExplicit && endingOf(task);
      if (!ending) continue;
      board.#take(task);
      board.#file(task, ending.by, ending.outcome);
    }
    return board;
  }

  /** The active task first, then the latest. */
  get open(): Task[] {
    return [...this.#underWay, ...this.holds.map(({ task }) => task).reverse()];
  }

  get setAside(): Task[] {
    return this.archive.flatMap(({ task, outcome }) => (outcome === 'set_aside' ? [task] : [])).reverse();
  }

  get #underWay(): Task[] {
    return [this.active, this.interrupted].flatMap((task) => task ?? []);
  }

  /** Only the person can lift such a hold, or finish what is under it. */
  isHeldByPerson(task: Task): boolean {
    return this.holds.some((hold) => hold.task === task && hold.by.assistant === null);
  }

  /** The task that has most of these terms, if it has more than `share` of them. */
  named(terms: readonly string[], share: number, among: Task[] = this.open): Task | undefined {
    const counts = among.map(({ begun }) => shared(terms, begun.terms));
    const most = Math.max(0, ...counts);
    return most > share * terms.length ? among[counts.indexOf(most)] : undefined;
  }

  #meant(move: Move, share: number, among: Task[]): Task | undefined {
    if (move.task !== null) return [...this.open, ...this.setAside].find(({ begun }) => begun.atom === move.task);
    if (move.terms[0] === CURRENT_TASK) return among[0];
    if (move.terms.length > 0) return this.named(move.terms, share, among);
    return among.find(({ conversation }) => conversation === move.conversation);
  }

  #mayChange(task: Task | undefined, move: Move): task is Task {
    return task !== undefined && (move.assistant === null || !this.isHeldByPerson(task));
  }

  #begin(move: Move): void {
    const { active } = this;
    const byPerson = move.assistant === null;
    if (active?.begun.message === move.message) {
      active.begun = { ...active.begun, terms: [...new Set([...active.begun.terms, ...move.terms])] };
      return;
    }
    const held = this.holds.findLast(({ task }) => isSameWork(move.terms, task.begun.terms))?.task;
    if (held && !this.#mayChange(held, move)) return;
    // A request lifts a hold only if its verb is the same too. Writing the notes for a task on hold does not resume it.
    if (held && held.begun.terms[0] === move.terms[0]) this.#take(held);
    const repeats = active !== undefined && isSameWork(move.terms, active.begun.terms);
    if (repeats && !byPerson && active.begun.assistant === null) {
      takeFurther(active, move);
      return;
    }
    if (move.move === 'request' && active?.conversation === move.conversation) {
      if (shared(move.terms.slice(1), active.begun.terms) > 0 || move.terms.length <= 3) {
        active.step = move;
        takeFurther(active, move);
        return;
      }
    }
    if (repeats) this.active = undefined;
    this.#activate(taskBegunBy(move), move);
  }

  #activate(task: Task, move: Move): void {
    const { active, interrupted } = this;
    const interrupts = move.assistant !== null;
    const kept = interrupts ? (active?.begun.assistant === null ? active : interrupted) : undefined;
    for (const each of [interrupted, active]) if (each && each !== kept) this.#file(each, move, 'set_aside');
    this.active = task;
    this.interrupted = kept;
  }

  #hold(move: Move): void {
    const among = move.move === 'bar' ? [] : isVague(move) ? this.#underWay : this.open;
    const task = this.#meant(move, move.move === 'hold' ? 0.49 : 0.5, among);
    if (task && !this.#mayChange(task, move)) return;
    const standsAlone = move.move !== 'pause' && !isVague(move);
    if (!task && !standsAlone) return;
    const twin = task ?? this.holds.find((hold) => hold.task.begun.terms.join() === move.terms.join())?.task;
    if (twin && !this.#mayChange(twin, move)) return;
    if (twin) this.#take(twin);
    const held = task ?? taskBegunBy(move);
    held.conversation = move.conversation;
    this.holds.push({ task: held, by: move });
  }

  #resume(move: Move): void {
    const held = this.holds.map(({ task }) => task).reverse();
    const current = this.#underWay;
    // "Carry on with that" and "where we left off" must not lift a hold while there is other work that they could mean.
    const among = isVague(move) ? (this.active || move.terms.length > 0 ? current : held) : [...current, ...held];
    const task = this.#meant(move, 0.5, among) ?? (isVague(move) ? undefined : this.#meant(move, 0.5, this.setAside));
    if (!this.#mayChange(task, move)) return;
    task.conversation = move.conversation;
    takeFurther(task, move);
    if (task === this.active) return;
    this.#take(task);
    if (task.begun.move === 'bar') return;
    // A task that was first heard of when it was put on hold takes the words that resume it as its description.
    const worded = task.begun.move === 'hold' ? { ...task, begun: { ...move, move: 'start' as const } } : task;
    this.#activate(worded, move);
  }

  #end(move: Move): void {
    const task = this.#meant(move, 0.5, isVague(move) ? this.#underWay : this.open);
    if (!this.#mayChange(task, move)) return;
    this.#take(task);
    this.#file(task, move, move.move === 'done' ? 'done' : 'dropped');
  }

  /** Removes a task from wherever the board has it: active, interrupted, on hold or archived. */
  #take(task: Task): void {
    if (this.active === task) [this.active, this.interrupted] = [this.interrupted, undefined];
    else if (this.interrupted === task) this.interrupted = undefined;
    else {
      this.holds = this.holds.filter((hold) => hold.task !== task);
      this.archive = this.archive.filter((entry) => entry.task !== task);
    }
  }

  #file(task: Task, by: Stopped['by'], outcome: TaskOutcome): void {
    if (this.archive.push({ task, by, outcome }) > LONGEST_ARCHIVE) this.archive.shift();
  }
}
