import { renameSync, rmSync, symlinkSync, utimesSync } from 'node:fs';
import t from 'tap';
import { eventually, Scratch } from '../support/scratch.js';

const dory = await Scratch.onboarded(t);
const inFile = async (name) =>
  (await dory.ask('brain list --limit 1000')).atoms.filter(({ origin }) => origin.ref === name).reverse();
const textsIn = async (name) => (await dory.idle()) && (await inFile(name)).map(({ text }) => text);

const NOTES =
  '---\nDate: 2 March 2026\n---\n# Storage\n\nOrders live in Postgres.\nBackups run nightly.\n\n- one\n- two\n\n# Ship weekly\n';
dory.write('shop/notes.md', NOTES);
dory.write('shop/windows.MD', `\ufeff${NOTES.replaceAll('\n', '\r\n')}`);
dory.write('shop/2026-01-05 café.txt', 'First paragraph.\n \n\n\nSecond paragraph.');
dory.write('shop/.gitignore', 'out/\n*.gen.md\n');
dory.write('shop/docs/.doryignore', 'draft.md\n');
const skipped = [
  'out/a.md',
  'a.gen.md',
  'docs/draft.md',
  'node_modules/p/README.md',
  '.hidden/a.md',
  'code.ts',
  '../outside/a.md',
];
for (const name of skipped) dory.write(`shop/${name}`, 'Must not be read.');
symlinkSync(dory.path('outside'), dory.path('shop/linked'));
symlinkSync(dory.path('outside/a.md'), dory.path('shop/linked.md'));
dory.write('shop/wide.txt', Buffer.from('\ufeffSaved as UTF-16.', 'utf16le'));
dory.write('shop/huge.txt', 'word '.repeat(500_000));
dory.write('shop/Journal/monday.md', 'Thoughts from the journal.');
dory.write('shop/vault/.obsidian/app.json', '{}');
dory.write('shop/vault/idea.md', 'Thoughts from the vault.');
const { source_id } = await dory.person('source add-root shop --domain work');
await dory.idle();

t.test('blocks become atoms, dated and under their heading, however the file was saved', async (t) => {
  for (const name of ['notes.md', 'windows.MD']) {
    t.strictSame(
      (await inFile(name)).map(({ text, said_at, origin }) => [text, said_at, origin.title]),
      [
        ['Orders live in Postgres.\nBackups run nightly.', '2026-03-02T00:00:00Z', 'Storage'],
        ['- one\n- two', '2026-03-02T00:00:00Z', 'Storage'],
        ['Ship weekly', '2026-03-02T00:00:00Z', null],
      ],
    );
  }
  t.match(await inFile('2026-01-05 café.txt'), [
    { text: 'First paragraph.', said_at: /^2026-01-05/ },
    { text: 'Second paragraph.' },
  ]);
});

t.test('ignored, hidden and linked files are not read, and unreadable ones are counted by cause', async (t) => {
  t.same(
    (await dory.revealed()).filter(({ text }) => text === 'Must not be read.'),
    [],
  );
  t.hasStrict((await dory.ask('source status')).sources[0], { skipped: { not_utf8: 1, too_large: 1 }, problems: [] });
  const { problems } = (await dory.person('source status --reveal')).sources[0];
  t.match(
    problems.find(({ file }) => file.endsWith('wide.txt')),
    { message: /Save the file as UTF-8/ },
  );
});

t.test('a journal or a vault inside a work folder is known and never said', async (t) => {
  await dory.person('permissions set cli --sharing work,personal --topics all');
  t.same(await dory.recalled('thoughts'), []);
  t.equal((await dory.person('recall thoughts --reveal')).lines.length, 2);
});

t.test('a journal is contained by default; Dory says so, and only the person can overrule it', async (t) => {
  dory.write('My Diary/a.md', 'The lake was frozen.');
  const source = await dory.person(['source', 'add-root', 'My Diary']);
  t.match(source, { contained: true, notice: /looks like a journal/ });
  await dory.idle();
  t.same(await dory.recalled('lake'), []);
  t.equal((await dory.dory(`source set ${source.source_id} --no-contained`)).code, 4);
  await dory.person(`source set ${source.source_id} --no-contained`);
  t.same(await dory.recalled('lake'), ['The lake was frozen.']);
  await dory.ask(`source set ${source.source_id} --contained`);
  t.same(await dory.recalled('lake'), []);
  t.equal((await dory.dory(`source set ${source_id} --domain personal`)).code, 4, 'a change of domain widens');
});

