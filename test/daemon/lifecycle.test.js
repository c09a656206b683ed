import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, readFileSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { Store } from '../../src/store/store.ts';
import { withStore } from '../support/in-process.js';
import { DORYD, eventually, Scratch } from '../support/scratch.js';

const dory = await Scratch.onboarded(t);
await dory.import(['We moved the API to Fastify.'], '--domain work');
const [store, key] = ['store.db', 'store.key'].map((name) => join(dory.doryHome, name));
const stillKnows = async (t) => t.same(await dory.recalled('Fastify'), ['We moved the API to Fastify.']);

t.test('the home is private, and holds one daemon', async (t) => {
  t.same(
    [dory.doryHome, dory.socket, store, key].map((path) => statSync(path).mode & 0o777),
    [0o700, 0o600, 0o600, 0o600],
  );
  const { pid } = await dory.ask('daemon status');
  t.match(await dory.dory([], { program: DORYD }), { code: 1, error: { code: 'DAEMON_ALREADY_RUNNING' } });
  t.equal((await dory.ask('daemon start')).pid, pid);
  t.match(await dory.ask('status'), { pid, approver: 'passphrase', approver_enrolled_from: 'pipe', atoms: 1 });
  t.not((await dory.ask('daemon restart')).pid, pid);
  await stillKnows(t);
});

t.test('a stopped daemon is exit 3, and racing starts make one', async (t) => {
  await dory.ask('daemon stop');
  t.match(await dory.dory('recall Fastify'), {
    code: 3,
    error: { code: 'DAEMON_UNREACHABLE', details: { cause: 'not_running' }, remediation: [{ requires_human: true }] },
  });
  t.equal((await dory.ask('daemon stop')).running, false);
  const started = await Promise.all([1, 2, 3].map(() => dory.ask('daemon start')));
  t.equal(new Set(started.map(({ pid }) => pid)).size, 1);
});

t.test('a killed daemon leaves a stale socket, which is named and then replaced', async (t) => {
  process.kill((await dory.ask('daemon status')).pid, 'SIGKILL');
  const { code, error } = await eventually(async () => {
    const result = await dory.dory('status');
    return result.error?.details.cause === 'stale_socket' && result;
  });
  t.match([code, error.message], [3, /stale/]);
  await dory.ask('daemon start');
  await stillKnows(t);
});

t.test('restart replaces a daemon that hangs', async (t) => {
  const { pid } = await dory.ask('daemon status');
  process.kill(pid, 'SIGSTOP');
  t.not((await dory.ask('daemon restart')).pid, pid);
  await stillKnows(t);
});

t.test('bad frames are refused by cause, and the daemon goes on', async (t) => {
  const codeOf = async (request) => (await dory.raw(request)).error.code;
  t.equal(await codeOf('x'.repeat(3 << 20)), 'FRAME_TOO_LARGE');
  t.equal(await codeOf('{"verb":\n'), 'BAD_REQUEST');
  t.equal(await codeOf('[]\n'), 'BAD_REQUEST');
  t.equal(await codeOf({ verb: 'status', input: [] }), 'BAD_REQUEST');
  t.equal(await codeOf({ verb: 'status', protocol: 99 }), 'DAEMON_OTHER_BUILD');
  t.equal(await codeOf({ verb: 'constructor' }), 'DAEMON_OTHER_BUILD');
  t.equal(await codeOf({ verb: 'recall', input: { question: 5 } }), 'CLI_USAGE');
  t.equal(await codeOf({ verb: 'import', input: { file: 'relative.jsonl' } }), 'CLI_USAGE');
  await stillKnows(t);
});

t.test(
  'another user is refused even when the file modes let them in',
  { skip: process.getuid() !== 0 && 'needs root' },
  async (t) => {
    for (const path of [dory.home, dory.doryHome, dory.socket]) chmodSync(path, 0o777);
    const ask = `process.setuid(65534); const socket = require('net').connect(process.argv[1]);
    socket.write('{"protocol":1,"verb":"recall","input":{"question":"Fastify"}}\\n'); socket.pipe(process.stdout)`;
    t.equal(JSON.parse(execFileSync(process.execPath, ['-e', ask, dory.socket])).error.code, 'PEER_REFUSED');
  },
);

t.test('an over-long socket path, and a home that is a file, are named', async (t) => {
  const long = dory.path('x'.repeat(100));
  t.match(await dory.dory('daemon start', { env: { DORY_HOME: long } }), {
    code: 1,
    error: { code: 'SOCKET_PATH_TOO_LONG' },
  });
  t.notOk(existsSync(long));
  t.match(await dory.dory('daemon start', { env: { DORY_HOME: dory.write('a-file', '') } }), {
    error: { code: 'HOME_UNUSABLE' },
  });
});

t.test('a store that cannot be opened is named and left as it is', async (t) => {
  await dory.ask('daemon stop');
  const refusedWith = async (code, command = 'daemon start') => {
    const before = readFileSync(store);
    t.match(await dory.dory(command, { input: 'another passphrase\n' }), { code: 1, error: { code } }, code);
    t.ok(readFileSync(store).equals(before));
  };

  renameSync(key, `${key}.away`);
  await refusedWith('STORE_KEY_MISSING');
  await refusedWith('STORE_KEY_MISSING', 'onboard --non-interactive --no-service --passphrase-stdin');
  t.notOk(existsSync(key), 'no new key is made over the old store');
  writeFileSync(key, 'ab'.repeat(32));
  await refusedWith('STORE_KEY_WRONG');
  writeFileSync(key, 'not a key');
  await refusedWith('STORE_KEY_WRONG');
  renameSync(`${key}.away`, key);

  const current = readFileSync(store);
  withStore(dory, (opened) => opened.sql('PRAGMA user_version = 999').run());
  await refusedWith('STORE_TOO_NEW');
  writeFileSync(store, current);

  await dory.ask('daemon start');
  await stillKnows(t);
});

t.test('migrations run once and in order, and one that fails changes nothing', async (t) => {
  const [path, secret] = [dory.path('other.db'), Buffer.alloc(32, 7)];
  const first =
    "CREATE TABLE settings (name PRIMARY KEY, value); CREATE TABLE kept (word); INSERT INTO kept VALUES ('a')";
  const second = "ALTER TABLE kept ADD COLUMN more DEFAULT 'b'";
  new Store(path, secret, [first]).close();
  t.throws(() => new Store(path, secret, [first, 'DELETE FROM kept; SELECT nonsense']));
  for (const _twice of [1, 2]) {
    const migrated = new Store(path, secret, [first, second]);
    t.same([migrated.format, migrated.sql('SELECT * FROM kept').all()], [2, [{ word: 'a', more: 'b' }]]);
    migrated.close();
  }
});

t.test('before onboarding nothing comes in, and a pipe without a passphrase owes it to the person', async (t) => {
  const fresh = new Scratch();
  t.teardown(() => fresh.remove());
  const { code, json, error } = await fresh.dory('onboard --non-interactive --no-service --no-model');
  t.match([code, error.code, json.owed], [4, 'HUMAN_ACTION_REQUIRED', [{ step: 'approver' }]]);
  t.equal((await fresh.dory('remember "I like tea"')).error.code, 'NOT_ONBOARDED');
  t.equal((await fresh.raw({ verb: 'note add', input: { text: 'planted' } })).error.code, 'NOT_ONBOARDED');
  t.match(await fresh.dory('onboard --non-interactive --no-model --passphrase-stdin', { input: 'short\n' }), {
    code: 2,
  });
  t.match(await fresh.ask('status'), { approver: 'none', atoms: 0 });
});
