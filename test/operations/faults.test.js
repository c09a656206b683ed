// What goes wrong with a machine, done to a real daemon. Each fault has a name, and its remedy is run as given.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { DAY } from '../../src/platform/clock.ts';
import { enrolCheaply, PASSPHRASE } from '../support/enrolment.js';
import { Hosted, refusal } from '../support/in-process.js';
import { DORY, ROOT, Scratch } from '../support/scratch.js';
import { withSystemd } from '../support/systemctl.js';

const FASTIFY = 'We moved the API to Fastify.';
const stagesOf = ({ stages }) => Object.fromEntries(stages.map((stage) => [stage.name, stage]));
const follow = (scratch, { remediation }) => scratch.ask(remediation[0].argv.slice(1));

const dory = await Scratch.onboarded(t);
await dory.import([FASTIFY], '--domain work');

t.test('a deleted socket is named, and the same daemon makes it again', async (t) => {
  const { pid } = await dory.ask('daemon status');
  rmSync(dory.socket);
  const { code, error } = await dory.dory('recall Fastify');
  t.match([code, error], [3, { code: 'DAEMON_UNREACHABLE', details: { cause: 'socket_deleted' } }]);
  t.match(await dory.ask('repair socket'), { dry_run: true, needed: true, applied: false });
  const ready = await dory.dory('readiness');
  t.match(stagesOf(ready.json), {
    service: { state: 'ready' },
    socket: { state: 'blocked', owner: 'agent', remediation: error.remediation },
    store: { state: 'waiting' },
  });
  t.same([ready.code, ready.error.code], [1, 'NOT_READY'], 'so the dry run changed nothing');
  t.match(await follow(dory, error), { applied: true });
  t.equal((await dory.ask('daemon status')).pid, pid);

  rmSync(dory.socket);
  t.not((await dory.ask('daemon restart')).pid, pid, 'stopping finds it too');
});

t.test('a wait sees a killed daemon go, and the repair starts another', async (t) => {
  const stopped = dory.ask('wait daemon --until stopped --timeout 120');
  process.kill((await dory.ask('daemon status')).pid, 'SIGKILL');
  t.match(await stopped, { schema: 'dev.dory.wait', target: 'daemon', until: 'stopped' });
  t.match(await dory.dory('wait daemon --timeout 0'), {
    code: 5,
    error: { code: 'WAIT_TIMEOUT', details: { state: 'stopped' } },
  });
  const running = dory.ask('wait engine --until ready --timeout 120');
  t.match(await dory.ask('repair socket --apply'), { applied: true, found: /stale/ });
  t.match(await running, { target: 'engine', reached: true });
});

t.test('another build of the same version is exit 3, and can replace the daemon', async (t) => {
  for (const part of ['bin', 'dist', 'package.json'])
    cpSync(join(ROOT, part), dory.path('next', part), { recursive: true });
  const next = { program: dory.path('next/bin/dory.cjs') };
  symlinkSync(join(ROOT, 'node_modules'), dory.path('next/node_modules'));
  const build = dory.write('next/dist/bundles/build.id', 'the next one');
  const { code, error } = await dory.dory('status', next);
  t.match([code, error], [3, { code: 'DAEMON_OTHER_BUILD', details: { stale: 'daemon' } }]);
  await dory.ask(error.remediation[0].argv.slice(1), next);
  t.equal((await dory.dory('status')).code, 3, 'now this is the other build');

  const installed = readFileSync(build, 'utf8');
  t.ok((await dory.raw({ verb: 'status', build: installed })).answer, 'a server from before the upgrade carries on');
  t.match(
    (await dory.raw({ verb: 'status', build: installed, protocol: 0 })).error,
    { code: 'DAEMON_OTHER_BUILD', details: { stale: 'client' }, hint: /Restart the assistant/ },
    'or, if the protocol has changed, is told what to do',
  );
  t.match(await dory.ask('repair socket --apply'), { applied: true });
});

t.test(
  'a service that is not loaded is found and mended',
  { skip: process.platform !== 'linux' && 'needs systemd' },
  async (t) => {
    const calls = withSystemd(dory);
    t.match(await dory.ask('repair service'), { needed: true, applied: false });
    t.notMatch(calls().join(), /enable /);
    await dory.ask('repair service --apply');
    rmSync(dory.path('systemctl.enabled'));
    const { service } = stagesOf(await dory.ask('readiness'));
    t.match(service, { state: 'degraded', owner: 'agent' });
    await follow(dory, service);
    t.match(await dory.ask('repair service'), { needed: false });
  },
);

