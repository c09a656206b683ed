import { readFileSync } from 'node:fs';
import t from 'tap';
import { eventually } from '../support/scratch.js';
import { proveTurn, proveUninstall, RECALLED, stage, turn } from './turn.js';

t.setTimeout(120_000);
t.test('Claude Code', { timeout: 120_000 }, async (t) => {
  const staged = await stage(t, 'claude');
  const args = (prompt) => ['-p', prompt];
  t.same((await staged.s.ask('setup claude-code')).owed, []);
  await proveTurn(t, staged, 'claude-code', args);

  const [status] = await turn(staged, args('/dory:status'));
  t.ok(status.includes('claude-code hears work memory'), '/dory:status runs');
  const [line] = /\S.* slash recall .*/.exec(
    readFileSync(staged.s.path('.claude/commands/dory/recall.md'), 'utf8').split('dory:start')[1],
  );
  const command = line.replace('<question>', 'staging database port');
  const [, recalled] = await turn(staged, args('/dory:recall staging database port'), [
    { tool: 'Bash', input: { command } },
  ]);
  t.ok(recalled.includes(RECALLED), 'the model may run the line of /dory:recall');

  const typed = 'Add fuzzy matching to the gannet search box.';
  await turn(staged, args(typed));
  await eventually(async () => (await staged.s.ask('task show', { cwd: staged.cwd })).active.text === typed);
  const [next] = await turn(staged, args('/dory:task'));
  t.ok(next.includes(typed), 'a task that was typed into it is in the next conversation');
  await proveUninstall(t, staged, 'claude-code', args);
});
