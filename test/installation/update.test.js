import { execFileSync } from 'node:child_process';
import { appendFileSync, cpSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { enrolCheaply } from '../support/enrolment.js';
import { PASSPHRASE, ROOT, Scratch } from '../support/scratch.js';

const s = new Scratch({ env: { npm_config_offline: 'true', npm_config_update_notifier: 'false' } });
t.teardown(() => s.remove());
// The packages below list no dependencies, and find them here.
symlinkSync(join(ROOT, 'node_modules'), s.path('node_modules'));

/** This build under another version, with a change to its daemon. */
function build(folder, version, change = (source) => source) {
  for (const name of ['bin', 'dist']) cpSync(join(ROOT, name), s.path(folder, name), { recursive: true });
  s.write(`${folder}/package.json`, JSON.stringify({ name: 'dory', version, bin: { dory: 'bin/dory.cjs' } }));
  const daemon = s.path(folder, 'dist/bundles/doryd.cjs');
  writeFileSync(daemon, change(readFileSync(daemon, 'utf8')));
}

function tarball(version, change) {
  build(`${version}/package`, version, change);
  execFileSync('tar', ['-cf', s.path(`${version}.tgz`), '-C', s.path(version), 'package']);
  return `${version}.tgz`;
}

const installed = 'prefix/lib/node_modules/dory';
build(installed, '1.0.0');
const program = s.path(installed, 'bin/dory.cjs');
const update = (flags) => s.dory(`update ${flags} --passphrase-stdin`, { program, input: `${PASSPHRASE}\n` });
const version = () => JSON.parse(readFileSync(s.path(installed, 'package.json'))).version;
const isWhole = async (t) => {
  t.same(await s.recalled('Fastify', { program }), ['We moved the API to Fastify.']);
  t.same(readdirSync(s.path('prefix/lib/node_modules')), ['dory']);
  t.notMatch(readdirSync(s.doryHome).join(), 'before-update');
  await s.ask('ledger verify', { program });
};
await enrolCheaply(s.env);
await s.ask('daemon start', { program });
await s.person('remember "We moved the API to Fastify." --domain work', { program });
const good = tarball('2.0.0');

t.test('an update needs approval of the exact bytes, and never takes a name from the registry', async (t) => {
  for (const from of ['', '--from dory', '--from dory@latest', '--from https://example.test/dory'])
    t.equal((await s.dory(`update ${from}`, { program })).code, 2, from);
  t.match(await s.dory('update --from gone.tgz', { program }), { code: 1, error: { message: /ENOENT/ } });
  const swapped = s.write('swapped.tgz', 'one');
  const { code, error } = await s.dory(`update --from ${swapped}`, { program });
  t.equal(code, 4);
  appendFileSync(swapped, 'two');
  await t.rejects(s.person(`approve ${error.details.intent}`, { program }), /INTENT_CHANGED/);
  t.equal((await s.ask('update status', { program })).state, 'none');
});

t.test('a package that does not install changes nothing', async (t) => {
  const { pid } = await s.ask('status', { program });
  t.match(await update('--from swapped.tgz'), { code: 1, json: { state: 'failed' }, error: { code: 'UPDATE_FAILED' } });
  t.equal((await s.ask('status', { program })).pid, pid);
  await isWhole(t);
});

t.test('a build that migrates the store and then fails is rolled back with it', async (t) => {
  const failing = (source) =>
    source
      .replace(/MIGRATIONS = \[(.*?)\]/s, 'MIGRATIONS = [$1, "DROP TABLE seals"]')
      .replace(/^function startJobs\(.*$/m, '$& process.exit(9);');
  t.match(await update(`--from ${tarball('3.0.0', failing)}`), {
    code: 1,
    json: { state: 'rolled_back', to_version: '3.0.0' },
  });
  t.equal(version(), '1.0.0');
  await isWhole(t);
});

t.test('a build that comes up without the key, as one without its Swift library does, is rolled back', async (t) => {
  const keyless = (source) => source.replace(/^function storeKey\(.*$/m, '$& throw keychainUnavailable("no_library");');
  t.match(await update(`--from ${tarball('4.0.0', keyless)}`), {
    code: 1,
    json: { state: 'rolled_back', detail: /Swift library/ },
  });
  t.equal(version(), '1.0.0');
  await isWhole(t);
});

t.test('a release is not taken for an npm package', async (t) => {
  s.write(`release/${process.platform === 'darwin' ? 'Dory.app' : 'dory'}/bin/dory`, '');
  execFileSync('tar', ['-czf', s.path('release.tar.gz'), ...readdirSync(s.path('release'))], {
    cwd: s.path('release'),
  });
  t.match(await update('--from release.tar.gz'), { code: 1, json: { state: 'failed', detail: /That is a release/ } });
});

t.test('a sound build takes over, after a backup', async (t) => {
  const { pid } = await s.ask('status', { program });
  const { code, json } = await update(`--from ${good}`);
  t.match([code, json, version()], [0, { state: 'done', to_version: '2.0.0' }, '2.0.0']);
  t.not((await s.ask('status', { program })).pid, pid);
  t.match(JSON.stringify(await s.ask('backup list', { program })), json.backup_id);
  await isWhole(t);
});

t.test('a build that starts locked and cannot use Touch ID, as the old one did, is rolled back', async (t) => {
  const withTouchId = (source) =>
    source
      .replace(/^async function enclaveObstacle\(.*$/m, '$& return null;')
      .replace(/approver: approver\d*\.kind, enclave_obstacle/, 'approver: "enclave", enclave_obstacle');
  t.equal((await update(`--from ${tarball('5.0.0', withTouchId)}`)).code, 0);
  await s.person('recovery reissue', { program });
  await s.person('keys protect presence', { program });
  t.match(await update(`--from ${good}`), { code: 1, json: { state: 'rolled_back', detail: /cannot use Touch ID/ } });
  t.equal(version(), '5.0.0');
});
