import { anyoneRuns, DoryError, personRuns } from '../contract/errors.ts';
import type { Kind } from '../contract/labels.ts';
import type { Memory } from '../memory/memory.ts';
import { withoutOwnOutput } from '../text/own-output.ts';
import { type NoteSubject, subjectOfNote } from '../text/task-notes.ts';
import { type MoveName, taskTerms } from '../text/task-wording.ts';
import { type Board, isSameWork, type Task } from './board.ts';
/** Words to keep, as the person or an assistant tells them. */
export interface Note {
  text: string;
  kind?: Kind;
  /** The atom that it corrects. */
  corrected?: number;
}

/** A move, words to keep, or both. */
export interface TaskPlan {
  move?: MoveName;
  task?: Task;
  note?: Note;
  /** The words that name a task or a hold which this plan makes. */
  subject?: string;
}

export function noSuchTask(message: string): never {
  throw new DoryError('NOT_FOUND', message, { remediation: [anyoneRuns('read', 'task', 'show')] });
}

export function planStart(text: string): TaskPlan {
  return { move: 'start', note: { text, kind: 'task' }, subject: text };
}

/** Without a task, the words are a hold of their own. */
export function planHold(
  task: Task | undefined,
  text: string | undefined,
  subject: string | undefined = text,
): TaskPlan {
  if (task) return { move: 'hold', task, note: text === undefined ? undefined : { text, kind: 'task' } };
  if (text === undefined) noSuchTask('There is no active task here. Say what is on hold.');
  return { move: 'bar', note: { text, kind: 'task' }, subject };
}

/** The open task that a note is about: the one that it names, or the active one if it names nothing. */
function taskOf(board: Board, { terms }: NoteSubject): Task | undefined {
  if (terms.length === 0) return board.active;
  return board.named(terms, 0.5) ?? board.open.find(({ begun }) => isSameWork(terms, begun.terms));
}

function holdSubject(board: Board, subject: NoteSubject, text: string): TaskPlan {
  return planHold(subject.forbids ? undefined : taskOf(board, subject), text);
}

/** For `task hold` with one text. That says why the active task waits, unless it plainly names something else. */
export function planOfReason(board: Board, text: string): TaskPlan {
  const subject = subjectOfNote(text);
  return subject.stated ? holdSubject(board, subject, text) : planHold(taskOf(board, subject) ?? board.active, text);
}

/** For `remember_this`, which has only a text. */
export function planOfNote(board: Board, kind: 'task' | 'hold' | 'done', text: string): TaskPlan {
  if (kind === 'task') return planStart(text);
  const subject = subjectOfNote(text);
  if (kind === 'hold') return holdSubject(board, subject, text);
  const terms = taskTerms(text);
  const task = board.open.find(({ begun }) => isSameWork(terms, begun.terms)) ?? taskOf(board, subject);
  return { move: task && 'done', task, note: { text, kind: 'fact' } };
}

export function checked(plan: TaskPlan): TaskPlan {
  if (plan.note && withoutOwnOutput(plan.note.text).trim() === '')
    throw new DoryError('CLI_USAGE', 'That is a capsule, and Dory does not learn from itself.');
  return plan;
}

/** The board would ignore an assistant's move on what the person holds. This tells the assistant so. */
export function refuseIfHeld(memory: Memory, board: Board, { move, task, subject = '' }: TaskPlan): void {
  const terms = taskTerms(subject);
  const touched = move === 'start' ? board.open.filter(({ begun }) => isSameWork(terms, begun.terms)) : [task];
  const held = touched.find((each) => each && board.isHeldByPerson(each));
  if (!held) return;
  throw new DoryError('OPERATION_REFUSED', 'The person put that on hold, and only they can lift the hold.', {
    hint: 'They can say so in a conversation that Dory reads, or run the command.',
    remediation: [personRuns('grant', 'task', 'resume', memory.atoms.read(held.begun.atom).id, '--mine')],
  });
}
