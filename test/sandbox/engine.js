import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { argvOf, DORY } from '../support/scratch.js';

const works = (program, ...args) => spawnSync(program, args, { env: { PATH: '/usr/bin:/bin' } }).status === 0;

/** tap's options for a test that needs the real engine. */
export const ENGINE = {
  skip:
    !(works('bwrap', '--unshare-all', '--ro-bind', '/', '/', 'true') && works('socat', '-V') && works('rg', '-V')) &&
    'needs bubblewrap with user namespaces, socat and ripgrep',
};

/** Runs each shell snippet in one sandbox, and gives what it printed with its status at the end. */
export async function probe(scratch, flags, snippets, options) {
  const script = Object.values(snippets).map((snippet) => `(${snippet}) 2>&1; printf '[%s]\\0' $?`);
  const argv = ['sandbox', 'run', '--json', ...argvOf(flags), '--', 'bash', '-c', script.join('\n')];
  const { stdout, manifest } = await scratch.ask(argv, options);
  const printed = stdout.split('\0');
  return { manifest, ...Object.fromEntries(Object.keys(snippets).map((name, at) => [name, printed[at]])) };
}

/** A command that is under way: it has printed its first line, and `done` gives the rest. */
export async function underWay(scratch, flags, script) {
  const argv = [DORY, 'sandbox', 'run', ...argvOf(flags), '--', 'bash', '-c', `echo ready; read; ${script}`];
  const child = spawn(process.execPath, argv, { cwd: scratch.home, env: scratch.env });
  await once(child.stdout, 'data');
  const done = Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
  return {
    child,
    proceed: () => child.stdin.write('\n'),
    done: done.then(([stdout, stderr, [code]]) => ({ stdout, stderr, code })),
  };
}

/** Whether any process has this in its arguments. */
export function isRunning(mark) {
  return readdirSync('/proc').some((pid) => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, 'utf8').includes(mark);
    } catch {
      return false;
    }
  });
}
