import type { Board, Task } from '../continuity/board.ts';
import { saySheet } from '../continuity/sheet.ts';
import type { Standing } from '../continuity/standing.ts';
import { checked, noSuchTask, planHold, planOfReason, planStart, type TaskPlan } from '../continuity/task-plans.ts';
import type { Part, StandingState } from '../contract/answers/continuity.ts';
import { PERSON } from '../contract/assistants.ts';
import { statusLine } from '../contract/capsule-text.ts';
import { DoryError } from '../contract/errors.ts';
import { plainJson } from '../contract/plain-text.ts';
import type { Answer, Input } from '../contract/verb-table.ts';
import { type Audience, inPlaceOf } from '../gate/audience.ts';
import { quoteAtom } from '../gate/details.ts';
import type { Gate } from '../gate/gate.ts';
import type { Intake } from '../ingest/intake.ts';
import type { Labelling } from '../ingest/labelling.ts';
import { changeTasks, isPersons, type Whose } from '../ingest/task-changes.ts';
import type { Memory } from '../memory/memory.ts';
import type { Clock } from '../platform/clock.ts';
import type { Store } from '../store/store.ts';
import { taskTerms } from '../text/task-wording.ts';
import type { Call, Handler, Handlers, Proposal } from './handler.ts';

interface Needs {
  clock: Clock;
  store: Store;
  memory: Memory;
  gate: Gate;
  standing: Standing;
  intake: Intake;
  labelling: Labelling;
}

type Change = 'task start' | 'task hold' | 'task resume' | 'task decide' | 'task learn' | 'task done';
type Shown = Answer<'task show'>;
type StateEntry = StandingState['entries'][number];

const LISTED = { hold: 200, active: 1, interrupted: 1, decision: 10, lesson: 10, archive: 5 };

function show(needs: Needs, audience: Audience, verb: string, archive = LISTED.archive): Shown {
  const { gate, standing } = needs;
  const { disclosure_ref, lines, state } = saySheet(gate, audience, standing.sheet(audience, { ...LISTED, archive }), {
    verb,
  });
  const linesOf = (ids: string[]): Shown['decisions'] =>
    ids.flatMap((id) => lines.find((line) => line.atom_id === id) ?? []);
  const of = (part: Part): StateEntry[] => state.entries.filter((entry) => entry.part === part);
  const tasks = <More>(
    part: Part,
    more: (entry: StateEntry) => More,
  ): (Shown['decisions'][number] & { more: Shown['decisions'] } & More)[] =>
    of(part).flatMap((entry) => {
      const [first, ...rest] = linesOf(entry.atom_ids);
      return first ? [{ ...first, more: rest, ...more(entry) }] : [];
    });
  const underWay = (part: Part): Shown['active'] =>
    tasks(part, ({ detail_ids }) => ({ latest_request: linesOf(detail_ids)[0] ?? null }))[0] ?? null;
  return {
    disclosure_ref,
    recorded_as: null,
    status_line: statusLine(state),
    holds: tasks('hold', ({ by = null, at = null, detail_ids }) => ({
      by,
      at,
      reason: linesOf(detail_ids)[0] ?? null,
    })),
    active: underWay('active'),
    interrupted: underWay('interrupted'),
    decisions: of('decision').flatMap(({ atom_ids }) => linesOf(atom_ids)),
    lessons: of('lesson').flatMap(({ atom_ids }) => linesOf(atom_ids)),
    archive: tasks('archive', ({ by = null, at = null, outcome = 'done' }) => ({ by, at, outcome })),
    reach: gate.summary(audience),
  };
}

/** By its atom's id, or by its words. */
function named({ memory }: Needs, board: Board, given: string, among: Task[]): Task | undefined {
  const n = memory.atoms.numberOf(given.trim());
  return among.find(({ begun }) => begun.atom === n) ?? board.named(taskTerms(given), 0.5, among);
}

/** `--assistant` is a claim like any other name, so the caller then hears only what both may. */
function callerOf(
  { audience }: { audience: Audience },
  { assistant, ...whose }: Whose & { assistant?: string },
): Audience {
  if (assistant !== undefined && isPersons(whose))
    throw new DoryError('CLI_USAGE', '--assistant cannot go with --mine or --domain.');
  if (assistant === undefined) return audience;
  const { name } = inPlaceOf(audience, assistant);
  return { ...audience, name, names: [...new Set([name, ...audience.names])] };
}

function change<Name extends Change>(
  verb: Name,
  act: string,
  plan: (needs: Needs, board: Board, input: Input<Name>) => TaskPlan,
): Handler<Name, Needs> & Required<Pick<Handler<Name, Needs>, 'propose'>> {
  return {
    propose(needs, call: Call<Name>): Proposal {
      const board = needs.standing.board(callerOf(call, call.input));
      const { task, note } = checked(plan(needs, board, call.input));
      const id = task && needs.memory.atoms.read(task.begun.atom).id;
      const which = task === undefined ? '' : task === board.active ? ` (the active task, ${id})` : ` (task ${id})`;
      return {
        summary: [`${act}${which}, as your own act.`, ...(note ? [`Your words: ${plainJson(note.text)}`] : [])],
        details: (person) => (task ? [`The task is: ${quoteAtom(needs.gate, person, task.begun.atom)}`] : []),
      };
    },
    async run(needs, call) {
      const caller = callerOf(call, call.input);
      await changeTasks(needs, caller, call.input, (board) => plan(needs, board, call.input));
      return {
        ...show(needs, caller, verb),
        recorded_as: isPersons(call.input) ? PERSON : caller.name,
      } as Answer<Name>;
    },
  };
}

export const TASK_HANDLERS: Handlers<'task show' | Change, Needs> = {
  'task show': { run: (needs, { input, audience }) => show(needs, audience, 'task show', input.archive) },

  'task start': change('task start', 'Start a task', (_needs, _board, { text }) => planStart(text)),

  'task hold': change('task hold', 'Put on hold', (needs, board, { text, reason }) => {
    if (text === undefined) return planHold(board.active, reason);
    const isId = /^atm_\w+$/.test(text);
    if (reason === undefined && !isId) return planOfReason(board, text);
    const task = named(needs, board, text, board.open);
    if (!task && isId) noSuchTask('No open task here has that id.');
    return planHold(task, task ? reason : `${text}: ${reason}`, text);
  }),

  'task resume': change('task resume', 'Take up again', (needs, board, { task: given }) => {
    const held = board.holds.map(({ task }) => task).reverse();
    const task =
      given === undefined ? held[0] : named(needs, board, given, [...held, ...board.open, ...board.setAside]);
    return {
      move: 'resume',
      task: task ?? noSuchTask(given ? 'No task here has that id or those words.' : 'Nothing is on hold here.'),
    };
  }),

  'task decide': change('task decide', 'Keep a decision', (_needs, _board, { text }) => ({
    note: { text, kind: 'decision' },
  })),

  'task learn': change('task learn', 'Keep a lesson', (_needs, _board, { text }) => ({
    note: { text, kind: 'lesson' },
  })),

  'task done': change('task done', 'Finish and archive', (needs, board, { task: given }) => {
    const task = given === undefined ? board.active : named(needs, board, given, [...board.open, ...board.setAside]);
    return {
      move: 'done',
      task:
        task ?? noSuchTask(given ? 'No open task here has that id or those words.' : 'There is no active task here.'),
    };
  }),
};
