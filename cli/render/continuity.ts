import type { CONTINUITY_ANSWERS } from '../../src/contract/answers/continuity.ts';
import type { Line } from '../../src/contract/answers/fields.ts';
import { PERSON } from '../../src/contract/assistants.ts';
import { capsuleText, OUTCOMES } from '../../src/contract/capsule-text.ts';
import type { Answer } from '../../src/contract/verb-table.ts';
import { day, paragraphs, type Renderers, reachLine, table } from './layout.ts';

type Shown = Answer<'task show'>;

/** Words are quoted, so that they cannot pass for the table's own. */
function rowOf(label: string, line: Line): string[] {
  const who = line.role === 'person' ? 'you' : `${line.speaker?.slice(0, 20) ?? 'assistant'} (AI)`;
  return [`  ${label}`, day(line.said_at), who, `"${line.text}"`];
}

function taskRows(task: Line & { more: Line[] }, label: string, detail: Line | null): string[][] {
  return [
    rowOf(task.atom_id, task),
    ...task.more.map((line) => rowOf('', line)),
    ...(detail ? [rowOf(label, detail)] : []),
  ];
}

function section(heading: string, rows: string[][]): string | false {
  return rows.length > 0 && `${heading}\n${table(null, rows)}`;
}

function stoppedRow(act: string, { by, at }: { by: string | null; at: string | null }): string[] {
  return [`  ${act}`, day(at), by === null ? 'you' : `${by} (AI)`, ''];
}

function boardText(answer: Shown): string {
  const { recorded_as: name, holds, active, interrupted, decisions, lessons, archive } = answer;
  const underWay = (task: Shown['active']): string[][] => (task ? taskRows(task, 'latest', task.latest_request) : []);
  return paragraphs(
    name && (name === PERSON ? 'Kept as your own.' : `Kept in the name of ${name}, and not as the person's own.`),
    answer.status_line,
    section(
      'On hold',
      holds.flatMap((hold) => [
        ...taskRows(hold, 'held', hold.reason),
        ...(hold.reason ? [] : [stoppedRow('held', hold)]),
      ]),
    ),
    section('Active task', underWay(active)),
    section('Your task before that', underWay(interrupted)),
    section(
      'Decisions',
      decisions.map((line) => rowOf(line.atom_id, line)),
    ),
    section(
      'Lessons',
      lessons.map((line) => rowOf(line.atom_id, line)),
    ),
    section(
      'Archive',
      archive.flatMap((task) => [rowOf(task.atom_id, task), stoppedRow(OUTCOMES[task.outcome], task)]),
    ),
    reachLine(answer.reach),
  );
}

export const CONTINUITY_RENDERERS: Renderers<keyof typeof CONTINUITY_ANSWERS> = {
  'dory-capsule/1': (answer) => capsuleText(answer),
  'dory-cli-task/1': boardText,
  'dory-cli-question/1': ({ question_id, for: whose, pinned }) =>
    pinned ? `Pinned for ${whose}. \`dory question unpin ${question_id}\` ends that.` : `Unpinned ${question_id}.`,
  'dory-cli-questions/1': ({ questions, reach }) =>
    paragraphs(
      questions.length > 0
        ? table(
            ['ID', 'FOR', 'PINNED', 'QUESTION'],
            questions.map((each) => [each.question_id, each.for, day(each.pinned_at), each.question ?? '(withheld)']),
          )
        : 'No question is pinned.',
      reachLine(reach),
    ),
};
