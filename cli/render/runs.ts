import type { RUN_ANSWERS, RunRow } from '../../src/contract/answers/runs.ts';
import { commandText, counted } from '../../src/contract/plain-text.ts';
import { dayAndTime, facts, paragraphs, type Renderers, reachLine, table } from './layout.ts';

function runText(run: RunRow, judged: string | null): string {
  const kinds = Object.entries(run.kinds).map(([kind, count]) => counted(count, kind));
  const what = run.source_kind === null || run.source_kind === run.kind ? run.kind : `${run.kind} (${run.source_kind})`;
  const outcome = [
    run.reverted && 'reverted',
    kinds.join(', '),
    run.allowed !== null && `${judged} hears ${run.allowed}`,
  ].filter(Boolean);
  const rows = run.atoms.map((row) => [
    `  ${row.atom_id}`,
    row.role === 'assistant' ? `${row.kind} (AI)` : row.kind,
    ...(judged ? [row.reason ?? 'allowed'] : []),
    row.text,
  ]);
  const head = `${run.run_id}  ${dayAndTime(run.started_at)}  ${what}: ${outcome.join('; ')}`;
  return rows.length > 0 ? `${head}\n${table(null, rows)}` : head;
}

export const RUN_RENDERERS: Renderers<keyof typeof RUN_ANSWERS> = {
  'dory-cli-log/1': ({ runs, days, next_cursor, reach, for: judged }) =>
    paragraphs(
      days?.[0] &&
        table(
          ['DAY', 'RUNS', 'ATOMS'],
          days.map(({ day, runs, added }) => [day, runs, added]),
        ),
      ...runs.map((run) => runText(run, judged)),
      runs.length === 0 && 'No runs.',
      next_cursor && `More: --cursor ${next_cursor}`,
      reachLine(reach),
    ),

  'dory-cli-revert/1': ({ run_id, atoms, undo }) =>
    undo
      ? `Reverted ${run_id}. That retires ${counted(atoms, 'atom')}, and any that were withheld.\nTo undo: ${commandText(undo)}`
      : `Restored ${run_id}: ${counted(atoms, 'atom')}, and any that are withheld.`,

  'dory-cli-digest/1'({ since, runs, read, kept, said, answers, tokens_spent, waiting }) {
    const told = Object.entries(answers).map(([assistant, count]) => `${counted(count, 'answer')} to ${assistant}`);
    return facts([
      ['Since', dayAndTime(since)],
      ['Read', counted(read, 'message')],
      ['Kept', `${counted(kept, 'atom')}, in ${counted(runs, 'run')}`],
      ['Said', `${counted(said, 'atom')}${told.length > 0 ? `, in ${told.join(', ')}` : ''}`],
      ['Spent', tokens_spent > 0 && counted(tokens_spent, 'token')],
      ['Waiting', waiting > 0 ? `${counted(waiting, 'intent')}: run \`dory approve\`` : 'nothing'],
    ]);
  },

  'dory-cli-yield/1': ({ sources, lanes }) =>
    sources.length + lanes.length === 0
      ? 'Nothing has been read yet.'
      : table(
          ['SOURCE OR LANE', 'KIND', 'READ', 'KEPT', 'SAID', 'TOKENS'],
          [...sources, ...lanes].map((row) => [
            'source_id' in row ? row.source_id : row.lane_id,
            'model' in row ? `${row.kind} (${row.model})` : row.kind,
            row.messages_read,
            row.atoms_kept,
            row.atoms_said,
            row.tokens_spent,
          ]),
        ),
};
