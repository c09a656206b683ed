// A release from unpacking to updating. It needs Node 24 to build, and on a Mac it uses launchd, the Keychain and Seatbelt.
import { execFileSync, spawn } from 'node:child_process';
import { cpSync, existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { unzipSync } from 'fflate';
import t from 'tap';
import { DORY, eventually, ROOT } from '../support/scratch.js';
import { Machine, ON_MAC } from './machine.js';

t.setTimeout(600_000);
const machine = new Machine();
t.teardown(() => machine.remove());
const FACT = 'We moved the API to Fastify.';
const QUESTION = 'Which web framework serves our endpoints?';
const first = await machine.archive('1.0.0');
const failing = (source) =>
  source
    .replace(/MIGRATIONS = \[(.*?)\]/s, 'MIGRATIONS = [$1, "DROP TABLE seals"]')
    .replace(/^function startJobs\(.*$/m, '$& process.exit(9);');
const later = Promise.all([machine.archive('2.0.0'), machine.archive('3.0.0', failing)]);
const server = () => {
  const { command, args } = JSON.parse(readFileSync(join(machine.home, '.claude/.claude.json'), 'utf8')).mcpServers
    .dory;
  return [command, ...args];
};

t.test('it unpacks where there is no Node, Python or compiler, onboards, and answers an assistant', async (t) => {
  const tools = await machine.run(['/bin/sh', '-c', 'for each in node npm python3 cc; do command -v $each; done']);
  if (!ON_MAC) t.equal(tools.stdout, '');
  t.equal((await machine.run(['tar', '-xzf', first])).code, 0);
  machine.write('notes/stack.md', `${FACT}\n`);
  machine.write('.claude/settings.json', '{}');
  const service = ON_MAC ? [] : ['--no-service'];
  const onboard = await machine.person([
    'onboard',
    '--non-interactive',
    ...service,
    '--source',
    'notes',
    '--assistant',
    'claude-code',
  ]);
  t.match(
    onboard.json?.owed.map(({ step }) => step),
    { length: 1, 0: 'recovery' },
    onboard.stderr,
  );
  await machine.dory('wait memory --until idle --timeout 120');
  t.match((await machine.dory('status')).json, { model: 'ready', peer_check: 'addon' });
  t.match((await machine.dory('keys status')).json, { protection: ON_MAC ? 'keychain' : 'file' });
  t.match(await machine.recall(server(), QUESTION), FACT);

  machine.write('notes/later.md', 'The queue drains at midnight.\n');
  await machine.dory('wait memory --until idle --timeout 120');
  // A hook that is late says nothing, and two more releases are being built meanwhile.
  await later;
  const event = {
    hook_event_name: 'UserPromptSubmit',
    session_id: 'one',
    cwd: join(machine.home, 'notes'),
    prompt: 'when does the queue drain?',
  };
  t.match(
    (await machine.run([server()[0], 'hook', '--assistant', 'claude-code'], { input: JSON.stringify(event) })).stdout,
    'midnight',
  );
  const { findings } = (await machine.dory('doctor --json')).json;
  t.same(
    findings.filter(({ state }) => state === 'broken'),
    [],
  );
  if (ON_MAC) t.match(findings.find(({ check }) => check === 'service').detail, /launchd starts doryd/);
});

t.test('it runs only Dory', async (t) => {
  const script = machine.write('planted.cjs', 'console.log("PLANTED")');
  for (const args of [
    [script],
    ['-e', 'console.log("PLANTED")'],
    ['--require', script],
    ['--inspect'],
    [`--node-options=--require=${script}`],
    [`--program=${script}`],
    ['--program=reader'],
  ])
    t.match(await machine.dory(args), { code: 2, stdout: /^$/, stderr: /CLI_USAGE/ }, args[0]);
  const env = { NODE_OPTIONS: `--require ${script}`, NODE_PATH: machine.home, NODE_TLS_REJECT_UNAUTHORIZED: '0' };
  const { stdout } = await machine.dory('daemon restart', { env });
  t.notMatch(stdout, 'PLANTED');
  t.same(
    readdirSync(machine.root, { recursive: true }).filter((name) => /\.[cm]?js$/.test(name)),
    [],
    'no script lies outside the executable',
  );
  // The mail reader has a dependency that asks for this package if it can have it.
  machine.write(
    '.node_modules/re2',
    `require('fs').writeFileSync(${JSON.stringify(join(machine.home, 'planted'))}, '')`,
  );
  machine.write(
    'in.mbox',
    'From a@example.test Mon Jan  5 10:00:00 2026\nFrom: a@example.test\nSubject: Hi\n\nThe lease ends in May.\n',
  );
  t.match(await machine.person('import in.mbox'), { code: 0 });
  await machine.dory('wait memory --until idle --timeout 120');
  t.notOk(existsSync(join(machine.home, 'planted')), 'no package is loaded from disk');
  if (ON_MAC) return;
  const { pid } = JSON.parse(stdout);
  t.notMatch(readFileSync(`/proc/${pid}/environ`, 'utf8'), 'NODE_');
  // A hook has no listener of its own for the signal, and waits here for its input.
  const hook = spawn(machine.executable, ['hook'], { env: { ...machine.env, NODE_OPTIONS: '--inspect' } });
  await eventually(() => readdirSync(`/proc/${hook.pid}/task`).length > 4);
  hook.kill('SIGUSR1');
  hook.stdin.on('error', () => {}).end();
  t.notMatch(await text(hook.stderr), 'Debugger');
});

t.test('it serves its page, and the bundle for Claude Desktop finds it', async (t) => {
  const { url } = (await machine.person('app --no-open')).json;
  t.equal(await (await fetch(new URL('/page.js', url))).text(), readFileSync(join(ROOT, 'dist/web/page.js'), 'utf8'));

  const folder = join(machine.folder, 'published');
  for (const arch of ['arm64', 'x64'])
    cpSync(
      join(ROOT, 'LICENSE'),
      join(folder, `dory-${JSON.parse(readFileSync(join(ROOT, 'package.json'))).version}-darwin-${arch}.tar.gz`),
    );
  execFileSync(process.execPath, [join(ROOT, 'release/describe.js'), folder, 'https://example.test/dory']);
  const published = (ending) =>
    readFileSync(
      join(
        folder,
        readdirSync(folder).find((name) => name.endsWith(ending)),
      ),
    );
  execFileSync(...(ON_MAC ? ['shasum', ['-a256', '-c', 'SHA256SUMS']] : ['sha256sum', ['-c', 'SHA256SUMS']]), {
    cwd: folder,
  });
  t.match(String(published('SHA256SUMS')), /sha256 arm: +"(\w+)"/.exec(published('.rb'))[1]);
  const components = JSON.parse(published('.cdx.json')).components.map(({ name }) => name);
  t.same(
    ['node', 'onnxruntime-node', 'tap'].map((name) => components.includes(name)),
    [true, true, false],
  );
  const files = unzipSync(published('.mcpb'));
  for (const [name, bytes] of Object.entries(files)) machine.write(`extension/${name}`, bytes);
  const { command, args } = JSON.parse(Buffer.from(files['manifest.json'])).server.mcp_config;
  const started = [command, ...args.map((each) => each.replace(/^\$\{__dirname\}/, join(machine.home, 'extension')))];
  t.match(await machine.recall(started, QUESTION), FACT);
});

t.test('it updates to a second build, and rolls a broken one back', async (t) => {
  const [second, broken] = await later;
  // The Keychain would ask a person whether each build that is signed ad hoc may have the key.
  if (ON_MAC) t.equal((await machine.person('keys protect file')).code, 0);
  else {
    const mine = machine.write('dory/share/other/notes.txt', 'mine');
    t.match((await machine.person(['update', '--from', second])).stderr, /share.other is not Dory's/);
    rmSync(dirname(mine), { recursive: true });
  }
  t.equal((await machine.dory('update --from git+https://example.test/dory.git')).code, 2);
  machine.write('package/package.json', '{}');
  await machine.run(['tar', '-czf', 'other.tgz', 'package']);
  t.match(await machine.person('update --from other.tgz'), {
    code: 1,
    json: { state: 'failed', detail: /not a release/ },
  });
  for (const [archive, code, state] of [
    [second, 0, 'done'],
    [broken, 1, 'rolled_back'],
  ]) {
    t.match(await machine.person(['update', '--from', archive]), { code, json: { state } });
    t.equal(machine.version, '2.0.0');
    t.match(await machine.recall(server(), QUESTION), FACT);
  }
  if (!ON_MAC) {
    await machine.run(['/bin/sh', '-c', 'gzip -dc "$0" | tar --delete dory/lib/dory.node | gzip -1 >lame.tgz', second]);
    t.match((await machine.person('update --from lame.tgz')).json, { state: 'rolled_back', detail: /addon/ });
  }
  t.notMatch(readdirSync(machine.home).join(), '.dory-update');
});

t.test('its store moves to an npm install and back, and its sandbox recalls through the gate', async (t) => {
  await machine.dory('uninstall');
  // The sandbox needs bubblewrap and bash, and npm's Dory needs Node, so this part runs on the host.
  machine.wrapper = [];
  for (const dory of ON_MAC ? [[machine.executable]] : [[process.execPath, DORY], [machine.executable]]) {
    await machine.run([...dory, 'daemon', 'restart']);
    t.equal((await machine.run([...dory, 'setup', 'claude-code', '--yes'])).code, 0);
    t.match(await machine.recall(server(), QUESTION), FACT);
  }
  const inside = await machine.dory([
    'sandbox',
    'run',
    '--json',
    '--assistant',
    'codex',
    '--',
    'sh',
    '-c',
    `dory recall Fastify; cat ${machine.env.DORY_HOME}/store.key`,
  ]);
  t.match(inside.json, { stdout: /moved the API/, stderr: /^cat: .*store.key[^\n]*\n$/ });
  const kept = (script) => machine.dory(['machine', 'exec', 'kept', '--json', '--', 'sh', '-c', script]);
  await machine.dory('sandbox run --keep --name kept -- true');
  await kept('echo first > ~/note');
  t.match(await machine.person('machine backup run kept'), { code: 0 });
  await kept('echo second > ~/note');
  t.match(await machine.person('machine backup restore kept'), { code: 0 });
  t.match((await kept('cat ~/note')).json, { stdout: 'first\n' });
  t.ok(existsSync(machine.executable), 'uninstalling leaves the program to its owner');
});
