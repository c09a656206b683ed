import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, watch, writeFileSync } from 'node:fs';
import t from 'tap';
import { Client } from '../../src/client/client.ts';
import { PROTOCOL } from '../../src/contract/wire.ts';
import { backupKey } from '../../src/custody/backups/backup-file.ts';
import { Shelf } from '../../src/custody/backups/shelf.ts';
import { readCard } from '../../src/custody/cards/card.ts';
import { keyInSlots, readCardFile } from '../../src/custody/cards/pinned-cards.ts';
import { everyKey, withPrevious } from '../../src/custody/rotation.ts';
import { answerFrame } from '../../src/daemon/dispatch.ts';
import { glanceAt } from '../../src/store/remains.ts';
import { storeKey } from '../../src/store/store-key.ts';
import { Hosted, refusal } from '../support/in-process.js';
import { hostedOnMac } from '../support/mac.js';
import { eventually, PASSPHRASE, Scratch } from '../support/scratch.js';
import { approved, ask, contentsOf, copyHome, imported, leftoversOf, newCard, pathsOf, startedFrom } from './homes.js';

const dory = await Hosted.onboarded(t);
const paths = pathsOf(dory);
await imported(dory, 'first', ['We moved the API to Fastify.', 'Project Heron ships in May.']);
await ask(dory, 'rule add', { name: 'Heron' });
await ask(dory, 'recall', { question: 'Fastify' });
const words = await newCard(dory);
await ask(dory, 'backup create');
const contents = contentsOf(dory);
const codeOf = async (promise) => (await refusal(promise)).code;

t.test('a rotation needs approval, and leaves nothing that the old key opens', async (t) => {
  const old = storeKey(paths);
  t.equal(await codeOf(ask(dory, 'keys rotate')), 'HUMAN_ACTION_REQUIRED');
  t.same(storeKey(paths), old);

  t.hasStrict(await approved(dory, 'keys rotate'), { state: 'open', protection: 'file', warnings: [] });
  t.notSame(storeKey(paths), old);
  t.equal(glanceAt(paths.store, [old]), null);
  t.equal(backupKey(new Shelf(paths).all()[0], [old]), null);
  t.same(contentsOf(dory), contents);
  t.hasStrict(await ask(dory, 'backup verify'), { ok: true, backups: [{ state: 'sound' }] });
  t.hasStrict(await ask(dory, 'ledger verify'), { ok: true, epochs: 1 });
});

t.test('whatever step a rotation is killed at, the key opens everything and so does the card', async (t) => {
  const leftovers = await leftoversOf(dory, () => approved(dory, 'keys rotate'));
  const steps = leftovers.map(({ step }) => step.replace(/^before \w+ /, ''));
  for (const file of ['store.key.previous.new', 'store.key.new', 'recovery.json.new', 'store.db.new', 'partial'])
    t.ok(steps.includes(file), `${file} is among the steps`);

  for (const { folder, step } of leftovers) {
    const after = await startedFrom(folder, async (left) => {
      const slots = readCardFile(left);
      const key = await keyInSlots(readCard(words, [slots[0].id]), slots);
      t.ok(glanceAt(left.store, everyKey(withPrevious(left, { key })))?.settings, `the card, ${step}`);
    });
    t.same(contentsOf(after), contents, step);
    const key = storeKey(pathsOf(after));
    t.equal(new Shelf(pathsOf(after)).own([key]).length, 1, `the backup, ${step}`);
    t.notOk(existsSync(pathsOf(after).previousKey));
    await after.remove();
  }
});

t.test('a daemon that is really killed in a rotation loses nothing', async (t) => {
  const real = new Scratch();
  t.teardown(() => real.remove());
  copyHome(dory.doryHome, real.doryHome);
  real.as = (assistant) => new Client(real.socket, { assistant, signs: [], route: 'cli' });
  for (const file of ['store.key', 'store.db.new']) {
    const { pid } = await real.ask('daemon start');
    const killed = new Promise((resolve) => {
      const watcher = watch(real.doryHome, (_event, name) => name === file && resolve(watcher.close()));
    }).then(() => process.kill(pid, 'SIGKILL'));
    await Promise.all([killed, approved(real, 'keys rotate').catch(() => {})]);
    await eventually(
      async () => (await ask(real, 'status').catch((error) => error.body.details)).cause === 'stale_socket',
    );
  }
  const after = await startedFrom(real.doryHome);
  t.teardown(() => after.remove());
  t.same(contentsOf(after), contents);
  t.hasStrict(await ask(after, 'backup verify'), { ok: true, backups: [{ state: 'sound' }] });
});

