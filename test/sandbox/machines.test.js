import { existsSync, mkdirSync, readdirSync, renameSync, symlinkSync } from 'node:fs';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import t from 'tap';
import { ANSWER_SCHEMAS } from '../../src/contract/answers/index.ts';
import { Hosted, refusal } from '../support/in-process.js';
import { DORY, eventually, Scratch } from '../support/scratch.js';
import { ENGINE, isRunning, underWay } from './engine.js';

const WORK = 'The staging database listens on port 6543.';

t.setTimeout(300_000);
const dory = await Hosted.onboarded(t);
await dory.import([WORK], '--domain work');
await dory.idle();
dory.write('project/src/main.txt', 'plain code');
const ask = (verb, input = {}) => dory.as('cli', { folder: dory.home }).ask(verb, input);
const exec = (script, ...flags) => dory.ask(['machine', 'exec', 'dev', '--json', ...flags, '--', 'sh', '-c', script]);
const onDisk = () => readdirSync(`${dory.doryHome}/sandboxes`);

/** A kept sandbox in which nothing has run. */
async function kept(name, terms = {}) {
  const { run } = await ask('sandbox begin', { keep: true, name, ...terms });
  return ask('sandbox finish', { run, endedBy: 'exited', exitCode: 0 });
}

async function control(t, ...flags) {
  const client = new Client({ name: 'test-client', version: '1.0.0' });
  const args = [DORY, 'mcp', 'control', ...flags];
  await client.connect(new StdioClientTransport({ command: process.execPath, args, cwd: dory.home, env: dory.env }));
  t.teardown(() => client.close());
  return async (name, given = {}) => {
    const { content, isError } = await client.callTool({ name: `dory.${name}`, arguments: given });
    const body = JSON.parse(content[0].text);
    return isError ? body : ANSWER_SCHEMAS[body.contract].parse(body);
  };
}

t.test('a kept sandbox keeps its files and its grants, and rolls a run back', ENGINE, async (t) => {
  const appearing = ask('wait machine', { name: 'dev', timeout: 200 });
  await dory.ask('sandbox run --json --keep --name dev --mount project -- sh -c "echo one > ~/file"');
  t.match(await appearing, { target: 'machine', until: 'running', reached: true });
  const undone = await exec('echo two > ~/file; mkdir -p ~/shut/in; chmod 0 ~/shut; cat ~/file', '--rollback');
  t.match(undone, { schema: 'dev.dory.machine.exec', stdout: 'two\n', rolled_back: true });
  t.equal((await exec(`ls ~; cat ~/file ${dory.home}/project/src/main.txt`)).stdout, 'file\none\nplain code');

  t.match(await dory.ask('machine list'), { machines: { length: 1, 0: { name: 'dev', last_run: { exit_code: 0 } } } });
  t.match(
    (await dory.dory('sandbox inspect dev --human')).stdout,
    /an OS sandbox \(bubblewrap\), not a virtual machine/,
  );
  t.match(await refusal(ask('sandbox begin', { reuse: 'dev', network: 'full' })), { message: /--network cannot go/ });
  t.match(await refusal(ask('sandbox begin', { keep: true, name: 'dev' })), { message: /kept as dev already/ });
  renameSync(dory.path('project'), dory.path('moved'));
  symlinkSync(dory.home, dory.path('project'));
  t.match(await refusal(ask('sandbox begin', { reuse: 'dev' })), { message: /through a link/ });
  renameSync(dory.path('project'), dory.path('link'));
  renameSync(dory.path('moved'), dory.path('project'));
});

t.test('a kill ends its commands and deletes it', ENGINE, async (t) => {
  const { done } = await underWay(dory, '--reuse dev', 'true');
  t.match(await refusal(ask('sandbox begin', { reuse: 'dev', rollback: true })), { code: 'SANDBOX_BUSY' });
  t.match(await refusal(ask('wait machine', { name: 'dev', until: 'idle', timeout: 0 })), { code: 'WAIT_TIMEOUT' });
  t.match(await dory.ask('sandbox kill dev'), { schema: 'dev.dory.sandbox.manifest', state: 'stopped' });
  t.match(await done, { code: 137, stderr: /its sandbox was killed/ });
  t.same(onDisk(), []);
  t.match(await dory.dory('machine exec dev -- true'), { code: 1, error: { code: 'NOT_FOUND' } });
});

