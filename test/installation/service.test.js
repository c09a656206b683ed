import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import timers from 'node:timers/promises';
import t from 'tap';
import { doryPaths } from '../../src/platform/paths.ts';
import { launchd } from '../../src/platform/service/launchd.ts';
import { Service } from '../../src/platform/service.ts';
import { refusal } from '../support/in-process.js';
import { eventually, Scratch } from '../support/scratch.js';
import { withSystemd } from '../support/systemctl.js';

const onLinux = { skip: process.platform !== 'linux' && 'systemd is for Linux' };

t.test('the service takes the daemon over, and starts it from then on', onLinux, async (t) => {
  const s = await Scratch.onboarded(t);
  const unit = s.path('.config/systemd/user/doryd.service');
  t.match(await s.dory('daemon install'), { code: 1, error: { code: 'SERVICE_UNAVAILABLE' } });
  t.notOk(existsSync(unit), 'without a service manager nothing is written');

  const calls = withSystemd(s);
  const { pid } = await s.ask('daemon status');
  t.match(await s.ask('daemon install'), { manager: 'systemd', state: 'installed', changed: true, file: unit });
  const taken = await s.ask('daemon status');
  t.not(taken.pid, pid);
  t.match(await s.ask('daemon install'), { changed: false });
  t.equal((await s.ask('daemon status')).pid, taken.pid);
  await s.ask('daemon restart');
  t.match(calls().join('\n'), /enable --now doryd.service.*\nstart doryd.service/s);

  const other = { env: { DORY_HOME: s.path('other') } };
  t.match(await s.dory('daemon install', other), { code: 1, error: { message: /another Dory home/ } });
  t.match(await s.ask('daemon uninstall', other), { changed: false, state: 'other_home' });

  t.match(await s.ask('daemon uninstall'), { changed: true, state: 'absent' });
  t.equal((await s.dory('status')).code, 3);
});

/** A launchctl that answers each verb with the next of its codes, and then with 0. */
function onMac(t, codes, home = '.dory') {
  const s = new Scratch();
  t.teardown(() => rmSync(s.home, { recursive: true }));
  for (const [verb, list] of Object.entries(codes)) s.write(`codes/${verb}`, `${list.join('\n')}\n`);
  const script = `#!/bin/sh
echo "$1" >>"$HOME/calls"
code=$(head -n 1 "$HOME/codes/$1" 2>/dev/null)
[ -z "$code" ] || { tail -n +2 "$HOME/codes/$1" >"$HOME/rest"; mv "$HOME/rest" "$HOME/codes/$1"; }
exit \${code:-0}
`;
  chmodSync(s.write('fakes/launchctl', script), 0o755);
  const env = { ...s.env, DORY_HOME: s.path(home), PATH: `${s.path('fakes')}:${s.env.PATH}` };
  const calls = () => readFileSync(s.path('calls'), 'utf8').trim().split('\n');
  return { s, calls, service: new Service(doryPaths(env), env, launchd(env)) };
}

t.test('the LaunchAgent is a property list whatever the home is called', async (t) => {
  const name = `R&D <"it's" $& 50%>`;
  const { s, service } = onMac(t, {}, name);
  t.equal(await service.install(), null);
  const read = 'import json, plistlib, sys; print(json.dumps(plistlib.load(open(sys.argv[1], "rb"))))';
  const plist = JSON.parse(execFileSync('python3', ['-c', read, service.state.file]));
  t.has(plist, {
    Label: 'dev.dory.doryd',
    ProgramArguments: [s.path(name, 'bin/doryd')],
    EnvironmentVariables: { DORY_HOME: s.path(name) },
    KeepAlive: { SuccessfulExit: false },
    Umask: 0o077,
    MaterializeDatalessFiles: true,
  });
  t.match(execFileSync(plist.ProgramArguments[0], ['--version'], { env: {}, encoding: 'utf8' }), /^\d+\.\d+\.\d+/);
  t.equal(service.state.state, 'installed');
  const { file } = service.state;
  s.write(file, readFileSync(file, 'utf8').replace(/<key>Materialize.*\s*<true\/>/, ''));
  t.match(service.state, { state: 'stale', reason: /earlier Dory/ });
  await service.install();
  s.write(`${name}/bin/doryd`, 'another Node');
  t.equal(service.state.state, 'stale');
});