t.test('with the clock set back nothing is misdated, and recall goes on', async (t) => {
  const hosted = await Hosted.onboarded(t);
  const note = (text) => hosted.as('codex').ask('note add', { text });
  await note(FASTIFY);
  hosted.now -= 30 * DAY;
  await hosted.restart();
  const error = await refusal(note('The API runs on Express.'));
  t.match(error, { code: 'CLOCK_SET_BACK', details: { behind_ms: 30 * DAY } });
  t.match(await hosted.as('codex').ask('recall', { question: 'Fastify' }), { lines: [{ text: FASTIFY }] });
  t.match(stagesOf((await hosted.dory('readiness')).json).store, { code: 'CLOCK_SET_BACK', owner: 'person' });
  hosted.now += 30 * DAY;
  await t.resolves(note('The clock is right again.'));

  hosted.now -= 30 * DAY;
  t.match(await hosted.as('cli').ask('repair clock', {}), { needed: true, applied: false });
  await follow(hosted, await refusal(note('It was wrong before.')));
  await hosted.restart();
  await t.resolves(note('It was wrong before.'), 'an accepted clock stays accepted');
  t.match(await hosted.as('cli').ask('ledger verify', {}), { ok: true });
});

/** A scratch home whose Dory home is a small disk of its own, in a mount namespace that ends with the test. */
class OnSmallDisk extends Scratch {
  static obstacle() {
    const { status } = spawnSync('unshare', ['--mount', 'mount', '-t', 'tmpfs', 'tmpfs', '/mnt']);
    return status !== 0 && 'needs a mount namespace';
  }

  async mount() {
    mkdirSync(this.doryHome);
    const script = 'mount -t tmpfs -o size=8m,mode=700 tmpfs "$DORY_HOME" && echo && cat';
    this.holder = spawn('unshare', ['--mount', 'sh', '-c', script], { env: this.env });
    await once(this.holder.stdout, 'data');
    this.disk = `/proc/${this.holder.pid}/root${this.doryHome}`;
    this.enter = ['--mount', `--target=${this.holder.pid}`];
    const inside = `const { status } = require('child_process').spawnSync('nsenter',
      [...${JSON.stringify([...this.enter, process.execPath, DORY])}, ...process.argv.slice(2)], { stdio: 'inherit' });
      process.exitCode = status`;
    this.program = this.write('inside.cjs', inside);
    await enrolCheaply({ DORY_HOME: this.path('made') });
    cpSync(this.path('made'), this.disk, { recursive: true });
  }

  remount(mode) {
    return spawnSync('nsenter', [...this.enter, 'mount', '-o', `remount,${mode}`, this.doryHome]).status;
  }

  dory(command, options) {
    return super.dory(command, { ...options, program: this.program });
  }

  async stop() {
    await super.stop();
    this.holder.stdin.end();
  }
}

t.test('on a disk of its own', { skip: OnSmallDisk.obstacle() }, async (t) => {
  const small = new OnSmallDisk();
  t.teardown(() => small.remove());
  await small.mount();
  await small.ask('daemon start');
  await small.import([FASTIFY], '--domain work');
  const filler = join(small.disk, 'filler');
  const fill = () => t.throws(() => writeFileSync(filler, Buffer.alloc(8 << 20), { flag: 'a' }), { code: 'ENOSPC' });

  // A fresh start leaves the write-ahead log no room of its own to write into.
  await small.ask('daemon restart');
  const { entries } = await small.ask('ledger verify');
  fill();
  const { code, stdout, error } = await small.dory('recall Fastify');
  t.match(
    [code, stdout, error],
    [1, /^$/, { code: 'DISK_FULL', hint: /Free some space/ }],
    'nothing is said unrecorded',
  );
  const passphrase = { input: `${PASSPHRASE}\n` };
  t.match(await small.dory('remember "I use pnpm" --passphrase-stdin', passphrase), { error: { code: 'DISK_FULL' } });
  t.match(stagesOf((await small.dory('readiness')).json).store, {
    state: 'blocked',
    code: 'DISK_FULL',
    owner: 'person',
  });
  rmSync(filler);
  t.same(await small.recalled('Fastify'), [FASTIFY], 'with room again, the same daemon answers');
  t.equal((await small.ask('ledger verify')).entries, entries + 1);

  await small.ask('daemon stop');
  fill();
  t.match(await small.dory('daemon start'), { code: 1, error: { code: 'DISK_FULL' } });
  rmSync(filler);

  t.equal(small.remount('ro'), 0);
  const refused = await small.dory('daemon start');
  t.match(refused, { code: 1, error: { code: 'HOME_READ_ONLY' } });
  t.match(stagesOf((await small.dory('readiness')).json).store, { state: 'blocked', code: 'HOME_READ_ONLY' });
  t.equal(small.remount('rw'), 0);
  await follow(small, refused.error);
  t.same(await small.recalled('Fastify'), [FASTIFY]);
});