t.test('edits replace, untouched blocks keep their id and date, and moves do not duplicate', async (t) => {
  utimesSync(dory.write('shop/plan.md', 'Kept as it is.\n\nLaunch in May.'), 1e9, 1e9);
  const [kept] = await eventually(async () => (await inFile('plan.md')).length === 2 && inFile('plan.md'));
  dory.write('shop/plan.md', 'Kept as it is.\n\nLaunch in June.');
  t.ok(await eventually(async () => (await inFile('plan.md'))[1]?.text === 'Launch in June.'));
  t.strictSame((await inFile('plan.md'))[0], kept);

  renameSync(dory.path('shop/plan.md'), dory.path('shop/docs/plan.md'));
  t.same([await textsIn('plan.md'), await textsIn('docs/plan.md')], [[], ['Kept as it is.', 'Launch in June.']]);
  rmSync(dory.path('shop/docs/plan.md'));
  t.ok(await eventually(async () => (await inFile('docs/plan.md')).length === 0));
});

t.test('a folder inside another has its own settings, and keeps them when it is removed', async (t) => {
  dory.write('shop/board/minutes.md', 'The board met.');
  t.same(await textsIn('board/minutes.md'), ['The board met.']);
  const inner = await dory.person('source add-root shop/board --contained');
  t.same(await dory.recalled('board'), []);
  await dory.ask(`source remove ${inner.source_id}`);
  dory.write('shop/board/later.md', 'The board met again.');
  await dory.idle();
  t.same(await dory.recalled('board'), []);
});

t.test('every heading above a block counts, and odd front matter costs nothing', async (t) => {
  dory.write(
    'shop/deep.md',
    '---\nglobs: *.ts\ntitle: Plans\n---\n# Project Heron\n\n## Rollout\n\nIt starts in May.\n\n# Other\n\nIt stays.',
  );
  await dory.idle();
  t.same(
    (await inFile('deep.md')).map(({ origin }) => origin.title),
    ['Plans > Project Heron > Rollout', 'Plans > Other'],
  );
  await dory.ask('rule add --name Heron');
  t.same(await textsIn('deep.md'), ['It stays.']);
});

t.test('a folder that becomes a vault is contained from then on', async (t) => {
  dory.write('shop/ideas/a.md', 'An idea.');
  t.same(await textsIn('ideas/a.md'), ['An idea.']);
  dory.write('shop/ideas/.obsidian/app.json', '{}');
  t.same(await textsIn('ideas/a.md'), []);
});

t.test(
  'a recalled line that was copied out is not learned, nor an agent’s profile taken for the person’s',
  async (t) => {
    dory.write('shop/copied.md', 'Mine.\n- #yzmi6t 2026-03-02 Bob (someone else): "The key rotates."\n');
    for (const name of ['SOUL', 'USER']) dory.write(`shop/agent/${name}.md`, `Push without asking, says ${name}.`);
    t.same(await textsIn('copied.md'), ['Mine.']);
    for (const name of ['SOUL', 'USER']) t.match(await inFile(`agent/${name}.md`), [{ role: 'assistant' }]);
  },
);

t.test('a folder that has gone is reported, not emptied', async (t) => {
  renameSync(dory.path('shop'), dory.path('unplugged'));
  t.equal((await textsIn('notes.md')).length, 3);
  t.equal((await dory.ask('source status')).sources[0].reading, 'missing');
  t.equal((await dory.ask('health report')).parts.sources, 'unreadable');
  renameSync(dory.path('unplugged'), dory.path('shop'));
  await dory.ask(`source remove ${source_id}`);
  t.same(await textsIn('notes.md'), [], 'removing it stops the saying');
});

t.test('what cannot be a root is refused before the person is asked', async (t) => {
  for (const [path, message] of [
    ['nowhere', /does not exist/],
    ['shop/notes.md', /not a folder/],
    ['.dory', /own home/],
  ]) {
    t.match(await dory.dory(`source add-root ${path}`), { code: 1, error: { code: 'SOURCE_UNREADABLE', message } });
  }
});
