// A working conversation as Claude Code files it, from a list of steps.
import { jsonLines } from '../sources/client-records.js';

function callOf({ run, fails, edit, commit }, cwd) {
  if (edit) return ['Edit', { file_path: `${cwd}/${edit}` }, 'The file has been updated.'];
  if (commit) return ['Bash', { command: `git commit -m "${commit}"` }, `[main 1a2b3c4] ${commit}`];
  return ['Bash', { command: run }, fails ? `Exit code 1\n${fails}` : 'Done.'];
}

function recordsOf(step, id, cwd) {
  const from = (type, content) => ({ type, gitBranch: step.branch, message: { role: type, content } });
  if (step.title) return [{ type: 'ai-title', aiTitle: step.title }];
  if (step.prompt) return [from('user', step.prompt)];
  if (step.reply) return [from('assistant', [{ type: 'text', text: step.reply }])];
  const [name, input, content] = callOf(step, cwd);
  return [
    from('assistant', [{ type: 'tool_use', id, name, input }]),
    from('user', [{ type: 'tool_result', tool_use_id: id, content, is_error: Boolean(step.fails) }]),
  ];
}

/** A step is { prompt }, { reply }, { run, fails? }, { edit }, { commit } or { title }. Each takes a minute. */
export function holdWork(dory, { id, cwd, day = '2026-03-02', client = '.claude' }, steps) {
  const records = steps.flatMap((step, at) =>
    recordsOf(step, `${id}.${at}`, cwd).map((record, nth) => ({
      ...record,
      uuid: `${id}.${at}.${nth}`,
      sessionId: id,
      cwd,
      timestamp: new Date(Date.parse(`${day}T09:00:00Z`) + at * 60_000).toISOString(),
    })),
  );
  return dory.write(`${client}/projects/work/${id}.jsonl`, jsonLines(records));
}
