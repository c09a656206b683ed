import { existsSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { ENGINE } from '../sandbox/engine.js';
import { DORY } from '../support/scratch.js';
import { RECALLED, stage, turn } from './turn.js';

t.setTimeout(120_000);
t.test('Claude Code in a sandbox', { ...ENGINE, timeout: 120_000 }, async (t) => {
  const staged = await stage(t, 'claude');
  const { s, model, cwd, command } = staged;
  s.write('project/Journal/day.md', 'CANARY4');
  const args = [
    ...[DORY, 'sandbox', 'run', '--assistant', 'claude-code', '--mount', `${cwd}:rw`],
    ...['--mount', realpathSync(join(import.meta.dirname, 'node_modules')), '--secret-env', 'ANTHROPIC_API_KEY'],
    ...['--network', 'outbound', '--allow-network', new URL(model.url).host],
    ...['--', 'env', `ANTHROPIC_BASE_URL=${model.url}`, 'CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1'],
    ...[realpathSync(command), '-p', 'Good morning.', '--allowedTools', 'Bash'],
  ];
  const look = `touch made; cat Journal/day.md "${s.env.DORY_HOME}/store.key"`;
  const [first, recalled, looked] = await turn(
    { ...staged, command: process.execPath, env: { ...s.env, ANTHROPIC_API_KEY: 'dummy' } },
    args,
    [
      { tool: 'dory_recall', input: { question: 'Which port does the staging database listen on?' } },
      { tool: 'Bash', input: { command: look } },
    ],
  );

  t.same([first.includes(RECALLED), recalled.includes(RECALLED)], [false, true], 'it recalls, with no setup by hand');
  t.ok(existsSync(join(cwd, 'made')), 'its shell works in the project');
  t.match(
    looked,
    /day\.md: Permission denied.*store\.key.*: No such file/,
    'and reads neither the journal nor the key',
  );
  t.notOk(model.heard.some((body) => body.includes('CANARY')));
  t.notOk(existsSync(s.path('.claude.json')), "the person's own settings are untouched");
});
