import {
  copyFileSync,
  existsSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { Shelf, surplus } from '../../src/custody/backups/shelf.ts';
import { openStore } from '../../src/custody/opening.ts';
import { CARRIED } from '../../src/custody/restore/carried.ts';
import { DAY } from '../../src/platform/clock.ts';
import { MIGRATIONS } from '../../src/store/schema.ts';
import { storeKey } from '../../src/store/store-key.ts';
import { Hosted, refusal } from '../support/in-process.js';
import { PASSPHRASE } from '../support/scratch.js';
import {
  approved,
  ask,
  contentsOf,
  copyHome,
  damagePage,
  imported,
  leftoversOf,
  newCard,
  pathsOf,
  startedFrom,
} from './homes.js';

const dory = await Hosted.onboarded(t);
const paths = pathsOf(dory);
await imported(dory, 'talk', [
  'We moved the API to Fastify.',
  'Project Heron ships in May.',
  'The staging database is called pelican. The office plant is a fern.',
  'Our deploys go out on Fridays.',
  'The linter we use is Biome.',
  'The backup server is in Lisbon.',
]);
const notes = await imported(dory, 'notes', ['The roadmap review is on Tuesday.']);
const drafts = await imported(dory, 'drafts', ['The pitch deck needs a pricing slide.']);
const retro = await imported(dory, 'retro', [{ conversation: 'retro', text: 'The retro found flaky tests.' }]);
await approved(dory, 'permissions set', { assistant: 'codex', sharing: 'work,personal', topics: 'health,money' });
const { credential_id } = await approved(dory, 'remote credential create', { name: 'devbox' });
await newCard(dory);
const backup = await ask(dory, 'backup create');
const pristine = dory.path('pristine');
copyHome(dory.doryHome, pristine);

const codeOf = async (promise) => (await refusal(promise)).code;
const idOf = (home, words) => contentsOf(home).atoms.find(({ text }) => text.includes(words)).id;
const heard = async (home) => (await ask(home, 'brain list', { limit: 100 })).atoms.map(({ text }) => text).sort();
const all = await heard(dory);

t.test('a backup is one private file that holds nothing readable', async (t) => {
  t.same([backup.reason, backup.atoms, backup.cards.length], ['requested', 9, 1]);
  t.equal(statSync(backup.path).mode & 0o777, 0o600);
  t.same(readdirSync(paths.backups), [`2026-06-01-${backup.backup_id}.dory`]);
  for (const needle of ['Fastify', 'SQLite format', 'CREATE TABLE']) t.same(dory.filesHolding(needle), []);
});

t.test('a recall is answered while a backup is under way', async (t) => {
  let release;
  const released = new Promise((resolve) => (release = resolve));
  const held = dory.services.backups.inTurn(() => released);
  const creating = [1, 2].map(() => dory.services.backups.create('requested'));
  t.equal((await ask(dory, 'recall', { question: 'Fastify' })).lines.length, 1);
  release();
  const [first, second] = await Promise.all([...creating, held]);
  t.equal(first, second, 'those who wait share one');
  t.same(await approved(dory, 'backup remove', { backups: [first.facts.id] }), {
    contract: 'dory-cli-backup-remove/1',
    removed: [first.facts.id],
    left: 1,
  });
});

t.test('a damaged, cut or relabelled backup is named, and restores nothing', async (t) => {
  const home = await startedFrom(pristine);
  t.teardown(() => home.remove());
  const [flipped, cut, edited] = ['flipped', 'cut', 'edited'].map((name) =>
    join(pathsOf(home).backups, `${name}.dory`),
  );
  for (const path of [flipped, cut]) copyFileSync(backup.path, path);
  damagePage(flipped, 20);
  truncateSync(cut, backup.bytes - 100);
  writeFileSync(edited, readFileSync(backup.path, 'latin1').replace('"atoms":9', '"atoms":8'), 'latin1');

  const { code, json, error } = await home.dory('backup verify');
  t.same([code, error.code], [1, 'BACKUP_DAMAGED']);
  const stateOf = (path) => json.backups.find((each) => each.path === path).state;
  t.same([flipped, cut, edited].map(stateOf), ['damaged', 'damaged', 'needs_card']);
  t.equal(await codeOf(approved(home, 'backup restore', { backup: flipped })), 'BACKUP_DAMAGED');
  for (const path of [cut, home.write('empty', ''), home.home])
    t.equal(await codeOf(ask(home, 'backup restore', { backup: path })), 'BACKUP_DAMAGED');
  t.equal(await codeOf(ask(home, 'backup restore', { backup: 'bak_nothing' })), 'NOT_FOUND');
  t.same(await heard(home), all);
  t.equal((await ask(home, 'ledger verify')).epochs, 1);
});

t.test('one is taken a day, and old ones thin out', async (t) => {
  const home = await startedFrom(pristine);
  t.teardown(() => home.remove());
  const scheduledAfter = async (days) => {
    home.now += days * DAY;
    await home.services.backups.ifDue();
    return (await ask(home, 'backup list')).backups.filter(({ reason }) => reason === 'scheduled').length;
  };
  t.same([await scheduledAfter(0), await scheduledAfter(0.9), await scheduledAfter(0.1)], [1, 1, 2]);
  home.now += 4 * DAY;
  t.match((await ask(home, 'keys status')).warnings, [/4 days old/]);
  t.equal(await scheduledAfter(-30), 3, 'also after the clock was set back');

  home.now += 40 * DAY;
  for (let asked = 0; asked < 6; asked++) await ask(home, 'backup create');
  const { backups } = await ask(home, 'backup list');
  t.same([backups.length, backups.at(-1).backup_id], [9, backup.backup_id], "today's do not push out an earlier day's");

  let kept = [];
  const add = (reason, day) => {
    kept.unshift({ facts: { reason, createdAt: day * DAY } });
    const dropped = surplus(kept);
    kept = kept.filter((each) => !dropped.includes(each));
  };
  for (let day = 1; day <= 70; day++) add('scheduled', day);
  for (let asked = 0; asked < 20; asked++) add('requested', 71);
  t.same(
    kept.map(({ facts }) => facts.createdAt / DAY),
    [71, 71, 71, 71, 71, 70, 69, 68, 67, 66, 65, 64, 63, 62, 55, 48],
  );
});

t.test('a migration is preceded by a backup, which the older build restores', async (t) => {
  const home = await startedFrom(pristine, async (older) => {
    const keys = { key: storeKey(older), previous: null };
    const later = [...MIGRATIONS, 'ALTER TABLE rules ADD COLUMN weight INTEGER'];
    const { store } = await openStore(older, keys, new Shelf(older, Date.now), later);
    store.sql("INSERT INTO rules VALUES ('rul_later', 'name', 'Heron', NULL, NULL, 'cli', 0, 5)").run();
    store.close();
  });
  t.teardown(() => home.remove());
  t.equal(await codeOf(ask(home, 'daemon status')), 'STORE_TOO_NEW');
  t.hasStrict(await approved(home, 'backup restore'), { reason: 'migration', store_format: MIGRATIONS.length });
  t.same(
    await heard(home),
    all.filter((text) => !text.includes('Heron')),
  );
});

t.test('forget leaves no backup holding the text, and can purge them', async (t) => {
  const home = await startedFrom(pristine);
  t.teardown(() => home.remove());
  const { atom_id } = await approved(home, 'remember', { text: 'The new hire starts in March.', domain: 'work' });
  const later = await ask(home, 'backup create');
  t.same((await approved(home, 'forget', { atomId: atom_id })).backups_holding, []);
  t.same((await approved(home, 'forget', { conversation: 'retro' })).backups_holding, []);

  const purge = await approved(home, 'forget', { atomId: idOf(home, 'Lisbon'), purgeBackups: true });
  t.same([purge.backups_holding, purge.backups_purged], [[], [later.backup_id, backup.backup_id]]);
  t.same(
    (await ask(home, 'backup list')).backups.map(({ atoms, reason }) => [atoms, reason]),
    [[7, 'purge']],
  );
});

t.test('a restore over a live store keeps every narrowing, erasure and record since', async (t) => {
  await ask(dory, 'rule add', { name: 'Heron' });
  await ask(dory, 'permissions set', { assistant: 'codex', topics: 'money' });
  await approved(dory, 'permissions set', { assistant: 'cursor', sharing: 'work,personal' });
  await ask(dory, 'sever', { atomId: idOf(dory, 'Fridays') });
  await approved(dory, 'correct', { atomId: idOf(dory, 'Biome'), text: 'The linter we use is ESLint.' });
  await approved(dory, 'correct', { atomId: idOf(dory, 'Lisbon'), domain: 'personal' });
  await ask(dory, 'source set', { sourceId: notes.source_id, contained: true });
  await ask(dory, 'revert', {
    runId: dory.services.store.sql('SELECT id FROM runs WHERE origin = ?').get(drafts.source_id).id,
  });
  await approved(dory, 'forget', { source: retro.source_id });
  const fern = await approved(dory, 'remember', { text: 'The office plant is a fern.', domain: 'work' });
  await approved(dory, 'forget', { atomId: fern.atom_id });
  const project = dory.write('shop/.git/HEAD', '').replace('/.git/HEAD', '');
  await ask(dory, 'project seal', { project });
  await ask(dory, 'wait memory', {});
  await ask(dory, 'remote credential revoke', { credentialId: credential_id });
  const narrowed = await heard(dory);
  t.same(narrowed, [
    'The linter we use is ESLint.',
    'The staging database is called pelican.',
    'We moved the API to Fastify.',
  ]);
  await approved(dory, 'remember', { text: 'This came after the backup.', domain: 'work' });
  const { disclosures } = contentsOf(dory);

  t.equal(await codeOf(ask(dory, 'backup restore')), 'HUMAN_ACTION_REQUIRED');
  const leftovers = await leftoversOf(dory, async () => t.same((await approved(dory, 'backup restore')).not_kept, []));
  await dory.services.erasing.finish();
  await ask(dory, 'wait memory', {});
  t.same(contentsOf(dory).disclosures, disclosures);
  t.notMatch(JSON.stringify(contentsOf(dory).atoms), /fern|flaky|came after/);
  t.same(await heard(dory), narrowed);
  t.hasStrict(await ask(dory, 'ledger verify'), { ok: true, epochs: 2, lost_in_restores: 0 });
  const sharingOf = (name) => dory.services.gate.permissions.of(name);
  t.same([sharingOf('codex').topics, sharingOf('cursor').sharing], [['money'], ['work']]);
  t.match((await ask(dory, 'remote credential list')).credentials, [{ state: 'revoked' }]);
  t.same(
    dory.services.gate.projects.seals().map((seal) => seal.project),
    [project],
  );
  await approved(dory, 'correct', { atomId: idOf(dory, 'Fridays'), undo: true });
  t.ok((await heard(dory)).includes('Our deploys go out on Fridays.'), 'a sever can still be undone');

  t.test('the store that it replaced is a backup too', async (t) => {
    t.equal((await approved(dory, 'backup restore')).reason, 'restore');
    t.ok((await heard(dory)).includes('This came after the backup.'));
    t.equal((await ask(dory, 'ledger verify')).epochs, 3);
  });

  t.test('killed at any step, it has happened or not, and says no more either way', async (t) => {
    t.ok(leftovers.length >= 3);
    for (const { folder, step } of leftovers) {
      const home = await startedFrom(folder);
      await ask(home, 'wait memory', {});
      t.same(
        (await heard(home)).filter((text) => !text.includes('came after')),
        narrowed,
        step,
      );
      t.equal((await ask(home, 'ledger verify')).ok, true);
      await home.remove();
    }
  });
});

t.test('a looser label that was taken back does not return with a backup', async (t) => {
  const home = await startedFrom(pristine);
  t.teardown(() => home.remove());
  const { atom_id: atomId } = await approved(home, 'remember', { text: 'My doctor diagnosed me with diabetes.' });
  await approved(home, 'correct', { atomId, domain: 'work', topics: 'none' });
  t.equal((await heard(home)).length, all.length + 1);
  await ask(home, 'backup create');
  await approved(home, 'correct', { atomId, undo: true });
  await approved(home, 'backup restore');
  t.same(await heard(home), all);
});

t.test('damage in an open store is told before the person approves a restore', async (t) => {
  const closed = await startedFrom(pristine);
  const page = closed.services.store.sql("SELECT rootpage FROM sqlite_schema WHERE name = 'pins'").pluck().get();
  t.teardown(() => closed.remove());
  await closed.stop();
  const home = await startedFrom(closed.doryHome, ({ store }) => damagePage(store, page));
  t.teardown(() => home.remove());
  t.equal(home.services.custody.state, 'open');
  t.match((await refusal(ask(home, 'backup restore'))).details.preview.join(' '), /may be lost: pinned questions/);
});

t.test('a damaged store is named, and a restore mends it with what can still be read', async (t) => {
  const source = await startedFrom(pristine);
  t.teardown(() => source.remove());
  await ask(source, 'rule add', { name: 'Heron' });
  for (const question of ['Fastify', 'Biome']) await ask(source, 'recall', { question });
  const pageOf = Object.fromEntries(source.services.store.sql('SELECT name, rootpage FROM sqlite_schema').raw().all());
  await source.stop();
  const withoutHeron = all.filter((text) => !text.includes('Heron'));

  for (const [part, lost, entriesLost] of [
    ['passages', [], 0],
    ['atoms', ['containment', 'labels and severs', 'corrections'], 0],
    ['settings', [], 0],
    ['ledger', ['the ledger'], 2],
    ['first page', null, 2],
  ]) {
    const home = await startedFrom(source.doryHome, ({ store }) => damagePage(store, pageOf[part] ?? 1));
    t.match(
      await refusal(ask(home, 'recall', { question: 'Fastify' })),
      {
        code: 'STORE_DAMAGED',
        remediation: [{ argv: ['dory', 'backup', 'restore'] }],
      },
      part,
    );
    t.equal(await codeOf(approved(home, 'backup restore', {}, { passphrase: 'a wrong guess' })), 'PASSPHRASE_WRONG');
    const { not_kept } = await approved(home, 'backup restore');
    if (lost) t.same(not_kept, lost);
    else t.ok(not_kept.includes('never-say rules'));
    t.same(await heard(home), withoutHeron);
    t.hasStrict(await ask(home, 'ledger verify'), { ok: true, epochs: 2, lost_in_restores: entriesLost });
    t.ok(existsSync(join((await ask(home, 'backup list')).set_aside[0], 'store.db')), 'the damaged one is kept');
    await home.remove();
  }

  const home = await startedFrom(source.doryHome, ({ store }) => rmSync(store));
  t.teardown(() => home.remove());
  t.equal(await codeOf(ask(home, 'status')), 'STORE_DAMAGED', 'no empty store is made beside the backups');
  await home.person('backup restore');
  t.same(await heard(home), withoutHeron);
});

t.test('every table is either kept across a restore, or known to go back with the backup', async (t) => {
  const goesBack = `atoms passages claims mentions links derivations distilled quotations task_moves conversations files
    shown imports run_spans rule_matches vectors postings occurrences document_phrases shown_phrases
    sync_atoms sync_offers sync_taken`.split(/\s+/);
  const keptApart = ['settings', 'ledger', 'questions', 'handles'];
  const tables = dory.services.store
    .sql("SELECT name FROM pragma_table_list WHERE type IN ('table', 'virtual') AND name NOT LIKE 'sqlite%'")
    .pluck()
    .all();
  const carried = CARRIED.map(({ query }) => query).join(' ');
  t.same(
    tables.filter(
      (name) => ![...goesBack, ...keptApart].includes(name) && !new RegExp(`FROM ${name}\\b`).test(carried),
    ),
    [],
    'add it to CARRIED if it holds a narrowing or a grant, and otherwise to this list',
  );
});

t.test('a backup that is taken while a restore is being checked does not become the one restored', async (t) => {
  const home = await Hosted.onboarded(t);
  await imported(home, 'talk', ['We moved the API to Fastify.']);
  const { backup_id } = await ask(home, 'backup create');
  const { details } = await refusal(ask(home, 'backup restore'));
  const { backups } = home.services;
  backups.inTurn = (check) => {
    delete backups.inTurn;
    return Promise.all([backups.inTurn(check), void backups.create('requested')]).then(([result]) => result);
  };
  const { approved } = await ask(home, 'approver sign', { intents: [details.intent], passphrase: PASSPHRASE });
  t.equal(approved[0].answer.backup_id, backup_id);
  t.equal((await ask(home, 'backup list')).backups.filter(({ reason }) => reason === 'requested').length, 2);
});