t.test('a rotation that cannot be finished leaves the store open, and says so', async (t) => {
  mkdirSync(`${paths.cards}.new`);
  await t.rejects(approved(dory, 'keys rotate'));
  t.match(await ask(dory, 'keys status'), { state: 'open', warnings: [/could not be finished/] });
  t.equal(await codeOf(ask(dory, 'keys protect', { protection: 'presence' })), 'OPERATION_REFUSED');
  await ask(dory, 'backup create');
  rmSync(`${paths.cards}.new`, { recursive: true });
  await approved(dory, 'keys rotate');
  t.same((await ask(dory, 'keys status')).warnings, []);
  t.same(contentsOf(dory), contents);
  t.equal((await ask(dory, 'backup verify')).ok, true);
});

t.test('two changes of key are not approved under one proof', async (t) => {
  const filed = [ask(dory, 'keys rotate'), ask(dory, 'keys protect', { protection: 'file' })].map(refusal);
  const intents = (await Promise.all(filed)).map(({ details }) => details.intent);
  t.match(await refusal(ask(dory, 'approver sign', { intents, passphrase: PASSPHRASE })), {
    code: 'OPERATION_REFUSED',
    message: /by itself/,
  });
  for (const intent of intents) await ask(dory, 'approve decline', { intent });
  await dory.restart();
  t.same(contentsOf(dory), contents);
});

t.test('a request from the page that outlasts its store gets an error, and the daemon goes on', async (t) => {
  const { services } = dory;
  const caller = { assistant: 'codex', signs: [], route: 'mcp', folder: null, conversation: null };
  const vouched = (verb, input) =>
    answerFrame(services, JSON.stringify({ protocol: PROTOCOL, verb, input }), leaving.signal, caller);
  const leaving = new AbortController();
  const { intent } = (await refusal(ask(dory, 'keys protect', { protection: 'file' }))).details;
  const waiting = vouched('approve wait', { intent });
  await approved(dory, 'keys rotate');
  leaving.abort();
  t.match([await waiting, await vouched('recall', { question: 'Fastify' })], [{ error: Object }, { error: Object }]);
  await ask(dory, 'approve decline', { intent });
  t.same(contentsOf(dory), contents);
});

t.test('the pid is on file before the store is opened', async (t) => {
  await dory.stop();
  const starting = dory.start();
  t.equal(readFileSync(paths.pid, 'utf8'), `${process.pid}\n`);
  await starting;
});

t.test('under presence the daemon says that it is locked, and nothing else, until it is unlocked', async (t) => {
  t.equal(await codeOf(ask(dory, 'keys protect', { protection: 'keychain' })), 'OPERATION_REFUSED');
  const old = storeKey(paths);
  await approved(dory, 'keys protect', { protection: 'presence' });
  const { key } = dory.services.custody.keys;
  for (const needle of [old, key].flatMap((each) => [each.toString('hex'), each.toString('base64')]))
    t.same(dory.filesHolding(needle), []);
  t.same(new Shelf(paths).own([old]), [], 'no backup undoes it');

  await dory.restart();
  t.hasStrict(await dory.ask('daemon start'), { running: true, locked: true });
  t.hasStrict(await ask(dory, 'keys status'), { state: 'locked', unlocked_by: 'passphrase', card: 'confirmed' });
  t.match(await dory.dory('status'), {
    code: 4,
    error: { code: 'STORE_LOCKED', remediation: [{ argv: ['dory', 'unlock'] }] },
  });
  const client = await dory.mcp('codex');
  t.equal((await client.call('dory_recall', { question: 'Fastify' })).error.code, 'STORE_LOCKED');
  const prompt = JSON.stringify({
    hook_event_name: 'UserPromptSubmit',
    prompt: 'Which API framework?',
    session_id: 's',
  });
  t.match(await dory.dory('hook --assistant claude-code', { input: prompt }), { code: 0, stdout: /^(?!.*Fastify)/s });
  for (const verb of ['backup restore', 'backup create', 'keys rotate', 'recovery reissue', 'approve list'])
    t.equal(await codeOf(ask(dory, verb)), 'STORE_LOCKED', verb);
  t.equal(await codeOf(ask(dory, 'approver enrol', { passphrase: 'my own passphrase' })), 'STORE_LOCKED');
  t.match(await dory.dory('unlock'), { code: 4, error: { code: 'STORE_LOCKED' } });

  for (let tries = 0; tries < 3; tries++)
    t.equal(await codeOf(ask(dory, 'keys unlock', { passphrase: 'a wrong guess' })), 'PASSPHRASE_WRONG');
  t.equal(await codeOf(ask(dory, 'keys unlock', { passphrase: PASSPHRASE })), 'APPROVER_BACKOFF');
  dory.now += 5000;
  t.hasStrict(await dory.person('unlock'), { state: 'open', protection: 'presence' });
  t.same(contentsOf(dory), contents);
  t.match(await client.call('dory_recall', { question: 'Fastify' }), { text: /moved the API/ });
});

