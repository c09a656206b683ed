import { readdirSync } from 'node:fs';
import t from 'tap';
import { proveTurn, proveUninstall, RECALLED, stage, turn } from './turn.js';

t.setTimeout(120_000);
t.test('Gemini CLI', { timeout: 120_000 }, async (t) => {
  const staged = await stage(t, 'gemini');
  const args = (prompt) => ['-m', 'gemini-2.5-flash', '-p', prompt];
  t.same((await staged.s.ask('setup gemini-cli')).owed, []);
  await proveTurn(t, staged, 'gemini-cli', args);

  // At a terminal Gemini CLI asks before a command's shell line. The flag stands for that yes.
  const words = `what's the staging database port? $(: >a) \`: >b\` "; : >c`;
  const [recall] = await turn(staged, ['--approval-mode=yolo', ...args(`/dory:recall ${words}`)]);
  t.same(
    [recall.includes(RECALLED), readdirSync(staged.cwd)],
    [true, []],
    '/dory:recall runs, and its words stay words',
  );
  await proveUninstall(t, staged, 'gemini-cli', args);
});
