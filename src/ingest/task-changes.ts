import { type Board, isSameWork, type Task } from '../continuity/board.ts';
import { anyoneRuns, DoryError, personRuns } from '../contract/errors.ts';
import type { Domain } from '../contract/labels.ts';
import type { Services } from '../daemon/services.ts';
import type { Audience } from '../gate/audience.ts';
import { withoutOwnOutput } from '../text/own-output.ts';
import { taskTerms } from '../text/task-terms.ts';
import type { MoveName } from '../text/task-wording.ts';
import { type Note, noting } from './noting.ts';
import { tell, toldSource } from './tell.ts';

/** A move, words to keep, or both. */
export interface TaskPlan {
  move?: MoveName;
  task?: Task;
  note?: Note;
  /** The words that name a task or a hold which this plan makes. */
  subject?: string;
}

/** With either of these the dispatcher has had the person's approval. */
export interface Whose {
  mine?: boolean;
  domain?: Domain;
}

export function isPersons({ mine, domain }: Whose): boolean {
  return Boolean(mine || domain);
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

/** For `remember_this`, which has only a text. */
export function planOfNote(board: Board, kind: 'task' | 'hold' | 'done', text: string): TaskPlan {
  if (kind === 'task') return planStart(text);
  if (kind === 'hold') return planHold(board.active, text);
  const terms = taskTerms(text);
  const task = board.open.find(({ begun }) => isSameWork(terms, begun.terms)) ?? board.active;
  return { move: task && 'done', task, note: { text, kind: 'fact' } };
}

/** The board would pass over such a move anyway. This tells the assistant so. */
function refuseIfHeld({ memory }: Services, board: Board, { move, task, subject = '' }: TaskPlan): void {
  const terms = taskTerms(subject);
  const touched = move === 'start' ? board.open.filter(({ begun }) => isSameWork(terms, begun.terms)) : [task];
  const held = touched.find((each) => each && board.isHeldByPerson(each));
  if (!held) return;
  throw new DoryError('OPERATION_REFUSED', 'The person put that on hold, and only they can lift the hold.', {
    hint: 'They can say so in a conversation that Dory reads, or run the command.',
    remediation: [personRuns('grant', 'task', 'resume', memory.atoms.read(held.begun.atom).id, '--mine')],
  });
}

export function boardFor({ standing, gate }: Services, audience: Audience): Board {
  return standing.tasks.board(audience, gate.atomsFor(audience));
}

export function checked(plan: TaskPlan): TaskPlan {
  if (plan.note && withoutOwnOutput(plan.note.text).trim() === '')
    throw new DoryError('CLI_USAGE', 'That is a capsule, and Dory does not learn from itself.');
  return plan;
}

/** Carries out a plan, in the person's name or in the audience's. */
export async function changeTasks(
  services: Services,
  audience: Audience,
  whose: Whose,
  planned: (board: Board) => TaskPlan,
): Promise<void> {
  const { store, memory, standing, labelling, clock } = services;
  const assistant = isPersons(whose) ? null : audience.name;
  const own = (note: Note): number[] =>
    tell(services, {
      ...note,
      domain: whose.domain,
      source: toldSource(services, 'remembered'),
      place: audience.path || null,
    }).added;
  const keep = assistant === null ? own : await noting(services, audience);
  const board = boardFor(services, audience);
  const plan = checked(planned(board));
  if (assistant !== null) refuseIfHeld(services, board, plan);

  const { move, note, subject = '' } = plan;
  const task = plan.task?.begun.atom ?? null;
  const added = store.write(() => {
    const words = note ? keep(note) : [];
    if (task !== null) for (const n of words) memory.derivations.add(n, task, 'concerns');
    const atom = note ? words[0] : task;
    if (move && atom) standing.tasks.record({ move, atom, task, terms: taskTerms(subject), assistant, at: clock() });
    return words;
  });
  await labelling.labelNow(added);
}
