import { cpSync, rmSync } from 'node:fs';
import t from 'tap';
import { holdWork } from '../continuity/work.js';
import { refusal } from '../support/in-process.js';
import { eventually } from '../support/scratch.js';
import { converge, Machine, machinesAt, pair } from './machines.js';

const [desk, laptop] = await machinesAt(t, ['desk', 'laptop']);
const both = () => converge([desk, laptop]);
const shop = desk.repository('code/shop');
const clone = laptop.repository('src/store-front', shop);
const WORK = [
  { prompt: 'Make the product search tolerate typos in brand names.' },
  { edit: 'search.ts' },
  { reply: 'Search now allows one edit in each brand name, and the new tests pass.' },
];
holdWork(desk, { id: 'typos', cwd: shop }, WORK);
await desk.call('source connect', { kind: 'claude-code', domain: 'work' });
await desk.settle();
await pair(desk, laptop);
await both();

t.test('a conversation arrives whole, and belongs to the project in its clone', async (t) => {
  const row = ({ atom_id, text, role, form, kind, said_at, origin }) => ({
    atom_id,
    text,
    role,
    form,
    kind,
    said_at,
    origin,
  });
  t.same((await laptop.atoms()).map(row), (await desk.atoms()).map(row));
  const opening = async (cwd) =>
    (await laptop.call('hook context', { moment: 'start' }, { cwd })).lines.map(({ text }) => text);
  t.same(await opening(clone), [WORK[0].prompt, WORK[2].reply]);
  t.same(await opening(laptop.repository('other')), []);
  t.match(await refusal(laptop.call('conversation resume', { id: 'typos' }, { cwd: clone })), {
    message: /is on "desk"/,
  });
  t.match((await laptop.call('source status')).sources, [{ kind: 'claude-code', path: 'desk:~/.claude' }]);
  t.same((await laptop.call('status')).sources, 0, 'and is no source that this machine reads');
});

t.test('syncing goes on by itself, and each machine keeps its own ledger', async (t) => {
  await laptop.call('remember', { text: 'Staging runs in Frankfurt on four nodes.', domain: 'work' });
  t.ok(await eventually(async () => (await desk.heard()).includes('Staging runs in Frankfurt on four nodes.')));
  const { disclosure_ref } = await desk.call('recall', { question: 'where does staging run' });
  await both();
  t.notMatch(JSON.stringify(await laptop.call('ledger list', { reveal: true })), disclosure_ref);
});

t.test('the same transcript on both is kept once, whichever comes first', async (t) => {
  const id = await laptop.idOf(WORK[0].prompt);
  holdWork(laptop, { id: 'second', cwd: shop }, [{ prompt: 'Rename the basket module to cart.' }]);
  cpSync(desk.path('.claude'), laptop.path('.claude'), { recursive: true });
  cpSync(laptop.path('.claude/projects/work/second.jsonl'), desk.path('.claude/projects/work/second.jsonl'));
  await laptop.call('source connect', { kind: 'claude-code', domain: 'work' });
  await Promise.all([desk.settle(), laptop.settle()]);
  await both();
  for (const machine of [desk, laptop]) {
    const texts = (await machine.atoms()).map(({ text }) => text);
    t.same(texts, [...new Set(texts)]);
    t.equal(texts.length, 5);
  }
  t.equal(await laptop.idOf(WORK[0].prompt), id);
  t.ok((await laptop.call('conversation resume', { id: 'typos' }, { cwd: clone })).argv);
});