t.test('a key rotated under presence stays wrapped, and goes back to a file only with approval', async (t) => {
  await approved(dory, 'keys rotate');
  await dory.restart();
  const kept = readFileSync(paths.key, 'utf8');
  writeFileSync(paths.key, JSON.stringify({ ...JSON.parse(kept), sealed: 'AAAA' }));
  t.equal(await codeOf(ask(dory, 'keys unlock', { passphrase: PASSPHRASE })), 'STORE_KEY_WRONG');
  writeFileSync(paths.key, kept);
  await ask(dory, 'keys unlock', { passphrase: PASSPHRASE });
  await approved(dory, 'keys protect', { protection: 'file' });
  await dory.restart();
  t.hasStrict(await ask(dory, 'keys status'), { state: 'open', protection: 'file' });
  t.same(
    readdirSync(dory.doryHome).filter((name) => name.startsWith('store.key')),
    ['store.key'],
  );
});

t.test('on a Mac', async (t) => {
  const onMac = await hostedOnMac(t);
  const { mac } = onMac;
  const touched = (verb, input) => approved(onMac, verb, input, {});
  await touched('remember', { text: 'We moved the API to Fastify.', domain: 'work' });
  const card = await newCard(onMac, {});
  const held = contentsOf(onMac);

  t.test('the key is in the Keychain, which holds one item after a rotation', async (t) => {
    const [before] = mac.keychain.values();
    t.same(onMac.filesHolding(before.toString('hex')), []);
    t.equal((await touched('keys rotate')).protection, 'keychain');
    t.equal(mac.keychain.size, 1);
    t.notSame([...mac.keychain.values()][0], before);
  });

  t.test('a Keychain that is locked or denied keeps the store shut, and no key is made', async (t) => {
    const items = new Map(mac.keychain);
    for (const [status, cause] of [
      [-25308, 'locked'],
      [-25293, 'denied'],
    ]) {
      mac.keychainError = status;
      await onMac.restart();
      t.match(await refusal(ask(onMac, 'status')), { code: 'KEYCHAIN_UNAVAILABLE', details: { cause } });
      t.equal(await codeOf(ask(onMac, 'keys unlock')), 'KEYCHAIN_UNAVAILABLE');
    }
    mac.keychainError = 0;
    await ask(onMac, 'keys unlock');
    t.same([contentsOf(onMac), mac.keychain], [held, items]);
  });

  t.test('a missing item makes no key over the store, and the card brings it back on another Mac', async (t) => {
    mac.keychain.clear();
    mac.keys.clear();
    await onMac.restart();
    t.equal(await codeOf(ask(onMac, 'status')), 'STORE_KEY_MISSING');
    t.equal(mac.keychain.size, 0);
    t.hasStrict(await ask(onMac, 'card recover', { words: card }), { approver: 'enclave', protection: 'keychain' });
    t.same([contentsOf(onMac), mac.keychain.size], [held, 1]);
  });

  t.test('under presence the Keychain holds nothing, and each start takes one touch', async (t) => {
    t.equal((await touched('keys protect', { protection: 'presence' })).unlocked_by, 'enclave');
    t.equal(mac.keychain.size, 0);
    mac.prompts.length = 0;
    await onMac.restart();
    mac.person = 'cancel';
    t.equal(await codeOf(ask(onMac, 'keys unlock')), 'PRESENCE_DECLINED');
    t.equal((await ask(onMac, 'keys status')).state, 'locked');
    mac.person = 'touch';
    await ask(onMac, 'keys unlock');
    t.same(mac.prompts, ['unlock your memory', 'unlock your memory']);
    t.same(contentsOf(onMac), held);
  });
});
