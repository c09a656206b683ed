import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { stripVTControlCharacters } from 'node:util';
import t from 'tap';
import { eventually } from '../support/scratch.js';
import { proveTurn, proveUninstall, stage } from './turn.js';

// Without --no-daemon Codex would leave a background server running.
const PTY =
  'import pty, sys; pty.spawn(["/bin/sh", "-c", \'/bin/stty rows 40 cols 120; exec "$0" --no-daemon\', sys.argv[1]])';

/** The owed step, as the person takes it: start Codex at a terminal and choose "Trust all and continue". */
async function trustHooks({ s, command, cwd, env }) {
  const child = spawn('/usr/bin/python3', ['-c', PTY, command], { cwd, env: { ...env, TERM: 'xterm' } });
  const closed = once(child, 'close');
  let screen = '';
  child.stderr.on('data', (chunk) => {
    screen += chunk;
  });
  child.stdin.on('error', () => {});
  child.stdout.setEncoding('utf8').on('data', (chunk) => {
    if (chunk.includes('\x1b[6n')) child.stdin.write('\x1b[1;1R');
    screen += stripVTControlCharacters(chunk).replace(/\s/g, '');
  });
  const trusted = () => readFileSync(s.path('.codex/config.toml'), 'utf8').match(/trusted_hash/g)?.length === 2;
  try {
    await eventually(() => screen.includes('Trustallandcontinue'));
    // Codex drops keys that arrive as the question appears.
    await eventually(() => trusted() || !child.stdin.write('2\r'));
  } catch (error) {
    throw new Error(`Codex did not take the answer. Its screen ended: ${screen.slice(-600)}`, { cause: error });
  } finally {
    child.kill();
    await closed;
  }
}

t.setTimeout(120_000);
t.test('Codex', { timeout: 120_000 }, async (t) => {
  const staged = await stage(t, 'codex');
  const args = (prompt) => ['exec', '--skip-git-repo-check', prompt];
  t.match((await staged.s.ask('setup codex')).owed, [{ step: 'trust_hooks', argv: ['codex'] }]);
  await trustHooks(staged);
  await proveTurn(t, staged, 'codex', args);
  await proveUninstall(t, staged, 'codex', args);
});