t.test('tasks, holds and their endings travel', async (t) => {
  await desk.call('task start', { text: 'Move the checkout to the new payments API', mine: true }, { cwd: shop });
  await both();
  await laptop.call('task hold', { text: 'waiting for the sandbox keys', mine: true }, { cwd: clone });
  await both();
  t.match(await desk.tasks(shop), /checkout.*sandbox keys/);
  t.same(await laptop.tasks(clone), await desk.tasks(shop));
  t.match(await refusal(desk.call('task resume', {}, { cwd: shop })), { code: 'OPERATION_REFUSED' }, "as the person's");
  await desk.call('task resume', { mine: true }, { cwd: shop });
  await both();
  t.match(await laptop.tasks(clone), /^\{"holds":\[\],"active".*checkout/);
});

t.test('a correction travels in either direction, and so do a kind and an accepted suggestion', async (t) => {
  await desk.take(['The invoices are exported on Mondays.', 'We keep the changelog in the wiki.']);
  await both();
  await laptop.call('correct', { atomId: await laptop.idOf('Mondays'), text: 'The invoices are exported on Fridays.' });
  await desk.call('correct', { atomId: await desk.idOf('the wiki'), kind: 'decision' });
  await both();
  for (const machine of [desk, laptop]) {
    t.same(
      (await machine.heard()).filter((text) => text.includes('invoices')),
      ['The invoices are exported on Fridays.'],
    );
    t.match(
      (await machine.atoms()).find(({ text }) => text.includes('the wiki')),
      { kind: 'decision' },
    );
  }
  await desk.call('correct', { atomId: await desk.idOf('Fridays'), text: 'The invoices are exported on Mondays.' });
  await both();
  t.same(
    (await laptop.heard()).filter((text) => text.includes('invoices')),
    ['The invoices are exported on Mondays.'],
  );

  const rule = 'I would rather have small pull requests, please keep them short.';
  holdWork(desk, { id: 'small', cwd: shop }, [{ prompt: rule }]);
  await desk.settle();
  await both();
  const opening = async () => (await laptop.call('hook context', { moment: 'start' })).lines.map(({ text }) => text);
  t.notOk((await opening()).includes(rule));
  await desk.call('suggestion accept', { ids: [await desk.idOf(rule)], everywhere: true });
  await both();
  t.ok((await opening()).includes(rule));
});

t.test('a document that is edited or deleted changes on the other machine', async (t) => {
  const [first, second] = ['The cache is flushed every night at two.', 'The cache is flushed every hour now.'];
  desk.write('notes/cache.md', `${first}\n`);
  await desk.call('source add-root', { folder: desk.path('notes'), domain: 'work' });
  const after = async (change) => {
    change();
    await desk.settle();
    await both();
    return (await laptop.atoms()).flatMap(({ text }) => (text.includes('flushed') ? text : []));
  };
  t.same(await after(() => {}), [first]);
  t.same(await after(() => desk.write('notes/cache.md', `${second}\n`)), [second]);
  t.same(await after(() => rmSync(desk.path('notes/cache.md'))), []);
  t.notMatch(await desk.offered(), 'flushed');
});

t.test('a restore gets back from the other machine what came after its backup', async (t) => {
  const { backup_id } = await desk.call('backup create');
  await desk.call('remember', { text: 'The release train leaves on Thursdays.', domain: 'work' });
  await both();
  await desk.call('backup restore', { backup: backup_id });
  await both();
  t.ok((await desk.heard()).includes('The release train leaves on Thursdays.'));
  t.same((await desk.heard()).sort(), (await laptop.heard()).sort());
});

t.test('with the model, vectors and labels travel, and a weaker floor is not taken on trust', async (t) => {
  const [first, second] = await machinesAt(t, ['first', 'second'], { model: true });
  const plain = await Machine.called(t, 'plain', { folder: first.folder });
  await first.take(['We moved the API to Fastify.', 'My cardiologist raised my beta blockers.'], {});
  await plain.take(['The deploy script lives in the ops repository.']);
  await pair(first, second);
  await converge([first, second]);
  t.match(await second.call('recall', { question: 'which web framework?' }), { lines: [{ text: /Fastify/ }] });
  t.same(await second.heard(), ['We moved the API to Fastify.']);
  await pair(first, plain);
  await converge([first, second, plain]);
  await second.settle();
  t.ok((await second.heard()).includes('The deploy script lives in the ops repository.'));
  t.match(await second.call('repair indexes'), { needed: false }, 'it was embedded here');
});
