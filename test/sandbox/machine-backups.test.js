import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { join } from 'node:path';
import t from 'tap';
import { renderAnswer } from '../../cli/render/index.ts';
import { Client } from '../../src/client/client.ts';
import { ANSWER_SCHEMAS } from '../../src/contract/answers/index.ts';
import { dayAndTime } from '../../src/contract/plain-text.ts';
import { DAY, HOUR } from '../../src/platform/clock.ts';
import { PASSPHRASE } from '../support/enrolment.js';
import { Hosted, refusal } from '../support/in-process.js';
import { eventually } from '../support/scratch.js';
import { ENGINE } from './engine.js';

t.setTimeout(120_000);
const dory = await Hosted.onboarded(t);
const folder = join(dory.doryHome, 'machine-backups');
const project = dory.path('project');
fs.mkdirSync(project);

async function ask(verb, input = {}) {
  // The daemon's rate limit fills by this clock.
  dory.now += 100;
  const answer = await dory.as('cli', { folder: dory.home, route: 'cli' }).ask(verb, input);
  ANSWER_SCHEMAS[answer.contract].parse(answer);
  return answer;
}
const filed = async (verb, input) => {
  const error = await refusal(ask(verb, input));
  return error.code === 'HUMAN_ACTION_REQUIRED' ? error.details.intent : Promise.reject({ body: error });
};
const sign = async (intent) =>
  (await ask('approver sign', { intents: [intent], passphrase: PASSPHRASE })).approved[0].answer;
const approved = async (verb, input = {}) => sign(await filed(verb, input));
const backUp = (name) => approved('machine backup run', { name });
const restore = (backup, more) => approved('machine backup restore', { backup, ...more });
const status = async (name) => (await ask('machine backup status', { name })).machines[0];
const finish = (run) => ask('sandbox finish', { run, endedBy: 'exited', exitCode: 0 });
const summaryOf = async (intent) =>
  (await ask('approve list')).intents.find((each) => Object.values(each).includes(intent)).summary.join('\n');
const warnings = async () => String((await ask('status')).warnings);

async function kept(name, terms = {}) {
  const { home, sandbox_id } = await finish((await ask('sandbox begin', { keep: true, name, ...terms })).run);
  const file = join(home, 'file');
  const write = (text) => fs.writeFileSync(file, text);
  write('one');
  return { id: sandbox_id, home, write, read: () => fs.readFileSync(file, 'utf8') };
}

function damage(path, at) {
  const bytes = fs.readFileSync(path);
  bytes[at] ^= 1;
  fs.writeFileSync(path, bytes);
}

async function after(ms) {
  dory.now += ms;
  await dory.services.machineBackups.takeDue();
}

async function onFullDisk(work) {
  const { statfsSync } = fs;
  fs.statfsSync = () => ({ bavail: 1000, blocks: 1e6, bsize: 4096 });
  syncBuiltinESMExports();
  return work().finally(() => {
    fs.statfsSync = statfsSync;
    syncBuiltinESMExports();
  });
}

t.test('a killed sandbox comes back from its bundle, and takes commands', ENGINE, async (t) => {
  await dory.ask('sandbox run --json --keep --name real --mount project -- sh -c "echo kept > ~/note"');
  t.match(await dory.person('machine backup run real'), { schema: 'dev.dory.machine.backup.run', name: 'real' });
  await ask('sandbox kill', { name: 'real' });
  t.match((await dory.dory('machine backup status real --human')).stdout, /Deleted\. To bring it back.*requested/s);
  await dory.person('machine backup restore real');
  t.match(await dory.ask('machine exec real --json -- sh -c "cat ~/note"'), { stdout: 'kept\n' });
  t.ok((await restore('real')).manifest, 'a command leaves nothing that stands in the way of a restore');
});

