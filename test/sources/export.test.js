import { existsSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { Hosted, refusal } from '../support/in-process.js';
import { PASSPHRASE, ROOT } from '../support/scratch.js';

/** Asks as the person, without starting a process for each step. */
async function person(dory, verb, input = {}, caller = {}) {
  const client = dory.as('cli', { route: 'cli', ...caller });
  return client.ask(verb, input).catch(async (error) => {
    const intent = error.body.human_action?.url.split('/').at(-1);
    if (!intent) throw error;
    return (await client.ask('approver sign', { intents: [intent], passphrase: PASSPHRASE })).approved[0].answer;
  });
}
const idle = (dory) => dory.idle();
const everything = async (dory) => (await person(dory, 'brain list', { limit: 1000, reveal: true })).atoms.reverse();
const heardBy = async (dory, assistant, folder = null) =>
  (await dory.as(assistant, { folder }).ask('brain list', { limit: 1000 })).atoms.map(({ text }) => text).sort();
const lines = (messages) => messages.map((message) => JSON.stringify(message)).join('\n');
const withoutTimes = (path) => readFileSync(path, 'utf8').split('\n').slice(1);

const old = await Hosted.onboarded(t);
const client = old.path('client');
old.write('client/.git/HEAD', '');
old.write('shop/plan.md', '# Plan\n\nOrders live in Postgres.\n\nThe launch is in May.');
old.write('shop/Journal/monday.md', 'A thought from the journal.');
const shop = await person(old, 'source add-root', { folder: old.path('shop'), domain: 'work' });
const bring = (name, texts, flags = { domain: 'work' }) =>
  person(old, 'import', { file: old.write(name, lines(texts.map((text) => (text.text ? text : { text })))), ...flags });
await bring('work.jsonl', [
  {
    id: 'm1',
    conversation: 'c1',
    at: '2026-03-02T09:30:00Z',
    speaker: 'Ana',
    title: 'API',
    text: 'We use Fastify. '.repeat(60),
  },
  { project: client, text: 'The client runs on Oracle.' },
  'Project Heron starts soon.',
  'Project Heron, also known as Greywing, is ours.',
  'Greywing ships in May.',
  'The staging host is called wren.',
  'The build takes nine minutes.',
  'Thursday afternoons are blocked.',
  'The office door code was changed last week.',
  'I was diagnosed with diabetes last spring.',
]);
await bring('home.jsonl', ['The tomatoes are ripe.'], { domain: 'personal' });
await bring('kept.jsonl', ['A contained line.'], { contained: true });
await person(old, 'revert', { runId: (await bring('wrong.jsonl', ['A reverted line.'])).run_id });
await person(old, 'source disable', { sourceId: (await bring('off.jsonl', ['A disabled line.'])).source_id });
await idle(old);
const idOf = async (words) => (await everything(old)).find(({ text }) => text.includes(words)).atom_id;
const [severed, corrected] = [await idOf('wren'), await idOf('nine minutes')];
await person(old, 'sever', { atomId: severed });
await person(old, 'correct', { atomId: corrected, text: 'The build takes four minutes.' });
await person(old, 'correct', { atomId: await idOf('Thursday'), topics: ['health'] });
await person(old, 'forget', { atomId: await idOf('door code') });
await person(old, 'rule add', { name: 'Heron' });
await person(old, 'forget', { atomId: await idOf('also known as') });
await person(old, 'project seal', { project: client });
await person(old, 'permissions set', { assistant: 'codex', sharing: ['work', 'personal'], topics: ['health'] });
await person(old, 'permissions set', { assistant: 'cursor', sharing: [] });
await person(old, 'question pin', { question: 'Where do orders live?' });
await old.ask('task start "Migrate the billing tables"', { cwd: old.path('shop') });
await person(old, 'correct', { atomId: await idOf('billing'), text: 'Migrate the invoice tables' });
await idle(old);
const file = old.path('dory-export.jsonl');

t.test('an export needs the person, is on record, and replaces no file unasked', async (t) => {
  t.equal((await old.dory('export')).code, 4);
  t.notOk(existsSync(file));
  const all = await everything(old);
  t.hasStrict(await old.person('export .'), { path: file, version: 2, atoms: all.length });
  t.equal(statSync(file).mode & 0o777, 0o600);
  const told = old.services.gate.ledger.latest({ assistant: 'person' }, 9).filter(({ verb }) => verb === 'export');
  t.same(
    told.flatMap(({ atom_ids }) => atom_ids.match(/\S+/g) ?? []),
    all.map(({ atom_id }) => atom_id),
  );
  t.notMatch(readFileSync(file, 'utf8'), 'door code');

  symlinkSync(old.write('victim', 'Mine.'), old.path('link'));
  for (const [name, message] of [
    [file, /--force/],
    ['link', /--force/],
    ['.dory/a', /own home/],
    ['no/a', /does not exist/],
  ])
    t.match(await refusal(person(old, 'export', { file: name === file ? file : old.path(name) })), {
      code: 'EXPORT_UNWRITABLE',
      message,
    });
  await person(old, 'export', { file: old.path('link'), force: true });
  t.equal(readFileSync(old.path('victim'), 'utf8'), 'Mine.');
  t.same(withoutTimes(old.path('link')), withoutTimes(file));
  t.hasStrict(await person(old, 'import', { file }), { added: 0, known: all.length });
  t.strictSame(await everything(old), all, 'restoring it where it came from changes nothing');
});

const fresh = await Hosted.onboarded(t);

t.test('a damaged export restores nothing', async (t) => {
  const text = readFileSync(file, 'utf8');
  const cases = [
    [text.slice(0, text.lastIndexOf('{"end"')), /breaks off/],
    [text.replace(/^\{"rule".*\n/m, ''), /added or lost/],
    [
      text.replace('"topics":["health"],"confidential"', '"topics":["helth"],"confidential"'),
      /"topics.0" is missing or wrong/,
    ],
    [text.replace(/^(\{"sharing".*\n)([\s\S]*)(?=\{"end")/m, '$2$1'), /out of order/],
    [text.replace('"version":2', '"version":3'), /newer Dory/],
  ];
  for (const [content, message] of cases)
    t.match(await refusal(person(fresh, 'import', { file: fresh.write('bad.jsonl', content) })), {
      code: 'EXPORT_UNREADABLE',
      message,
    });
  const headless = fresh.write('bad.jsonl', text.slice(text.indexOf('\n')));
  t.match(
    await refusal(person(fresh, 'import', { file: headless })),
    { code: 'IMPORT_EMPTY' },
    'nor is it read as messages',
  );
  t.match(await refusal(person(fresh, 'import', { file, contained: false })), { code: 'CLI_USAGE' });
  t.same([await everything(fresh), fresh.services.gate.rules.all()], [[], []]);
});

t.test('after a restore every assistant hears what it heard before, and no more', async (t) => {
  await refusal(fresh.as('cli').ask('import', { file }));
  t.match(
    (await fresh.ask('approve list')).intents.at(-1).summary.join('\n'),
    'codex will hear work and personal, with the topics health',
  );
  t.match(await fresh.person(`import ${file}`), { format: 'dory-export', finished: true, notice: shop.source_id });
  t.strictSame(await everything(fresh), await everything(old));
  await fresh.restart();
  for (const assistant of ['cli', 'codex', 'cursor', 'stranger'])
    for (const folder of [null, client])
      t.same(await heardBy(fresh, assistant, folder), await heardBy(old, assistant, folder));
  t.notMatch(
    String(await heardBy(fresh, 'cli')),
    /journal|Oracle|Heron|Greywing|wren|nine|Thursday|diabetes|tomatoes|A \w+ line/,
  );
  t.match(String(await heardBy(fresh, 'codex', client)), /Oracle/);
  t.strictSame(
    await fresh.ask('task show', { cwd: old.path('shop') }).then(({ active }) => active.text),
    'Migrate the invoice tables',
  );

  const again = (await person(fresh, 'export', { file: fresh.home })).path;
  // The folders are known under both homes from now on.
  const records = (path) => withoutTimes(path).filter((line) => !/^\{"(folder|end)"/.test(line));
  t.same(
    records(again),
    records(file).map((line) => (line.includes('"watched":true') ? line.replace('"active"', '"paused"') : line)),
  );
});

t.test('what was corrected, erased or being read carries on', async (t) => {
  await person(fresh, 'correct', { atomId: severed, undo: true });
  old.write(
    'shop/plan.md',
    '# Plan\n\nOrders live in Postgres.\n\nThe launch is in June.\n\nThe office door code was changed last week.',
  );
  await person(fresh, 'source resume', { sourceId: shop.source_id });
  await idle(fresh);
  const heard = await heardBy(fresh, 'cli');
  t.same(
    heard.filter((text) => /wren|launch|Postgres|door/.test(text)),
    ['Orders live in Postgres.', 'The launch is in June.', 'The staging host is called wren.'],
  );
});

t.test('a store with a life of its own is only ever tightened', async (t) => {
  const other = await Hosted.onboarded(t);
  await person(other, 'source add-root', { folder: old.path('shop'), contained: true });
  await person(other, 'permissions set', { assistant: 'codex', sharing: ['work'] });
  await person(other, 'permissions set', { assistant: 'stranger', sharing: ['work'] });
  await person(other, 'rule add', { name: 'Fastify' });
  await idle(other);
  t.hasStrict(await person(other, 'import', { file }), { known: 2 });
  t.same(await heardBy(other, 'codex'), ['The build takes four minutes.']);
  t.same(await heardBy(other, 'stranger'), []);
});

t.test('an export in the first version of the format is restored by every release', async (t) => {
  const later = await Hosted.onboarded(t);
  await person(later, 'import', { file: join(ROOT, 'test/fixtures/export-1.jsonl') });
  const texts = async (...asked) => (await heardBy(later, ...asked)).filter((text) => !text.includes('Fastify'));
  const open = [
    'Migrate the billing tables',
    'Orders live in Postgres.',
    'The build takes four minutes.',
    'The launch is in May.',
  ];
  t.same(await texts('cli'), open);
  t.same(await texts('cursor'), []);
  const again = ['The staging host is called wren.', 'The office door code was changed last week.'].map((text) => ({
    text,
  }));
  const answer = await person(later, 'import', { file: later.write('again.jsonl', lines(again)), domain: 'work' });
  t.same([answer.forgotten, await texts('cli')], [1, open], 'its digests still recognise what was severed or erased');
});
