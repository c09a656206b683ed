// A home of each released format, as scripts/keep-store.js wrote it. Every later build must open it whole.
import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { EMBEDDING_MODEL } from '../../src/models/catalogue.ts';
import { MIGRATIONS } from '../../src/store/schema.ts';
import { Store } from '../../src/store/store.ts';
import { Hosted, withStore } from '../support/in-process.js';
import { eventually, MODELS, ROOT } from '../support/scratch.js';

const STORES = join(ROOT, 'test/fixtures/stores');
const tablesOf = (store) => store.sql('SELECT name, sql FROM sqlite_schema ORDER BY name').all();

t.test('the current format has its fixture', async (t) => {
  t.ok(readdirSync(STORES).includes(`format-${MIGRATIONS.length}`));
});

for (const format of readdirSync(STORES)) {
  t.test(`a home of ${format} opens whole`, async (t) => {
    const { written_at, words, handle, answers } = JSON.parse(readFileSync(join(STORES, format, 'expected.json')));
    const dory = new Hosted({ model: true });
    t.teardown(() => dory.remove());
    Object.assign(process.env, { HOME: dory.home, HF_ENDPOINT: dory.env.HF_ENDPOINT });
    dory.now = Date.parse(written_at) + 60_000;
    mkdirSync(dory.doryHome, { mode: 0o700 });
    cpSync(join(STORES, format, 'home'), dory.doryHome, { recursive: true });
    await dory.start();
    await dory.idle();

    for (const [command, answer] of Object.entries(answers)) t.hasStrict(await dory.person(command), answer, command);
    t.match(await dory.recalled('which database holds orders?'), ['to Postgres']);
    t.match((await dory.as('codex').ask('line open', { ref: handle })).lines, [{}, { text: /Postgres 17/ }]);
    await dory.import(['The door code is in the drawer.', 'Project Heron ships in May.'], '--domain work');
    await dory.import(
      ['FYI the door code is in\nthe drawer, sadly.', 'Decision: builds take an hour.', 'See heron-api.'],
      '--domain work',
    );
    t.notMatch(
      (await dory.listed()).join(),
      /door code|heron|an hour/i,
      'erasures and rules still hold for what is read later',
    );
    t.ok((await dory.ask('ledger verify')).ok);
    t.equal((await dory.dory('backup verify')).code, 0);

    await dory.stop();
    const fresh = new Store(dory.path('fresh.db'), Buffer.alloc(32));
    t.same(
      withStore(dory, tablesOf),
      tablesOf(fresh),
      'it now has the tables of a new store, so no migration was edited',
    );
    fresh.close();

    rmSync(join(dory.doryHome, 'store.key'));
    await dory.start();
    await dory.ask('recovery restore --passphrase-stdin', { input: `a new passphrase\n${words.join(' ')}\n` });
    t.match(await dory.recalled('which database holds orders?'), ['to Postgres'], 'and its card still opens it');
  });
}

t.test(
  'a home that an earlier encoder embedded answers while it is embedded again, and says nothing new',
  async (t) => {
    const dory = new Hosted();
    t.teardown(() => dory.remove());
    Object.assign(process.env, { HOME: dory.home, HF_ENDPOINT: dory.env.HF_ENDPOINT });
    dory.now = Date.parse(JSON.parse(readFileSync(join(STORES, 'format-1/expected.json'))).written_at) + 60_000;
    mkdirSync(dory.doryHome, { mode: 0o700 });
    cpSync(join(STORES, 'format-1/home'), dory.doryHome, { recursive: true });
    await dory.start();
    t.match(await dory.ask('recall Postgres'), { effort: 'low', lines: [{ text: /Postgres/ }], notice: /model/ });
    const heard = await dory.listed();

    cpSync(join(MODELS, EMBEDDING_MODEL.name), join(dory.doryHome, 'models', EMBEDDING_MODEL.name), {
      recursive: true,
    });
    const unheardOf = async () => (await dory.listed()).filter((text) => !heard.includes(text));
    await eventually(async () => {
      t.same(await unheardOf(), []);
      t.match(await dory.recalled('Postgres'), [/Postgres/]);
      const { model, memory } = await dory.ask('status');
      return model === 'ready' && memory === 'idle';
    });
    // The status can be idle before the daemon has noticed the copied files, and waiting makes it look.
    await dory.idle();
    t.same(await unheardOf(), []);
    t.match(await dory.recalled('¿En qué base de datos están los pedidos?'), [/Postgres/]);
  },
);
