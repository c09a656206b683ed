import { copyFileSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import t from 'tap';
import { copyBack } from '../../src/custody/backups/rewriting.ts';
import { MIGRATIONS } from '../../src/store/schema.ts';
import { replaceDatabase, withEncrypted } from '../../src/store/sqlite.ts';
import { Store } from '../../src/store/store.ts';
import { storeKey } from '../../src/store/store-key.ts';
import { Hosted, refusal } from '../support/in-process.js';
import { atTerminal } from '../support/terminal.js';
import { approved, ask, contentsOf, copyHome, damagePage, imported, newCard, pathsOf, startedFrom } from './homes.js';

const NEW = 'a new passphrase';
const dory = await Hosted.onboarded(t);
await imported(dory, 'talk', [
  'We moved the API to Fastify.',
  'Project Heron ships in May.',
  'The staging database is called pelican. The office plant is a fern.',
  'Our deploys go out on Fridays.',
]);
const notes = await imported(dory, 'notes', ['The roadmap review is on Tuesday.']);
await imported(dory, 'retro', [{ conversation: 'retro', text: 'The retro found flaky tests.' }]);
const fern = await approved(dory, 'remember', { text: 'The office plant is a fern.', domain: 'work' });
await ask(dory, 'recall', { question: 'which office plant, the fern?' });
const words = await newCard(dory);
const backup = await ask(dory, 'backup create');
const pristine = dory.path('pristine');
copyHome(dory.doryHome, pristine);

const heard = async (home) => (await ask(home, 'brain list', { limit: 100 })).atoms.map(({ text }) => text).sort();
const rewritings = (home) => readFileSync(pathsOf(home).log, 'utf8').split('backup rewritten').length - 1;
const LEFT = ['The staging database is called pelican.', 'We moved the API to Fastify.'];
const WORDS = `SELECT text FROM passages UNION ALL SELECT text FROM questions UNION ALL SELECT term FROM occurrences`;

async function from(t, folder, alter) {
  const home = await startedFrom(folder, alter);
  t.teardown(() => home.remove());
  return home;
}

async function narrow(home) {
  await ask(home, 'rule add', { name: 'Heron' });
  await ask(home, 'sever', { atomId: contentsOf(home).atoms.find(({ text }) => text.includes('Fridays')).id });
  await ask(home, 'source set', { sourceId: notes.source_id, contained: true });
  await ask(home, 'permissions set', { assistant: 'codex', sharing: 'nothing' });
  await ask(home, 'project seal', { project: home.write('shop/.git/HEAD', '').replace('/.git/HEAD', '') });
  t.same((await approved(home, 'forget', { conversation: 'retro' })).backups_holding, []);
  t.same((await approved(home, 'forget', { atomId: fern.atom_id })).backups_holding, []);
}

async function restoredWithoutStore(t, home) {
  const lost = await from(t, home.doryHome, ({ store }) => {
    for (const suffix of ['', '-wal', '-shm']) rmSync(store + suffix, { force: true });
  });
  const { intent } = (await refusal(ask(lost, 'backup restore'))).details;
  const [{ summary }] = (await ask(lost, 'approve list', { intent })).intents;
  t.match(summary[1], /narrowed after 2026-06-01 may be said again/);
  await approved(lost, 'backup restore');
  await ask(lost, 'wait memory');
  return lost;
}

t.test('a held backup takes on every later narrowing and erasure', async (t) => {
  const home = await from(t, pristine);
  await narrow(home);
  const [{ backup: held, key }] = home.services.backups.opened();
  t.hasStrict((await ask(home, 'backup list')).backups, [
    { backup_id: backup.backup_id, created_at: backup.created_at },
  ]);
  t.equal(readdirSync(pathsOf(home).backups).length, 1);
  t.notMatch(
    withEncrypted(held.path, key, { readonly: true }, (db) => db.prepare(WORDS).pluck().all().join()),
    /fern|flak/,
  );

  const lost = await restoredWithoutStore(t, home);
  t.same(await heard(lost), LEFT);
  t.same(lost.services.gate.permissions.of('codex').sharing, []);
  t.same(
    lost.services.gate.projects.seals().map(({ project }) => project),
    [home.path('shop')],
  );
  t.equal((await ask(lost, 'ledger verify')).ok, true);
});

t.test('a burst is one rewriting, and new memory is none', async (t) => {
  const home = await from(t, pristine);
  await approved(home, 'remember', { text: 'The linter we use is Biome.', domain: 'work' });
  await ask(home, 'wait memory');
  t.equal(rewritings(home), 0);
  const { promise, resolve } = withResolvers();
  void home.services.backups.inTurn(() => promise);
  for (const name of ['Heron', 'Osprey', 'Kestrel']) await ask(home, 'rule add', { name });
  resolve();
  await ask(home, 'wait memory');
  await ask(home, 'wait memory');
  t.equal(rewritings(home), 1);
});

function withResolvers() {
  let resolve;
  const promise = new Promise((done) => {
    resolve = done;
  });
  return { promise, resolve };
}

t.test('a stop finishes the work, and after a kill the next start does', async (t) => {
  const home = await from(t, pristine);
  const { promise, resolve } = withResolvers();
  void home.services.backups.inTurn(() => promise);
  await ask(home, 'rule add', { name: 'Heron' });
  const killed = await from(t, home.doryHome, ({ backups }) => copyFileSync(backup.path, `${backups}/partial`));
  resolve();
  for (const each of [home, killed]) {
    await each.restart();
    t.match((await ask(each, 'backup list')).backups, [{ rules: 1 }]);
  }
});

t.test('erased questions leave the backups', async (t) => {
  const home = await from(t, pristine);
  t.same((await approved(home, 'forget', { questions: true })).backups_holding, []);
  t.same(await home.services.backups.holding({ atomIds: [], questions: true }), []);
});

t.test('a backup that cannot be rewritten is named', async (t) => {
  const home = await from(t, pristine);
  damagePage(home.services.backups.shelf.all()[0].path, 2);
  t.same((await approved(home, 'forget', { atomId: fern.atom_id })).backups_holding, [backup.backup_id]);
  t.match((await ask(home, 'keys status')).warnings.join(), /could not take on/);
});

t.test('the backup before a migration takes them on, and keeps its format', async (t) => {
  const home = await from(t, pristine, (paths) => {
    rmSync(paths.backups, { recursive: true });
    const key = storeKey(paths);
    const older = `${paths.store}.older`;
    new Store(older, key, MIGRATIONS.slice(0, 1)).close();
    copyBack({ path: paths.store, key }, older);
    replaceDatabase(older, paths.store);
  });
  await narrow(home);
  const [{ backup: held, key }] = home.services.backups.opened();
  t.hasStrict(held.facts, { reason: 'migration', format: 1, later: { format: MIGRATIONS.length } });
  t.equal((await ask(home, 'backup verify')).ok, true);
  withEncrypted(held.path, key, { readonly: true }, (db) => {
    t.equal(db.pragma('user_version', { simple: true }), 1);
    const stored = db.prepare(WORDS).pluck().all().join();
    t.match(stored, /called pelican/);
    t.notMatch(stored, /fern|flak/);
    t.equal(db.prepare('SELECT count(*) FROM rule_matches').pluck().get(), 2);
  });
  t.same(await heard(await restoredWithoutStore(t, home)), LEFT);
});

t.test('on a new machine nothing is said until the person has seen the date and approved', async (t) => {
  const fresh = await from(t, null);
  const input = `${NEW}\n${words}\n`;
  t.hasStrict(await fresh.ask(['recovery', 'restore', '--from', backup.path, '--passphrase-stdin'], { input }), {
    backup_created_at: backup.created_at,
    awaits_approval: true,
  });
  t.match((await ask(fresh, 'approve list')).intents, [{ verb: 'backup accept', summary: [/2026-06-01/] }]);
  await fresh.restart();
  t.same(await heard(fresh), []);
  t.same((await fresh.as('codex').ask('recall', { question: 'Fastify' })).lines, []);
  t.same((await ask(fresh, 'capsule standing')).lines, []);
  t.match((await ask(fresh, 'keys status')).warnings.join(), /dory backup accept/);
  t.equal((await fresh.dory('backup accept')).code, 4);
  await approved(fresh, 'backup accept', {}, { passphrase: NEW });
  t.same(await heard(fresh), await heard(dory));
  t.equal((await refusal(ask(fresh, 'backup accept'))).code, 'OPERATION_REFUSED');
});

t.test('at a terminal the recovery goes on to ask for that approval', async (t) => {
  const fresh = await from(t, null);
  const { code } = await atTerminal(
    fresh,
    ['recovery', 'restore', '--from', backup.path],
    [
      [/Type the 12 words/, `${words}\r`],
      [/of 2026-06-01.*New passphrase/s, `${NEW}\r`],
      [/again/, `${NEW}\r`],
      [/may be said again.*Passphrase to approve/s, `${NEW}\r`],
      [/Go ahead/, 'y\r'],
    ],
  );
  t.same([code, await heard(fresh)], [0, await heard(dory)]);
});
