// Runs Dory's main job on examples/ in a scratch home, and removes it again. It exits 1 if a step goes otherwise
// than it says. Given the path of an installed `dory`, it runs that one.
import { spawnSync } from 'node:child_process';
import { cpSync, mkdtempSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';

const root = join(import.meta.dirname, '..');
const program = process.argv[2] ?? join(root, 'bin/dory.cjs');
const home = mkdtempSync('/tmp/dory-demo-');
const env = { HOME: home, DORY_HOME: join(home, '.dory'), PATH: `${dirname(process.execPath)}:/usr/bin:/bin` };

function dory(args, { person = false, exits = 0, shows = [], hides = [] } = {}) {
  const words = [...args, ...(person ? ['--passphrase-stdin'] : [])];
  console.log(`\n$ dory ${words.map((word) => (word.includes(' ') ? `"${word}"` : word)).join(' ')}`);
  const input = person ? 'the demo passphrase\n' : '';
  const { status, stdout, stderr } = spawnSync(program, [...words, '--human'], {
    cwd: home,
    env,
    input,
    encoding: 'utf8',
  });
  const output = `${stdout}${stderr}`.trimEnd();
  console.log(output + (status === 0 ? '' : `\n(exit ${status})`));
  if (status !== exits || shows.some((text) => !output.includes(text)) || hides.some((text) => output.includes(text))) {
    throw new Error('That step did not go as it should.');
  }
}

function heading(text) {
  console.log(`\n\n== ${text}`);
}

try {
  cpSync(join(root, 'examples/claude'), join(home, '.claude'), { recursive: true });
  cpSync(join(root, 'examples/shop'), join(home, 'shop'), { recursive: true });

  heading('The person sets Dory up, and connects their Claude Code history and a project folder');
  dory(['onboard', '--non-interactive', '--no-service', '--no-model'], {
    person: true,
    exits: 4,
    shows: ['recovery card'],
  });
  dory(['source', 'connect', '--kind', 'claude-code'], { person: true });
  dory(['source', 'add-root', 'shop', '--domain', 'work'], { person: true });
  dory(['wait', 'memory', '--until', 'idle']);

  heading('An assistant asks, and gets their own dated words; the password was never stored');
  dory(['recall', 'why did we move to Fastify?'], { shows: ['2026-03-02', 'schema validation'] });
  dory(['recall', 'how do I deploy to staging?'], { shows: ['eu-west'], hides: ['tr0ub4dor'] });

  heading('It is not told about their health, or what their journal says');
  dory(['recall', 'what about the API launch?'], { shows: ['load test'], hides: ['chemotherapy', 'quitting'] });

  heading('The person, with their passphrase, sees what was withheld and why');
  dory(['brain', 'list', '--text', 'API launch', '--reveal'], { person: true, shows: ['chemotherapy', 'quitting'] });

  heading('The assistant tries to widen its own reach, and is refused');
  dory(['permissions', 'set', 'cli', '--sharing', 'work,personal', '--topics', 'all'], { exits: 4 });

  heading('Every delivery is on record');
  dory(['ledger', 'list']);
  dory(['ledger', 'verify'], { shows: ['4 records'] });
} catch (error) {
  console.error(`\n${error.message}`);
  process.exitCode = 1;
} finally {
  spawnSync(program, ['daemon', 'stop'], { env });
  rmSync(home, { recursive: true, force: true });
  console.log('\nThe daemon is stopped and the scratch home removed.');
}
