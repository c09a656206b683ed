// Runs `dory` in a pseudo-terminal. Python makes one the same way on Linux and macOS, and node-gyp needs it anyway.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { argvOf, DORY } from './scratch.js';

const PTY = 'import os, pty, sys; sys.exit(os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:])))';
const SILENCE_MS = 180_000;

/**
 * `replies` are `[prompt, keys]` pairs: each is typed once its prompt appears. `keys` may be a function of
 * what was shown since the last reply. Gives the exit code and the screen. A command that waits for keys which never come
 * fails with its screen.
 */
export async function atTerminal(scratch, command, replies = [], { cwd = scratch.home } = {}) {
  const env = { ...scratch.env, TERM: 'xterm' };
  const child = spawn('python3', ['-c', PTY, process.execPath, DORY, ...argvOf(command)], { cwd, env });
  const waiting = [...replies];
  let screen = '';
  let answeredAt = 0;
  const silence = setTimeout(() => child.kill(), SILENCE_MS);
  child.stdout.setEncoding('utf8').on('data', (chunk) => {
    silence.refresh();
    screen += chunk;
    if (waiting.length === 0 || !waiting[0][0].test(screen.slice(answeredAt))) return;
    const [, keys] = waiting.shift();
    child.stdin.write(typeof keys === 'function' ? keys(screen.slice(answeredAt)) : keys);
    answeredAt = screen.length;
  });
  const [code] = await once(child, 'close');
  clearTimeout(silence);
  if (child.killed) throw new Error(`\`dory ${command}\` stalled before ${waiting[0]?.[0] ?? 'its end'}:\n${screen}`);
  return { code, screen: screen.replaceAll('\r\n', '\n') };
}