t.test('the endpoint and the time to live outlast a restart of the daemon', ENGINE, async (t) => {
  const flags = '--keep --name brief --ttl-seconds 3000 --assistant some-bot';
  const { child, proceed, done } = await underWay(dory, flags, 'dory scope; read');
  await kept('idle', { ttlSeconds: 3000 });
  await kept('lasting');
  await dory.restart();
  await ask('sandbox list');
  const answered = new Promise((resolve) => child.stdout.once('readable', resolve));
  proceed();
  await answered;

  await eventually(() => dory.services.rateLimits.open === 1);
  dory.now += 3_000_000;
  await ask('wait machine', { name: 'brief', until: 'stopped', timeout: 200 });
  t.match(await done, { code: 137, stdout: /"assistant":"some-bot"/, stderr: /its sandbox expired/ });
  await kept('overdue', { ttlSeconds: 60 });
  await dory.stop();
  dory.now += 60_000;
  mkdirSync(`${dory.doryHome}/sandboxes/sbx_orphaned`);
  await dory.start();
  t.ok(await eventually(() => onDisk().length === 1), 'unasked, the daemon deletes what expired or was left');
  t.match((await ask('machine list')).machines, { length: 1, 0: { name: 'lasting' } });
});

t.test('a command does not outlive its caller, and an owed rollback is made', ENGINE, async (t) => {
  const mark = `86401.${process.pid}`;
  const { child, proceed, done } = await underWay(dory, '--reuse lasting --rollback', `touch ~/x; sleep ${mark}`);
  const { home } = await ask('sandbox inspect', { name: 'lasting' });
  proceed();
  await eventually(() => existsSync(`${home}/x`));
  child.kill('SIGKILL');
  await done;
  t.ok(await eventually(() => !isRunning(mark) && dory.services.rateLimits.open === 0));
  dory.now += 60_000;
  t.match(await ask('sandbox inspect', { name: 'lasting' }), { active_runs: 0, last_run: { ended_by: 'lost' } });
  t.notOk(existsSync(`${home}/x`));
});

t.test('the control server gets only what the person has allowed', ENGINE, async (t) => {
  const [call, readOnly] = await Promise.all([control(t), control(t, '--read-only')]);
  const rings = { error: { code: 'HUMAN_ACTION_REQUIRED' } };
  const command = ['cat', dory.path('project/src/main.txt')];
  for (const tool of ['sandbox_run', 'machine_exec'])
    t.match(await readOnly(tool, { command }), { error: { message: /--read-only/ } });
  t.match(await readOnly('machine_list'), { machines: [{ name: 'lasting' }] });
  t.match(await readOnly('wait', { target: 'machine', name: 'lasting' }), { reached: true });
  t.match(await call('sandbox_run', { command }), { exit_code: 1, stderr: /No such file/ }, 'a bare one needs nothing');
  t.match(await call('sandbox_run', { command, secretEnv: ['TZ'] }), { error: { code: 'CLI_USAGE' } });

  const asked = await call('sandbox_run', { command, mount: ['project'] });
  t.match(asked, rings);
  const { approved } = await dory.person(`approve ${asked.error.details.intent}`);
  const inner = { command, mount: ['project/src'], keep: true, name: 'own' };
  t.match(await call('sandbox_run', inner), { stdout: 'plain code' });
  await dory.person('sandbox allow --network outbound --allow-network a.test');
  const outbound = { network: 'outbound', allowNetwork: ['a.test'] };
  for (const more of [{ mount: ['project:rw'] }, { mount: ['link'] }, { network: 'full' }, { assistant: 'codex' }])
    t.match(await call('sandbox_run', { command, ...more }), rings, JSON.stringify(more));
  t.match(
    await call('sandbox_run', { command, mount: ['project'], ...outbound }),
    rings,
    'two allowances do not add up',
  );

  t.match(await call('machine_exec', { name: 'lasting', command }), rings, 'one made at a shell is allowed by name');
  t.match(await call('sandbox_run', { reuse: 'lasting', command }), rings);
  await dory.person('sandbox allow --machine lasting');
  t.match(await call('machine_exec', { name: 'lasting', command: ['true'] }), { exit_code: 0 });
  await ask('sandbox kill', { name: 'lasting' });
  await kept('lasting');
  t.match(await call('machine_exec', { name: 'lasting', command }), rings, 'and not its namesake');

  t.match(await call('machine_exec', { name: 'own', command }), { stdout: 'plain code' });
  await dory.ask(`sandbox disallow ${approved[0].answer.allowance_id}`);
  t.match(await call('machine_exec', { name: 'own', command }), rings);
});

t.test('erasing Dory ends its sandboxes and leaves none of their files', ENGINE, async (t) => {
  const scratch = await Scratch.onboarded(t);
  await scratch.ask('sandbox run --json --keep --name dev -- true');
  await scratch.person('machine backup run dev');
  const { done } = await underWay(scratch, '--reuse dev', 'true');
  await scratch.person('uninstall --erase');
  t.match(await done, { code: 137 });
  for (const folder of ['sandboxes', 'machine-backups']) t.notOk(existsSync(`${scratch.doryHome}/${folder}`));
});