t.test("only status is an agent's, and a bundle shows nothing", async (t) => {
  const dev = await kept('dev');
  fs.writeFileSync(join(dev.home, 'zqnamezq'), 'zqtextzq');
  t.match(await status('dev'), { state: 'unscheduled', bundles: { length: 0 } });
  const bundle = await backUp('dev');
  t.match(renderAnswer(bundle), /Backed up dev and verified/);
  t.notMatch(fs.readFileSync(bundle.path, 'latin1'), /zqnamezq|zqtextzq|sbx_|requested/);
  t.equal(fs.statSync(bundle.path).mode & 0o777, 0o600);

  const before = await status('dev');
  const inputs = { schedule: { name: 'dev' }, run: { name: 'dev' }, restore: { backup: 'dev' } };
  for (const [verb, input] of Object.entries({ ...inputs, remove: { backup: bundle.bundle_id } }))
    await ask('approve decline', { intent: await filed(`machine backup ${verb}`, input) });
  t.same(await status('dev'), before);
  t.match(await refusal(status('nobody')), { code: 'NOT_FOUND' });
  t.match(await refusal(restore('../store')), { code: 'NOT_FOUND' });
});

t.test('a restore can be undone, and one that fails changes nothing', async (t) => {
  const box = await kept('undo');
  const bundle = await backUp('undo');
  box.write('two');
  const restored = await restore('undo');
  t.equal(box.read(), 'one');
  t.match(renderAnswer(restored), `To go back: dory machine backup restore ${restored.replaced.bundle_id}`);
  await restore(restored.replaced.bundle_id);
  t.equal(box.read(), 'two');

  t.match(await onFullDisk(() => refusal(restore('undo'))), { code: 'DISK_FULL' });
  damage(bundle.path, 40);
  t.match(await refusal(restore('undo')), { code: 'BACKUP_DAMAGED' });
  fs.copyFileSync(restored.replaced.path, bundle.path);
  t.match(await refusal(restore(bundle.bundle_id)), { code: 'BACKUP_DAMAGED' }, 'one bundle cannot pass for another');
  t.same((await ask('machine backup status')).unreadable, [bundle.bundle_id]);
  await approved('machine backup remove', { backup: bundle.bundle_id });
  t.notOk(fs.existsSync(bundle.path));

  fs.chmodSync(box.home, 0o300);
  t.match(await refusal(restore(restored.replaced.bundle_id)), { message: /could not be backed up \(EACCES/ });
  fs.chmodSync(box.home, 0o700);
  t.same([box.read(), fs.readdirSync(join(box.home, '..')).sort()], ['two', ['gate', 'home']]);
  await ask('sandbox kill', { name: 'undo' });
});

t.test('a command that does not start deletes only a sandbox that it made', async (t) => {
  const fail = async (input) =>
    ask('sandbox finish', { run: (await ask('sandbox begin', input)).run, endedBy: 'not_started' });
  const box = await kept('back');
  await backUp('back');
  await ask('sandbox kill', { name: 'back' });
  await restore('back');
  await fail({ reuse: 'back' });
  t.equal(box.read(), 'one');
  await fail({ keep: true, name: 'never' });
  t.match(await refusal(ask('sandbox inspect', { name: 'never' })), { code: 'NOT_FOUND' });
});

t.test('a restore destroys nothing that a backup leaves out', async (t) => {
  const box = await kept('shut');
  await backUp('shut');
  box.write('two');
  fs.chmodSync(join(box.home, 'file'), 0o200);
  t.match(await refusal(restore('shut')), { code: 'OPERATION_REFUSED', message: /may not read \(1\)/, hint: /chmod/ });
  fs.chmodSync(join(box.home, 'file'), 0o600);
  t.same([box.read(), (await status('shut')).bundles.length], ['two', 1]);
  execFileSync('mkfifo', [join(box.home, 'pipe')]);
  t.match((await restore('shut')).replaced.left_out, [{ reason: 'special' }]);
});

t.test('repeated restores keep every home that they replaced, once', async (t) => {
  const box = await kept('again');
  await backUp('again');
  const replacing = async (text) => {
    box.write(text);
    return (await restore('again')).replaced;
  };
  const first = await replacing('work');
  t.equal((await restore('again')).replaced, null, 'the home was unchanged');
  t.same(await replacing('work'), first);
  for (let n = 0; n < 3; n++) await replacing(`draft ${n}`);
  damage((await replacing('last')).path, 40);
  await replacing('last');
  t.equal((await status('again')).bundles.length, 7, 'a damaged bundle stands in for nothing');
  await restore(first.bundle_id);
  t.equal(box.read(), 'work');
});

t.test('damaged bundles are named, and so is what a removal deletes', async (t) => {
  const box = await kept('hurt');
  const [older, newer] = [await backUp('hurt'), await backUp('hurt')];
  const dated = ({ bundle_id, created_at }) => `bundle ${bundle_id} of ${dayAndTime(created_at)}`;
  damage(newer.path, 40);
  t.match(await refusal(restore('hurt')), {
    code: 'BACKUP_DAMAGED',
    message: dated(newer),
    remediation: [{ argv: ['dory', 'machine', 'backup', 'restore', older.bundle_id] }],
  });

  damage(newer.path, newer.bytes - 10);
  const intent = await filed('machine backup restore', { backup: 'hurt' });
  t.match(await summaryOf(intent), new RegExp(`${dated(older)}.*cannot be read: ${newer.bundle_id}`, 's'));
  t.match(renderAnswer(await sign(intent)), `cannot be read: ${newer.bundle_id}`);
  t.same((await restore(older.bundle_id)).unreadable, []);

  const removal = async (input) => {
    const asked = await filed('machine backup remove', input);
    return summaryOf(asked).finally(() => ask('approve decline', { intent: asked }));
  };
  t.match(await removal({ backup: newer.bundle_id }), /its sandbox is unknown/);
  t.notMatch(await removal({ backup: older.bundle_id }), /last copy/);
  await ask('sandbox kill', { name: 'hurt' });
  for (const input of [{ backup: older.bundle_id }, { backup: 'hurt', bundles: true }])
    t.match(await removal(input), new RegExp(`hurt \\(${box.id}.*last copy.*${dated(older)}`, 's'));
  fs.rmSync(newer.path);
});

t.test('a schedule that is approved again begins with a backup', async (t) => {
  await kept('anew');
  for (const length of [1, 2]) {
    await approved('machine backup schedule', { name: 'anew' });
    await after(0);
    await after(1000);
    t.equal((await status('anew')).bundles.length, length);
    await approved('machine backup remove', { backup: 'anew' });
  }
});

t.test('commands and backups take turns, and a kill cuts a backup short', async (t) => {
  const box = await kept('busy');
  await backUp('busy');
  const intent = await filed('machine backup restore', { backup: 'busy' });
  const { run } = await ask('sandbox begin', { reuse: 'busy' });
  const attended = ask('sandbox attend', { run });
  for (const refused of [() => backUp('busy'), () => restore('busy'), () => sign(intent)])
    t.match(await refusal(refused()), { code: 'SANDBOX_BUSY' });
  await approved('machine backup schedule', { name: 'busy' });
  await after(DAY * 2);
  t.match(await status('busy'), { state: 'overdue', bundles: { length: 1 } });
  t.match(await warnings(), /failed or is overdue/);
  await Promise.all([finish(run), attended]);
  t.ok(await eventually(async () => (await status('busy')).state === 'ok'), 'it is taken once the command ends');

  // Reading these holes takes seconds.
  fs.truncateSync(join(box.home, 'file'), 15 * 2 ** 30);
  const slow = refusal(backUp('busy'));
  await eventually(() => fs.readdirSync(folder).some((name) => name.endsWith('.partial')));
  const waiting = refusal(ask('sandbox begin', { reuse: 'busy' }));
  await finish((await ask('sandbox begin', { reuse: 'dev' })).run);
  t.match(await ask('sandbox inspect', { name: 'busy' }), { active_runs: 0 }, 'only its own commands wait');
  await ask('sandbox kill', { name: 'busy' });
  t.match(await slow, { message: /deleted meanwhile/ });
  t.match(await waiting, { code: 'NOT_FOUND' });
  t.notMatch(String(fs.readdirSync(folder)), /partial/);
  t.match(await status('busy'), { state: 'deleted', bundles: { length: 2 } });
});

t.test('a deleted sandbox gets only the grants that are approved then', async (t) => {
  const terms = { mount: [`${project}:rw`], network: 'outbound', allowNetwork: ['a.test'], assistant: 'codex' };
  const box = await kept('wide', { ...terms, sshAgent: true, ttlSeconds: 600, forControl: true });
  await backUp('wide');
  await approved('sandbox allow', { machine: 'wide' });
  t.match(await refusal(restore('wide', { as: 'copy' })), { message: /still exists/ });
  const stale = await filed('machine backup restore', { backup: 'wide' });
  await ask('sandbox kill', { name: 'wide' });
  t.match(await refusal(sign(stale)), { code: 'INTENT_CHANGED' }, 'it was killed after that was asked');

  await after(HOUR);
  await kept('wide');
  t.match(await refusal(restore('wide')), { message: /Another sandbox is kept as wide/ });
  t.match(await refusal(restore('wide', { as: 'sbx_x' })), { code: 'CLI_USAGE' });
  const intent = await filed('machine backup restore', { backup: 'wide', as: 'old' });
  const shown = JSON.stringify((await ask('approve list')).intents);
  t.match(shown, /project \(writable\).*a\.test.*recalls as codex.*after 600 seconds/);
  t.match((await sign(intent)).manifest, { sandbox_id: box.id, name: 'old', assistant: 'codex' });
  const { run, ssh_agent, ttl_left_ms } = await ask('sandbox begin', { reuse: 'old' });
  t.same([ssh_agent, ttl_left_ms > 590_000, (await ask('sandbox list')).allowances], [false, true, []]);
  t.notOk(dory.services.sandboxes.records.find('old').terms.forControl);
  await finish(run);

  await ask('sandbox kill', { name: 'old' });
  fs.renameSync(project, dory.path('moved'));
  fs.symlinkSync(dory.home, project);
  t.match(await refusal(restore(box.id, { as: 'old' })), { message: /through a link/, hint: /--without-grants/ });
  const bare = { mounts: [], network: { mode: 'none', allow: [] }, assistant: null };
  const grantsOf = ({ manifest: { mounts, network, assistant } }) => ({ mounts, network, assistant });
  t.same(grantsOf(await restore(box.id, { as: 'old', withoutGrants: true })), bare);
  t.same(grantsOf(await restore('old')), bare, 'a later restore brings back no grant');
  t.equal(box.read(), 'one');
});

t.test('a schedule keeps its last bundles over a restart and a clock that is set back', async (t) => {
  const box = await kept('timed');
  const ids = async () => (await status(box.id)).bundles.map(({ bundle_id }) => bundle_id);
  await approved('machine backup schedule', { name: 'timed', frequency: 'hourly', keep: 2 });
  await after(0);
  const [first] = await ids();
  await after(HOUR / 2);
  t.same(await ids(), [first]);

  await dory.stop();
  fs.writeFileSync(join(folder, 'mbk_aaaaaaaaaaaaaa.partial'), '');
  fs.mkdirSync(join(box.home, '../incoming'));
  dory.now += HOUR;
  await dory.start();
  t.ok(await eventually(async () => (await ids()).length === 2), 'unasked');
  t.notMatch(String([fs.readdirSync(folder), fs.readdirSync(join(box.home, '..'))]), /partial|incoming/);
  const [second] = await ids();
  await after(-30 * DAY);
  await after(1000);
  t.match(await ids(), { length: 2, 1: second }, 'the oldest goes, although its date is later');
  await after(31 * DAY);

  const sound = await ids();
  await onFullDisk(() => after(HOUR));
  await dory.restart();
  await after(1000);
  t.match(await status('timed'), { state: 'failed', last_failure: { code: 'DISK_FULL' } });
  t.same(await ids(), sound, 'a failure drops nothing');
  t.match(await warnings(), /failed or is overdue/);
  t.match((await dory.dory('doctor --only backup')).stdout, `${box.id} failed (DISK_FULL)`);
  await after(HOUR);
  t.notMatch(await warnings(), /failed or is overdue/);

  const last = await ids();
  await ask('sandbox kill', { name: 'timed' });
  await kept('timed');
  await after(DAY);
  t.same([await ids(), (await status('timed')).schedule], [last, null], 'a namesake inherits nothing');
  t.match(await approved('machine backup remove', { backup: box.id }), { schedule_ended: true, left: 2 });
  t.match(await refusal(approved('machine backup remove', { backup: box.id })), { code: 'NOT_FOUND' });
  t.same((await approved('machine backup remove', { backup: box.id, bundles: true })).removed, last);
});

t.test('an erasure names the bundles that may hold the words, and can delete them', async (t) => {
  await dory.import(['The staging database listens on port 6543.', 'The staging cache uses Redis.'], '--domain work');
  await dory.idle();
  const box = await kept('told', { assistant: 'codex' });
  const earlier = await backUp('told');
  const { run } = await ask('sandbox begin', { reuse: 'told' });
  const caller = { assistant: 'codex', signs: [], route: 'cli', folder: null, conversation: null };
  const { lines } = await new Client(join(box.home, '../gate/doryd.sock'), caller).ask('recall', {
    question: 'staging',
  });
  await finish(run);
  const { bundle_id } = await backUp('told');

  const erased = await approved('forget', { atomId: lines[0].atom_id });
  t.same([erased.bundles_holding, erased.bundles_purged], [[bundle_id], []]);
  t.match(renderAnswer(erased), `dory machine backup remove ${bundle_id}`);
  const intents = [await filed('machine backup restore', { backup: bundle_id })];
  t.match(String((await ask('approver review', { intents, passphrase: PASSPHRASE })).details), /been told 1 atom/);
  t.same((await approved('forget', { atomId: lines[1].atom_id, purgeBackups: true })).bundles_purged, [bundle_id]);
  t.match((await status('told')).bundles, { length: 1, 0: { bundle_id: earlier.bundle_id } });
});

t.test('a stop cuts a backup short, and only the last five requested bundles stay', async (t) => {
  const box = await kept('often');
  const taken = [];
  for (let n = 0; n < 6; n++) taken.unshift((await backUp('often')).bundle_id);
  fs.truncateSync(join(box.home, 'file'), 15 * 2 ** 30);
  await approved('machine backup schedule', { name: 'often' });
  await eventually(() => fs.readdirSync(folder).some((name) => name.endsWith('.partial')));
  await dory.stop();
  t.notMatch(String(fs.readdirSync(folder)), /partial/);
  box.write('small');
  await dory.start();
  await after(0);
  const { state, bundles } = await status('often');
  t.same([state, bundles[0].reason], ['ok', 'scheduled']);
  t.same(
    bundles.slice(1).map(({ bundle_id }) => bundle_id),
    taken.slice(0, 5),
  );
});

t.test('bundles and schedules outlast a key rotation and a restore of the store', async (t) => {
  const box = await kept('keyed');
  await ask('backup create');
  await approved('machine backup schedule', { name: 'keyed', frequency: 'weekly' });
  await after(0);
  box.write('two');
  await approved('keys rotate');
  await approved('backup restore');
  t.match(await status('keyed'), { state: 'ok', schedule: { frequency: 'weekly', keep: 7 } });
  await restore('keyed');
  t.equal(box.read(), 'one');
});
