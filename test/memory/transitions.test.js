import { join } from 'node:path';
import t from 'tap';
import { TOPICS } from '../../src/contract/labels.ts';
import { DEPARTED, ERASING, REVERTED, SEVERED } from '../../src/memory/atoms.ts';
import { MIGRATIONS } from '../../src/store/schema.ts';
import { Store } from '../../src/store/store.ts';
import { topicBits } from '../../src/text/labels/bits.ts';
import { knowing } from './knowing.js';

const dory = await knowing(t);
const { store, memory, gate } = dory.services;
const { atoms, transitions } = memory;
const added = async (text) => atoms.numberOf((await dory.hear(text))[0]);
const found = async (question) => (await dory.as('cli').ask('recall', { question })).lines.map(({ text }) => text);

t.test('a transaction cannot be used once it has ended', async (t) => {
  const n = await added('The importer runs at midnight.');
  const ended = store.write((tx) => tx);
  t.throws(() => transitions.retire(ended, n, SEVERED), /after it had ended/);
  t.throws(() => store.write(() => transitions.retire(ended, n, SEVERED)), /after it had ended/);
  t.same(await found('importer'), ['The importer runs at midnight.']);
});

t.test('an atom is said again only when every cause of its retirement is gone', async (t) => {
  const n = await added('The exporter runs at noon.');
  store.write((tx) => {
    for (const cause of [SEVERED, REVERTED]) transitions.retire(tx, n, cause);
    transitions.reinstate(tx, n);
  });
  t.same(await found('exporter'), []);
  store.write((tx) => transitions.retireAll(tx, [n], REVERTED, false));
  t.same(await found('exporter'), ['The exporter runs at noon.']);
});

t.test('a rewording is indexed and meets the rules, and a rollback leaves nothing of it', async (t) => {
  const n = await added('The cache is Redis.');
  await gate.rules.add({ name: 'Zorblax' }, null, 'cli');
  const as = { role: 'person', speaker: null, saidAt: 1, retired: 0 };
  const failing = (tx) => {
    transitions.reword(tx, n, 'The cache is Memcached.', as, []);
    throw new Error('disk full');
  };
  t.throws(() => store.write(failing), /disk full/);
  store.write((tx) => {
    transitions.reword(tx, n, 'The cache is Valkey.', as, []);
    transitions.reword(tx, n, 'The cache is Zorblax.', as, []);
    transitions.erase(tx, [n]);
  });
  t.same(await found('cache Redis Memcached Valkey Zorblax'), ['The cache is Valkey.']);
});

t.test('a topic beyond the first byte is withheld, even from one who has every known topic', async (t) => {
  const n = await added('The linter runs on save.');
  gate.permissions.set({ assistant: 'cli', sharing: ['work', 'personal'], topics: [...TOPICS] });
  t.same(await found('linter'), ['The linter runs on save.']);
  store.write((tx) => transitions.relabel(tx, n, { inherited: topicBits([TOPICS.at(-1)]) << 1 }));
  t.same(await found('linter'), []);
  t.match(await dory.as('cli').ask('why', { atomId: atoms.read(n).id }), { verdict: 'withheld', reason: 'sensitive' });
});

t.test('format 1 keeps what had left its document or was being erased', async (t) => {
  const [path, key] = [join(t.testdir(), 'store.db'), Buffer.alloc(32)];
  const old = new Store(path, key, MIGRATIONS.slice(0, 1));
  old.sql('PRAGMA foreign_keys = OFF').run();
  const insert =
    old.sql(`INSERT INTO atoms (place, conversation, file, part, message, role, length, kind, inherited, retired)
    VALUES (1, 1, ?, 0, 1, 0, 1, 0, 0, ?)`);
  for (const row of [
    [0, 0],
    [0, 5],
    [7, 2],
    [7, 0],
  ])
    insert.run(...row);
  old.close();
  const migrated = new Store(path, key);
  t.teardown(() => migrated.close());
  t.same(migrated.sql('SELECT file, retired FROM atoms ORDER BY n').raw().all(), [
    [null, DEPARTED],
    [null, DEPARTED | REVERTED | SEVERED],
    [7, ERASING],
    [7, 0],
  ]);
});
