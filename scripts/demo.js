// Runs Dory's main job on examples/ in a scratch home, and removes it again. It exits 1 if a step goes otherwise
// than it says. Given the path of an installed `dory`, it runs that one.
import { spawn, spawnSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { cpSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { createInterface } from 'node:readline';

const root = join(import.meta.dirname, '..');
const program = process.argv[2] ?? join(root, 'bin/dory.cjs');
const home = mkdtempSync('/tmp/dory-demo-');
const env = { HOME: home, DORY_HOME: join(home, '.dory'), PATH: `${dirname(process.execPath)}:/usr/bin:/bin` };

function expect(output, { shows = [], hides = [] }, ended = true) {
  if (!ended || shows.some((text) => !output.includes(text)) || hides.some((text) => output.includes(text))) {
    throw new Error('That step did not go as it should.');
  }
}

function dory(args, { person = false, exits = 0, ...expected } = {}) {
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
  expect(output, expected, status === exits);
}

/** Calls one of Dory's tools over MCP, as Codex would. */
async function codex(name, given, expected) {
  console.log(`\ncodex> ${name} ${JSON.stringify(given)}`);
  const server = spawn(program, ['mcp', 'serve', '--assistant', 'codex'], { cwd: home, env, timeout: 60_000 });
  const closed = once(server, 'close');
  const replies = createInterface({ input: server.stdout })[Symbol.asyncIterator]();
  const send = (message) => server.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
  const clientInfo = { name: 'demo', version: '1' };
  send({ id: 1, method: 'initialize', params: { protocolVersion: '2025-06-18', capabilities: {}, clientInfo } });
  await replies.next();
  send({ method: 'notifications/initialized' });
  send({ id: 2, method: 'tools/call', params: { name, arguments: given } });
  const { value = '{}' } = await replies.next();
  server.stdin.end();
  await closed;
  const text = JSON.parse(value).result?.content[0].text ?? value;
  console.log(text);
  expect(text, expected);
  return text;
}

function heading(text) {
  console.log(`\n\n== ${text}`);
}

try {
  // With a key file there already, the demo leaves a Mac's Keychain alone.
  mkdirSync(env.DORY_HOME, { mode: 0o700 });
  writeFileSync(join(env.DORY_HOME, 'store.key'), randomBytes(32).toString('hex'), { mode: 0o600 });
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

  heading('Codex meets an error that Claude Code has met before');
  const error = 'function uuid_generate_v4() does not exist';
  const recalled = await codex('dory_recall', { question: error }, { shows: ['$ npm run migrate', '→ failed'] });

  heading('It reads on to the fix');
  const [ref] = /^#\w{6}(?=.*→ failed)/m.exec(recalled);
  await codex('dory_open', { ref }, { shows: ['--from-scratch', 'uuid-ossp extension'], hides: ['Let me check'] });

  heading('The person finds the conversation that changed a file, and how to take it up again');
  const id = '5b1f0c9e-7d42-4a86-9c3e-2f8a61d0b7c4';
  dory(['conversation', 'list', '--file', '001-orders.sql'], { shows: [id, 'Mend the orders migration'] });
  dory(['conversation', 'resume', id], { shows: [`claude --resume ${id}`] });

  heading('An assistant also gets their own dated words; the password was never stored');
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
  dory(['ledger', 'verify'], { shows: ['8 records'] });
} catch (error) {
  console.error(`\n${error.message}`);
  process.exitCode = 1;
} finally {
  spawnSync(program, ['daemon', 'stop'], { env });
  rmSync(home, { recursive: true, force: true });
  console.log('\nThe daemon is stopped and the scratch home removed.');
}