t.test("launchctl's exit codes", async (t) => {
  t.teardown(syncBuiltinESMExports);
  const waits = t.capture(timers, 'setTimeout', async () => {});
  syncBuiltinESMExports();
  const hasty = onMac(t, { bootout: [3, 113], bootstrap: [5] });
  t.equal(await hasty.service.install(), null);
  t.same(hasty.calls(), ['bootout', 'enable', 'bootstrap', 'bootstrap'], '5 is tried again');
  t.ok(hasty.service.uninstall(), 'a job that is not loaded is removed all the same');
  t.equal(hasty.service.state.state, 'absent');

  for (const code of [112, 125]) {
    const remote = onMac(t, { bootout: [code, code], bootstrap: [code], print: [code], kickstart: [code] });
    t.match(await remote.service.install(), 'next login');
    t.same([remote.service.state.state, remote.service.start()], ['not_loaded', false]);
    t.ok(remote.service.uninstall());
  }

  const slow = onMac(t, { bootout: [36, 36], bootstrap: [37, 5, 5, 5, 5, 5] });
  t.equal(await slow.service.install(), null, 'a job that is still ending is waited for');
  t.ok(slow.service.uninstall());

  waits();
  const stuck = onMac(t, { bootstrap: Array(50).fill(5) });
  t.match(await refusal(stuck.service.install()), { code: 'SERVICE_FAILED', details: { exit_code: 5 } });
  const waited = waits().reduce((sum, { args }) => sum + args[0], 0);
  t.equal(waited, 30_000, 'which is longer than the 20 s that launchd gives a job to end');

  const refused = onMac(t, { bootstrap: [1] });
  t.match(await refusal(refused.service.install()), { code: 'SERVICE_FAILED', details: { exit_code: 1 } });
  t.equal(refused.service.state.state, 'absent');
});

t.test('uninstall undoes every setup, projection and service, and erases only with approval', onLinux, async (t) => {
  const s = await Scratch.onboarded(t);
  withSystemd(s);
  const settings = '{\n  "model": "opus"\n}\n';
  s.write('.claude/settings.json', settings);
  s.write('shop/.git/HEAD', '');
  const setUp = async () => {
    await s.ask('setup claude-code');
    await s.ask('daemon install');
    await s.person('projection add aider', { cwd: s.path('shop') });
  };
  const isUndone = () =>
    t.same(
      [
        readFileSync(s.path('.claude/settings.json'), 'utf8'),
        readdirSync(s.path('shop')),
        readdirSync(s.path('.config/systemd/user')),
      ],
      [settings, ['.git'], []],
    );
  await s.person('remember "We moved the API to Fastify." --domain work');
  await setUp();
  t.has(await s.ask('uninstall'), { assistants: ['claude-code'], projections: 1, service: true, erased: false });
  isUndone();
  t.equal((await s.dory('status')).code, 3);

  await setUp();
  t.same(await s.recalled('Fastify'), ['We moved the API to Fastify.']);
  const { code, error } = await s.dory('uninstall --erase');
  t.same([code, existsSync(s.path('.dory/bin/dory'))], [4, true]);
  await s.ask('backup create');
  await s.ask('support bundle');
  const theirs = ['backups/photos.tar', 'keys.txt', 'ledger.xlsx', 'models/mine.bin', 'recovery.pdf'];
  for (const name of theirs) s.write(`.dory/${name}`, "not Dory's");
  await s.person(`approve ${error.details.intent}`);
  await eventually(() => !existsSync(s.path('.dory/store.db')));
  t.same(readdirSync(s.doryHome, { recursive: true }).sort(), ['backups', 'models', ...theirs].sort());
  isUndone();
  t.match((await s.dory('uninstall --human')).stdout, 'there is none');
});

t.test('stop ends a daemon that has no socket yet, and no other program that has its pid', async (t) => {
  const s = new Scratch();
  t.teardown(() => s.remove());
  for (const [name, ended] of [
    ['doryd.cjs', true],
    ['other.cjs', false],
  ]) {
    const child = spawn(process.execPath, [s.write(name, 'setInterval(() => {}, 1000)')]);
    await once(child, 'spawn');
    s.write('.dory/doryd.pid', `${child.pid}\n`);
    await s.ask('daemon stop');
    child.kill('SIGKILL');
    await eventually(() => child.signalCode);
    t.equal(child.signalCode, ended ? 'SIGTERM' : 'SIGKILL', name);
  }
});
