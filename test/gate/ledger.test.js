import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { Hosted, refusal, withStore } from '../support/in-process.js';

const dory = await Hosted.onboarded(t);
await dory.import(['We moved the API to Fastify.'], '--domain work');
const recall = () => dory.as('codex').ask('recall', { question: 'Fastify' });
const verify = () => dory.as('cli').ask('ledger verify', {});
const [store, head] = ['store.db', 'ledger.head'].map((name) => join(dory.doryHome, name));

const firstHead = readFileSync(head);
for (let n = 0; n < 5; n++) await recall();
await dory.daemon.stop();
const sound = [store, head].map((path) => [path, readFileSync(path)]);

/** Starts from five sound entries, tampered with while the daemon is down. */
async function after(tamper) {
  await dory.daemon.stop();
  for (const [path, bytes] of sound) writeFileSync(path, bytes);
  withStore(dory, (opened) => tamper((sql) => opened.sql(sql).run()));
  await dory.start();
}
const problems = async () => (await refusal(verify())).details.problems;

t.test('a record says who was told which atoms, when and how', async (t) => {
  await after(() => {});
  const { disclosure_ref, lines } = await recall();
  const [entry] = (await dory.ask('ledger list --for codex')).entries;
  t.hasStrict(entry, {
    ref: disclosure_ref,
    at: '2026-06-01T12:00:00Z',
    assistant: 'codex',
    route: 'mcp',
    atom_ids: [lines[0].atom_id],
  });
  t.hasStrict(await dory.ask('ledger verify'), { ok: true, entries: 6 });
});

t.test('a head that lags is no fault', async (t) => {
  await after(() => writeFileSync(head, firstHead));
  t.equal((await verify()).entries, 5);
});

t.test('an edit to any field is reported', async (t) => {
  for (const change of [
    "assistant = 'cursor'",
    "atom_ids = ''",
    'at = at + 1',
    "route = 'cli'",
    'labels = 1',
    "conversation = 'c'",
  ]) {
    await after((run) => run(`UPDATE ledger SET ${change} WHERE seq = 2`));
    t.same(await problems(), [{ problem: 'edit', from: 2, to: 2 }], change);
  }
  t.match(await dory.dory('ledger verify'), {
    code: 1,
    error: { code: 'LEDGER_BROKEN', message: /entry 2 was edited/ },
  });
});

t.test('a gap is reported', async (t) => {
  await after((run) => run('DELETE FROM ledger WHERE seq IN (1, 3, 4)'));
  t.same(await problems(), [
    { problem: 'gap', from: 1, to: 1 },
    { problem: 'gap', from: 3, to: 4 },
  ]);
});

t.test('a cut tail is reported, and later entries do not cover it up', async (t) => {
  await after((run) => run('DELETE FROM ledger WHERE seq > 3'));
  t.same(await problems(), [{ problem: 'cut_tail', from: 4, to: 5 }]);
  for (let n = 0; n < 3; n++) await recall();
  await dory.restart();
  t.same(await problems(), [{ problem: 'gap', from: 4, to: 5 }]);
});

t.test('taking away or forging the head along with the tail is reported', async (t) => {
  for (const hide of [() => rmSync(head), () => writeFileSync(head, '{"seq":3,"mac":"x","seal":"x"}')]) {
    await after((run) => run('DELETE FROM ledger WHERE seq > 3') && hide());
    await dory.restart();
    t.same(await problems(), [{ problem: 'head_lost', from: 4, to: 4 }]);
  }
});

t.test('if the record cannot be written, nothing is said', async (t) => {
  await after(() => {});
  dory.services.store.sql('PRAGMA query_only = ON').run();
  const { code, stdout, error } = await dory.dory('recall Fastify');
  t.same([code, stdout, error.code], [1, '', 'HOME_READ_ONLY']);
  dory.services.store.sql('PRAGMA query_only = OFF').run();
  await recall();
  t.equal((await verify()).entries, 6);
});
