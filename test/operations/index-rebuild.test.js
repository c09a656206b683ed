import { setImmediate } from 'node:timers/promises';
import t from 'tap';
import { indexFaults, mendIndexes } from '../../src/ingest/index-repair.ts';
import { doryPaths } from '../../src/platform/paths.ts';
import { withEncrypted } from '../../src/store/sqlite.ts';
import { storeKey } from '../../src/store/store-key.ts';
import { Hosted, refusal } from '../support/in-process.js';

const NOTES = Array.from({ length: 400 }, (_, at) => `The kestrel${at}x service listens on a port of its own.`);

async function damaged(t) {
  const s = await Hosted.onboarded(t);
  await s.import(NOTES, '--domain work');
  const { store, index } = s.services;
  store.write((tx) => index.added(tx, 9999, ['stray']));
  return s;
}

const repair = (s, apply) => s.as('cli').ask('repair indexes', { apply });
const holders = (store, table, term) => store.sql(`SELECT rowid FROM ${table}(?)`).pluck().all(term);
const tables = (store) => store.sql("SELECT name FROM sqlite_schema WHERE name LIKE 'postings%'").pluck().all().sort();

/** Resolves between two slices, once the first atom is in the next table. */
async function begun({ store }) {
  while (!tables(store).includes('postings_next') || holders(store, 'postings_next', 'kestrel0x').length === 0)
    await setImmediate();
}

t.test('the old index answers during a rebuild, and the new one has what changed meanwhile', async (t) => {
  const s = await damaged(t);
  const { store, memory } = s.services;
  const before = tables(store);
  const repaired = repair(s, true);
  await begun(s.services);
  t.same(holders(store, 'postings_next', 'kestrel399x'), [], 'it is under way');
  t.equal(holders(store, 'postings', 'kestrel399x').length, 1);
  const ends = ['kestrel0x', 'kestrel399x'].flatMap((term) => holders(store, 'postings', term));
  store.write((tx) => memory.transitions.erase(tx, ends));
  const [reworded] = holders(store, 'postings', 'kestrel2x');
  store.write((tx) => memory.transitions.replace(tx, reworded, 'The heron service is new.'));
  await Promise.all([repaired, repair(s, true)]);
  t.match(await repair(s, false), { needed: false });
  const found = ['kestrel0x', 'kestrel399x', 'kestrel2x', 'stray', 'kestrel1x', 'heron'].map(
    (term) => holders(store, 'postings', term).length,
  );
  t.same(found, [0, 0, 0, 0, 1, 1]);
  t.same(tables(store), before);
  t.equal(store.sql("SELECT v FROM postings_config WHERE k = 'secure-delete'").pluck().get(), 1);
});

t.test('a rebuild that is stopped, copied or cut short leaves no second copy of the words', async (t) => {
  const s = await damaged(t);
  const { store, backups } = s.services;
  const before = tables(store);
  const stop = new AbortController();
  const stopped = refusal(mendIndexes(s.services, await indexFaults(s.services), stop.signal));
  await begun(s.services);
  stop.abort();
  t.match(await stopped, { code: 'OPERATION_REFUSED' });
  t.same([tables(store), holders(store, 'postings', 'stray')], [before, [9999]]);

  store.sql("CREATE VIRTUAL TABLE postings_next USING fts5(terms, content='')").run();
  await s.ask('backup create');
  const [{ backup, key }] = backups.opened();
  t.same(
    withEncrypted(backup.path, key, { readonly: true }, (db) => tables({ sql: (text) => db.prepare(text) })),
    before,
  );
  await s.restart();
  t.same(tables(s.services.store), before);
});

t.test('an index that cannot be read is made again, and the erasure that it held up is finished', async (t) => {
  const s = await damaged(t);
  const { atom_id } = (await s.ask('brain list --text kestrel3x')).atoms[0];
  await s.stop();
  const paths = doryPaths(s.env);
  withEncrypted(paths.store, storeKey(paths), {}, (db) =>
    db.unsafeMode(true).exec("UPDATE postings_data SET block = x'ffffffffffff' WHERE id >= 10"),
  );
  await s.start();
  const kept = () => s.services.store.sql("SELECT count(*) FROM passages WHERE text LIKE '%kestrel3x%'").pluck().get();
  await s.person(`forget ${atom_id}`).catch(() => {});
  t.equal(kept(), 1);
  t.match(await repair(s, true), { found: /cannot be read/, applied: true });
  t.equal(kept(), 0);
  t.match([await repair(s, false), await s.recalled('kestrel7x')], [{ needed: false }, [/kestrel7x/]]);
});
