import { cpSync, mkdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { planSpans } from '../../src/sync/batch-plan.ts';
import { addressOf, decrypt, encrypt, keyBetween, nameOf, newKeyPair, tagOf } from '../../src/sync/ciphers.ts';
import { refusal, withStore } from '../support/in-process.js';
import { PASSPHRASE } from '../support/scratch.js';
import { Carrier, converge, Machine, machinesAt, pair } from './machines.js';

const causesOf = ({ problems }) => problems.map(({ cause }) => cause);

async function groupOf(machine) {
  await machine.stop();
  const group = withStore(machine, (store) => store.setting('sync group'));
  await machine.start();
  return group;
}

t.test('pairing takes approval on both machines and a code that works once', async (t) => {
  const [desk, laptop, third] = await machinesAt(t, ['desk', 'laptop', 'third']);
  const join = (machine, code) =>
    machine.dory(`sync join ${desk.folder} --name ${machine.name} --passphrase-stdin`, {
      input: `${PASSPHRASE}\n${code}\n`,
    });
  t.match(await refusal(desk.call('sync now')), { code: 'SYNC_OFF' });
  t.match(await refusal(desk.call('sync start', { folder: desk.doryHome })), { code: 'SYNC_FOLDER_UNUSABLE' });
  t.equal((await desk.dory(`sync start ${desk.folder}`)).code, 4);
  await desk.take(['We moved the zqcanaryzq API to Fastify.']);
  await desk.call('rule add', { name: 'Zqrulezq' });
  await desk.call('sync start', { folder: desk.folder, name: 'zqdeskzq' });
  t.equal((await desk.dory('sync invite')).code, 4);
  const { code } = await desk.call('sync invite');
  t.match(await refusal(laptop.call('sync start', { folder: desk.folder })), { code: 'SYNC_FOLDER_UNUSABLE' });
  t.equal((await laptop.dory(`sync join ${desk.folder}`)).code, 4);
  t.match(await join(laptop, code.replace(/.$/, '0')), { error: { code: 'SYNC_CODE_REFUSED' } });
  t.match(await join(laptop, ` ${code.toUpperCase().replaceAll('-', ' ')}`), { json: { state: 'on' } });
  t.match(await join(third, code), { error: { code: 'SYNC_CODE_REFUSED' } });
  t.match(await refusal(laptop.call('sync start', { folder: laptop.path('other') })), { message: /syncs already/ });
  await converge([desk, laptop]);
  t.same(await laptop.heard(), ['We moved the zqcanaryzq API to Fastify.']);

  t.match(await desk.offered(), /zqcanaryzq.*Zqrulezq|Zqrulezq.*zqcanaryzq/s);
  for (const canary of ['zqcanaryzq', 'Zqrulezq', 'zqdeskzq', desk.home, code]) {
    t.same(desk.filesHolding(canary, desk.folder), []);
    t.same(desk.filesHolding(canary), []);
  }
  t.ok(desk.files.every((name) => /^[0-9a-f]{32}$/.test(name)));
  const { findings } = (await laptop.dory('doctor --only sync')).json;
  t.match(findings, [{ check: 'sync', state: 'ok', detail: /"zqdeskzq": last heard from/ }]);
  t.match((await laptop.dory('--human sync status')).stdout, /zqdeskzq +mch_\w+ +all +last heard from/);

  const late = await desk.call('sync invite');
  await desk.stop();
  desk.clockOffBy = 2 * 3_600_000;
  await desk.start();
  await desk.call('sync now');
  t.match(await join(third, late.code), { error: { code: 'SYNC_CODE_REFUSED' } }, 'and for an hour');
});

t.test('of two machines that answer one code, the second gets nothing', async (t) => {
  const machines = await Promise.all(['desk', 'laptop', 'thief'].map((name) => Machine.called(t, name)));
  const [[desk, laptop, thief], carrier] = [machines, new Carrier(machines)];
  await desk.take(['We moved the API to Fastify.']);
  await desk.call('sync start', { folder: desk.folder, name: 'desk' });
  const { code } = await desk.call('sync invite');
  for (const name of carrier.dueFor(laptop)) carrier.deliver(laptop, name, { share: 0.5 });
  const early = laptop.call('sync join', { folder: laptop.folder }, { secret: code });
  t.match(await refusal(early), { code: 'SYNC_CODE_REFUSED', details: { cause: 'damaged' } }, 'half an invitation');
  carrier.carry();
  const joining = [];
  for (const machine of [laptop, thief]) {
    joining.push(machine.call('sync join', { folder: machine.folder, name: machine.name }, { secret: code }));
    while ((await machine.call('sync status')).state !== 'joining');
  }
  await converge([desk, laptop], carrier);
  t.match(await thief.call('sync now'), { state: 'joining', problems: [{ cause: 'invitation_gone' }] });
  t.same([await laptop.heard(), await thief.atoms()], [['We moved the API to Fastify.'], []]);
  await Promise.all(joining);
});

t.test('a file that is missing, half-copied, changed, evicted or replayed waits, and is noticed', async (t) => {
  const machines = await Promise.all(['desk', 'laptop'].map((name) => Machine.called(t, name)));
  const [[desk, laptop], carrier] = [machines, new Carrier(machines)];
  await pair(desk, laptop, carrier);
  await laptop.take(['Project Heron ships in the spring.']);
  await converge(machines, carrier);
  const earlier = laptop.files;
  await desk.take(['The cache is flushed at two.']);
  await desk.call('rule add', { name: 'Project Heron' });
  await desk.call('sync now');
  await desk.stop();
  const { notices, atoms, manifests } = withStore(desk, (store) => store.setting('sync batches'));
  const [rule, text, manifest] = [notices.at(-1).files[0].name, atoms.at(-1).files[0].name, manifests.names[0]];
  const at = (name) => join(laptop.folder, name);
  const finds = async (cause, what) => {
    const row = await laptop.rowOf(desk);
    t.same([causesOf(row).filter((each) => each !== 'outdated'), row.files_waiting > 0], [[cause], true], what);
    t.same(await laptop.heard(), ['Project Heron ships in the spring.']);
  };
  carrier.look();
  carrier.deliver(laptop, text);
  await finds('missing', 'a text without its manifest');
  carrier.deliver(laptop, manifest, { share: 0.5 });
  await finds('damaged', 'half a manifest');
  writeFileSync(at(manifest), Buffer.concat([Buffer.from('DORYSYNC\x02'), Buffer.alloc(60)]));
  await finds('newer_format', 'a later format');
  carrier.deliver(laptop, manifest);
  await finds('missing', 'a text whose rule is withheld');
  t.match((await laptop.dory('doctor --only sync')).json.findings, [{ state: 'warning', detail: /withheld/ }]);
  writeFileSync(at(`.${rule}.icloud`), 'placeholder');
  await finds('evicted', 'an evicted file');
  rmSync(at(`.${rule}.icloud`));
  carrier.deliver(laptop, rule, { share: 0.9 });
  await finds('incomplete', 'most of a file');
  writeFileSync(
    at(rule),
    carrier.archive.get(rule).bytes.map((byte, nth) => (nth === 30 ? byte ^ 1 : byte)),
  );
  await finds('damaged', 'a changed file');
  carrier.deliver(laptop, rule, { as: `${rule} (conflicted copy)` });
  t.match(await laptop.rowOf(desk), { files_waiting: 0 }, 'a duplicate will do');
  t.same(await laptop.heard(), ['The cache is flushed at two.']);

  for (const name of [rule, text, manifest, `${rule} (conflicted copy)`]) rmSync(at(name));
  for (const name of earlier.filter((each) => carrier.archive.get(each)?.from === desk)) carrier.deliver(laptop, name);
  await laptop.stop();
  await laptop.start();
  t.same(causesOf(await laptop.rowOf(desk)), ['replayed']);
  t.same(await laptop.heard(), ['The cache is flushed at two.']);

  renameSync(laptop.folder, laptop.path('away'));
  t.match(await refusal(laptop.call('sync now')), { code: 'SYNC_FOLDER_UNUSABLE' });
  t.same(causesOf(await laptop.call('sync status')), ['no_folder']);
  mkdirSync(laptop.folder);
  t.same(causesOf(await laptop.call('sync now')), []);
  t.match(await laptop.offered(), 'Heron ships', 'its own files are written again');
});

t.test('what a rule has come to cover waits for the rule, if that arrives later', async (t) => {
  const machines = await Promise.all(['desk', 'laptop'].map((name) => Machine.called(t, name)));
  const [[desk, laptop], carrier] = [machines, new Carrier(machines)];
  await pair(desk, laptop, carrier);
  await converge(machines, carrier);
  await desk.take(['Project Heron ships in the spring.']);
  await desk.call('rule add', { name: 'Project Heron' });
  await desk.call('sync now');
  const late = carrier.dueFor(laptop);
  const atomId = await desk.idOf('Heron');
  await desk.call('correct', { atomId, text: 'The big launch has moved to the autumn.' });
  await desk.call('forget', { atomId });
  await desk.call('sync now');
  for (const name of carrier.dueFor(laptop).filter((each) => !late.includes(each))) carrier.deliver(laptop, name);
  t.ok(causesOf(await laptop.rowOf(desk)).includes('missing'));
  await converge(machines, carrier);
  t.same([(await laptop.atoms()).length, await laptop.heard()], [1, []]);
});

t.test('a removed machine reads and forges nothing that follows, and what it gave stays', async (t) => {
  const [desk, laptop, lost, spare] = await machinesAt(t, ['desk', 'laptop', 'lost', 'spare']);
  await lost.take(['The cache is flushed at two.']);
  await pair(desk, laptop);
  await pair(desk, lost);
  await converge([desk, laptop, lost]);
  await lost.stop();
  const stolen = withStore(lost, (store) => store.setting('sync group'));
  t.match(await refusal(desk.call('sync remove', { machine: 'desk' })), { message: /this machine/ });
  t.match(await refusal(desk.call('sync remove', { machine: 'nobody' })), { code: 'NOT_FOUND' });
  t.match(await desk.call('sync remove', { machine: 'Lost' }), { machines: { length: 2 } });
  await laptop.take(['The queue moves to Kafka.']);
  await converge([desk, laptop]);
  t.notOk(desk.files.some((name) => addressOf(stolen.naming, name).from === tagOf(stolen.self.publicKey)));

  const { self } = await groupOf(desk);
  const to = tagOf((await groupOf(laptop)).self.publicKey);
  const forged = nameOf(stolen.naming, { from: tagOf(self.publicKey), to, round: 1000 });
  await desk.stop();
  const key = keyBetween(stolen.self, stolen.peers.find(({ name }) => name === 'laptop').publicKey, 'to');
  writeFileSync(join(desk.folder, forged), encrypt(key, forged, Buffer.from('{}')));
  t.ok(causesOf(await laptop.rowOf(desk)).includes('damaged'));
  await desk.start();
  t.match(await desk.call('sync now'), { state: 'on' }, 'nor does it stop the machine in whose name it is');
  t.notOk(desk.files.includes(forged));

  await lost.start();
  t.match(await lost.call('sync now'), { state: 'removed', problems: [{ cause: 'removed' }] });
  t.same(await lost.heard(), ['The cache is flushed at two.']);
  await pair(laptop, spare, undefined, { name: 'laptop' });
  await converge([desk, laptop, spare]);
  t.match(await refusal(desk.call('sync remove', { machine: 'laptop' })), { message: /Several machines/ });
  t.same((await spare.heard()).sort(), ['The cache is flushed at two.', 'The queue moves to Kafka.']);
});

t.test('a machine that stops leaves its memory and its last rule behind, and can join again', async (t) => {
  const [desk, laptop] = await machinesAt(t, ['desk', 'laptop']);
  await laptop.take(['The cache is flushed at two.', 'Project Heron ships in the spring.']);
  await pair(desk, laptop);
  await converge([desk, laptop]);
  await desk.stop();
  await laptop.call('rule add', { name: 'Project Heron' });
  t.match(await laptop.call('sync stop'), { state: 'off' });
  await desk.start();
  t.match(await desk.call('sync now'), { machines: { length: 1 } });
  t.same(await desk.heard(), ['The cache is flushed at two.']);
  await pair(desk, laptop);
  await converge([desk, laptop]);
  t.same([(await desk.atoms()).length, (await laptop.atoms()).length], [2, 2]);

  await laptop.stop();
  const copy = await Machine.called(t, 'copy', { folder: desk.folder });
  await copy.stop();
  cpSync(laptop.doryHome, copy.doryHome, { recursive: true });
  await laptop.start();
  await laptop.take(['The queue moves to Kafka.']);
  await converge([desk, laptop]);
  await copy.start();
  t.match(await copy.call('sync now'), { state: 'copied' }, 'a copied home stops by itself');
  await copy.call('sync stop');
  t.match(await desk.rowOf(laptop), { files_waiting: 0, problems: { length: 0 } });

  await laptop.call('sync stop');
  await desk.call('sync now');
  await desk.call('sync stop');
  t.same(desk.files, []);
});

t.test('files never change, and a new prompt adds kilobytes', async (t) => {
  const [desk, laptop] = await machinesAt(t, ['desk', 'laptop']);
  await desk.take(Array.from({ length: 300 }, (_, at) => `Shard ${at} of the catalogue moved to host ${at * 7}.`));
  await pair(desk, laptop);
  await converge([desk, laptop]);
  const before = new Map(desk.files.map((name) => [name, readFileSync(join(desk.folder, name))]));
  await desk.take(['The cache is flushed at two.']);
  await converge([desk, laptop]);
  const [kept, added] = [true, false].map((isOld) => desk.files.filter((name) => before.has(name) === isOld));
  t.ok(kept.length > 0 && kept.every((name) => readFileSync(join(desk.folder, name)).equals(before.get(name))));
  t.ok(added.reduce((sum, name) => sum + statSync(join(desk.folder, name)).size, 0) < 4000);
});

t.test('batches cover every number once, and stay few', async (t) => {
  let [spans, most] = [[], 0];
  for (let end = 2; end < 9000; end += 1 + (end % 3)) {
    spans = planSpans(spans, end, (first, last) => last - first + 1);
    if (!spans.every(({ first }, at) => first === (spans[at - 1]?.last ?? -1) + 1) || spans.at(-1).last !== end - 1)
      t.fail(`at ${end}`);
    most = Math.max(most, spans.length);
  }
  t.ok(most < 32);
});

t.test('a file opens only under its own name, for its own reader, in its own direction', async (t) => {
  const [one, other, third] = [newKeyPair(), newKeyPair(), newKeyPair()];
  const file = encrypt(keyBetween(one, other.publicKey, 'to'), 'name', Buffer.from('hello'));
  t.equal(String(decrypt(keyBetween(other, one.publicKey, 'from'), 'name', file)), 'hello');
  t.equal(decrypt(keyBetween(other, one.publicKey, 'from'), 'other', file), 'damaged');
  t.equal(decrypt(keyBetween(one, other.publicKey, 'from'), 'name', file), 'damaged');
  t.equal(decrypt(keyBetween(third, one.publicKey, 'from'), 'name', file), 'damaged');
  t.equal(decrypt(keyBetween(other, one.publicKey, 'from'), 'name', Buffer.alloc(0)), 'damaged');
});
