import type { Board } from '../continuity/board.ts';
import type { Standing } from '../continuity/standing.ts';
import { checked, type Note, refuseIfHeld, type TaskPlan } from '../continuity/task-plans.ts';
import type { Domain } from '../contract/labels.ts';
import type { Audience } from '../gate/audience.ts';
import type { Transaction } from '../store/store.ts';
import { taskTerms } from '../text/task-wording.ts';
import type { Labelling } from './labelling.ts';
import { type NotingParts, noting, tell, toldSource } from './telling.ts';

/** With either of these the dispatcher has had the person's approval. */
export interface Whose {
  mine?: boolean;
  domain?: Domain;
}

export function isPersons({ mine, domain }: Whose): boolean {
  return Boolean(mine || domain);
}

/** Carries out a plan, in the person's name or in the audience's. */
export async function changeTasks(
  parts: NotingParts & { standing: Standing; labelling: Labelling },
  audience: Audience,
  whose: Whose,
  planned: (board: Board) => TaskPlan,
): Promise<void> {
  const { store, memory, standing, labelling, clock } = parts;
  const assistant = isPersons(whose) ? null : audience.name;
  const own = (tx: Transaction, note: Note): number[] =>
    tell(tx, parts, {
      ...note,
      domain: whose.domain,
      source: toldSource(parts, 'remembered'),
      place: audience.path || null,
    }).added;
  const keep = assistant === null ? own : await noting(parts, audience);
  const board = standing.board(audience);
  const plan = checked(planned(board));
  if (assistant !== null) refuseIfHeld(memory, board, plan);

  const { move, note, subject = '' } = plan;
  const task = plan.task?.begun.atom ?? null;
  const added = store.write((tx) => {
    const words = note ? keep(tx, note) : [];
    if (task !== null) for (const n of words) memory.derivations.add(tx, n, task, 'concerns');
    const atom = note ? words[0] : task;
    // The last move may be from a machine whose clock is ahead.
    const at = Math.max(clock(), standing.tasks.lastToldAt + 1);
    if (move && atom) standing.tasks.record(tx, { move, atom, task, terms: taskTerms(subject), assistant, at });
    return words;
  });
  await labelling.labelNow(added);
}
