import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, readFileSync, renameSync, rmSync, symlinkSync, utimesSync } from 'node:fs';
import { join, relative } from 'node:path';
import fc from 'fast-check';
import { unzipSync } from 'fflate';
import t from 'tap';
import { readDocument } from '../../src/sources/document.ts';
import { commitMessages } from '../../src/sources/documents/commits.ts';
import { listDocuments } from '../../src/sources/listing.ts';
import { zip } from '../support/exports.js';
import { Hosted } from '../support/in-process.js';
import { eventually, ROOT } from '../support/scratch.js';
import { personOf } from './client-records.js';

process.env.TZ = 'UTC';
delete process.env.XDG_CONFIG_HOME;
const dory = await Hosted.onboarded(t);
const fixture = (name) => readFileSync(join(ROOT, 'test/fixtures/documents', name));
const read = async (name, content) => (await readDocument(dory.home, dory.write(name, content), (text) => text)).items;
const blocks = async (name, content) =>
  (await read(name, content)).map(({ title, text }) => [title, text.trim()]).filter(([, text]) => text);
const listed = (folder) =>
  listDocuments(dory.path(folder), { excluded: [] })
    .files.map(({ path }) => relative(dory.path(folder), path))
    .sort();
const docx = (parts) => zip({ ...unzipSync(fixture('plan.docx')), ...parts });
const holds = (t, property, numRuns) => t.resolves(fc.assert(property, { seed: 7, numRuns }));

t.test('a PDF gives its paragraphs, and a Word document its blocks under their headings', async (t) => {
  t.same(
    (await blocks('a.pdf', fixture('plan.pdf'))).map(([, text]) => text),
    [
      'Storage plan',
      'Orders live in Postgres, and the café terminal syncs them every night after the last customer has gone home and the till is counted.',
      'Backups run nightly.',
      'The second page names Redis.',
    ],
  );
  t.same(await blocks('a.DOCX', fixture('plan.docx')), [
    ['Storage plan > Orders', 'Orders live in Postgres at the café.'],
    ['Storage plan > Orders', '- one\n- two'],
    ['Storage plan > Orders', 'Service Owner\nBilling Ana'],
  ]);
});

t.test('a document that cannot be read is skipped with its cause', async (t) => {
  const markup = Buffer.from(unzipSync(fixture('plan.docx'))['word/document.xml']).toString();
  const cases = [
    ['a.pdf', fixture('locked.pdf'), 'encrypted'],
    ['a.pdf', fixture('scan.pdf'), 'scanned'],
    ['a.pdf', fixture('plan.pdf').subarray(0, 700), 'damaged'],
    ['a.docx', fixture('plan.docx').subarray(0, 9000), 'damaged'],
    ['a.docx', zip({ 'other.xml': '<a/>' }), 'damaged'],
    ['a.docx', Buffer.from('d0cf11e0a1b11ae1', 'hex'), 'encrypted'],
    ['a.docx', docx({ 'word/document.xml': markup.replace(/<w:t>[^<]*/g, '<w:t>') }), 'scanned'],
    ['a.docx', docx({ 'word/document.xml': Buffer.alloc(17 << 20) }), 'too_large'],
    ['a.md', `${'> '.repeat(10_000)}Deep.`, 'too_deep'],
    ['a.txt', '{"dory_export":{"version":1}}', 'own_output'],
    ...['passwords.md', 'github-recovery-codes.txt', 'id_rsa.txt', 'Emergency Kit.pdf'].map((name) => [
      name,
      'x',
      'key_file',
    ]),
  ];
  for (const [name, content, reason] of cases) await t.rejects(read(name, content), { reason }, `${name} ${reason}`);
  t.equal((await read('password-policy.md', 'Rotate them.')).length, 1);
});

t.test('a folder that became a link after the walk is not followed', async (t) => {
  dory.write('elsewhere/a.md', 'Outside.');
  dory.write('inside/b.md', 'Inside.');
  symlinkSync(dory.path('elsewhere'), dory.path('inside/swapped'));
  await t.rejects(readDocument(dory.path('inside'), dory.path('inside/swapped/a.md'), String), { reason: 'link' });
});

t.test('a vault reads as Obsidian shows it, and its daily notes are dated by its own format', async (t) => {
  dory.write('vault/.obsidian/daily-notes.json', '{"format":"YYYY/DD-MM [day] dddd"}');
  dory.write('vault/.obsidian/templates.json', '{"folder":"Templates"}');
  const note = [
    'Ask [[People/Ana López|Ana]] about [[Heron#Rollout]]. ![[chart.png]]%%not this%% ^a1b2',
    '%%\nA hidden\n\nthought.\n%%',
    '> [!warning] Mind the gap',
    '```sh\nif [[ -f a ]]; then printf 100%%; fi\n```',
  ].join('\n\n');
  t.same(await blocks('vault/Plan.md', note), [
    ['Plan', 'Ask Ana about Heron > Rollout.'],
    ['Plan', '> Mind the gap'],
    ['Plan', '```sh\nif [[ -f a ]]; then printf 100%%; fi\n```'],
  ]);
  t.same(await blocks('plain/Plan.md', 'Keep [[this]] at 5%% too.'), [[null, 'Keep [[this]] at 5%% too.']]);
  t.same(await read('vault/Templates/Meeting.md', '{{date}}'), []);
  t.equal((await read('vault/Daily/2026/01-02 day Sunday.md', 'Snow.'))[0].at, Date.parse('2026-02-01'));
});

t.test('a long log of quoted and unquoted lines is one block', async (t) => {
  const log = '> Asked\nAnswered\n'.repeat(5000).trim();
  t.same(await blocks('log.md', `${log}\n# Next\nMore.`), [
    [null, log],
    ['Next', 'More.'],
  ]);
});

t.test('dates in names and TOML front matter count, and an accent is spelt one way', async (t) => {
  for (const name of ['20260302 notes.md', 'log/2026/03/02.md', 'n_2026_03_02.txt'])
    t.equal((await read(name, 'Words.'))[0].at, Date.parse('2026-03-02'), name);
  t.match(await read('cafe\u0301.md', '+++\ntitle = "Menu"\ndate = 2026-03-02\n+++\nWords.'), [
    { title: 'Menu', at: Date.parse('2026-03-02'), ref: 'caf\u00e9.md', text: 'Words.' },
  ]);
});

t.test('ignore files act as in git, from the repository around the folder too', async (t) => {
  dory.write('rules/.git/info/exclude', 'mine.md');
  dory.write('rules/.gitignore', '\ufeff*.gen.md\r\n\r\ncaf\u00e9.md\r\n');
  dory.write('rules/.doryignore', 'private.md');
  dory.write('rules/docs/.gitignore', '!kept.gen.md\n!private.md');
  dory.write('rules/docs/wide/.doryignore', Buffer.from('a.md', 'utf16le'));
  for (const name of [
    'a.md',
    'a.gen.md',
    'kept.gen.md',
    'private.md',
    'mine.md',
    'cafe\u0301.md',
    '~$lock.docx',
    'wide/a.md',
  ])
    dory.write(`rules/docs/${name}`, 'Words.');
  t.same(listed('rules/docs'), ['a.md', 'kept.gen.md']);
  t.same(
    listDocuments(dory.path('rules'), { excluded: [] }).closed,
    [dory.path('rules/docs/wide')],
    'unreadable rules close a folder',
  );
  dory.write('rules/.gitignore', 'docs/');
  t.ok(listed('rules/docs').includes('a.md'), 'a folder that was chosen is read though git ignores it');
});

function repository(name) {
  dory.write(`${name}/.keep`, '');
  const git = (...args) =>
    execFileSync('git', args, { cwd: dory.path(name), env: dory.env, input: '', stdio: 'pipe' })
      .toString()
      .trim();
  git('init', '-b', 'main');
  const commit = (message, ...more) =>
    git('-c', 'user.name=Ana', '-c', 'user.email=Ana@shop.example', 'commit', '--allow-empty', '-m', message, ...more);
  return { git, commit, gitDir: dory.path(name, '.git') };
}

t.test("only the person's own commit messages are read, and they follow the history", async (t) => {
  const { commit, gitDir } = repository('shop');
  commit(
    'Move orders to Postgres\n\nSQLite locked up.\n\nSigned-off-by: Ana <ana@shop.example>',
    '--date=2026-03-02T09:30:00Z',
  );
  commit('Not hers', '--author=Diana <diana@shop.example>');
  commit('Tidy the parser\n\nCo-Authored-By: Claude <noreply@anthropic.com>');
  t.throws(() => commitMessages(dory.home, gitDir), { reason: 'no_author' });
  dory.write('.gitconfig', '[user]\nemail = ana@shop.example');
  dory.write('shop/plan.pdf', fixture('scan.pdf'));
  await dory.person('source add-root shop --domain work');
  await dory.idle();
  t.match((await dory.ask('brain list')).atoms, [
    { text: /^Tidy the parser$/, role: 'assistant' },
    {
      text: /^Move orders to Postgres\n\nSQLite locked up.$/,
      role: 'person',
      said_at: '2026-03-02T09:30:00Z',
      project: 'shop',
    },
  ]);
  t.same((await dory.ask('source status')).sources[0].skipped, { scanned: 1 });

  commit('Reworded', '--amend');
  t.ok(await eventually(async () => (await dory.listed()).includes('Reworded')), 'a commit is noticed unasked');
  await dory.idle();
  t.same((await dory.listed()).slice(1), ['Reworded']);
  dory.write('shop/.doryignore', '.git');
  await dory.idle();
  t.same(await dory.listed(), []);
});

t.test("a repository's config cannot make git run a program", async (t) => {
  const { git, commit, gitDir } = repository('hostile');
  commit('First');
  const first = git('rev-parse', 'HEAD');
  const person = 'Ana <ana@shop.example> 1772443800 +0000';
  const signed = `tree ${git('write-tree')}\nparent ${first}\nauthor ${person}\ncommitter ${person}\ngpgsig -----BEGIN PGP SIGNATURE-----\n x\n\nSigned\n`;
  git('update-ref', 'HEAD', git('hash-object', '-t', 'commit', '-w', dory.write('signed', signed)));
  const program = dory.write('program', `#!/bin/sh\ntouch ${dory.path('ran')}\n`);
  chmodSync(program, 0o755);
  const settings = {
    ...Object.fromEntries(
      ['core.pager', 'core.fsmonitor', 'gpg.program', 'remote.origin.uploadpack'].map((key) => [key, program]),
    ),
    ...{ 'log.showSignature': 'true', 'remote.origin.url': dory.path('shop'), 'remote.origin.promisor': 'true' },
    'protocol.file.allow': 'always',
  };
  for (const [key, value] of Object.entries(settings)) git('config', key, value);
  t.same(
    commitMessages(dory.home, gitDir).map(({ text }) => text.trim()),
    ['First', 'Signed'],
  );
  rmSync(join(gitDir, 'objects', first.slice(0, 2), first.slice(2)));
  t.throws(() => commitMessages(dory.home, gitDir), { reason: 'damaged' });
  t.notOk(existsSync(dory.path('ran')));
  t.throws(() => git('rev-list', '--branches'));
  t.ok(existsSync(dory.path('ran')), 'as git does when it is run without care');
});

t.test('any note gives the same blocks however it is saved, and keeps every comment out', async (t) => {
  const block = fc.constantFrom(
    '# Head',
    '## Sub',
    'Café [[a|b]].',
    '- one\n- two',
    '```\n[[x]]\n```',
    '%%SECRET\n\nSECRET%%',
    'A %%SECRET%% b',
    '> Quote',
  );
  const saving = fc.record({
    start: fc.constantFrom('', '\ufeff', '\n\n'),
    end: fc.constantFrom('\n', '\r\n', '\r', ' \n'),
  });
  const property = fc.asyncProperty(fc.array(block), saving, async (parts, { start, end }) => {
    const text = `---\ndate: 2026-03-02\n---\n${parts.join('\n\n')}`;
    const clean = JSON.stringify(await blocks('vault/a.md', text));
    return (
      !/SECRET|2026/.test(clean) &&
      clean === JSON.stringify(await blocks('vault/a.md', `${start}${text}\n\n`.replaceAll('\n', end)))
    );
  });
  await holds(t, property, 100);
});

t.test('a PDF or a Word document with any byte spoilt is read or skipped, and never crashes the reader', async (t) => {
  const property = fc.asyncProperty(
    fc.constantFrom('plan.pdf', 'plan.docx'),
    fc.nat(),
    fc.nat(255),
    async (name, at, byte) => {
      const bytes = fixture(name);
      bytes[at % bytes.length] = byte;
      return read(name, bytes).then(Array.isArray, ({ reason }) => typeof reason === 'string');
    },
  );
  await holds(t, property, 30);
});

const person = personOf(dory);
const heard = async (word) => (await person.heard()).filter((text) => text.includes(word));
async function connect(name, files) {
  for (const [file, text] of Object.entries(files)) dory.write(`${name}/${file}`, text);
  const source = await person.approved('source add-root', { folder: dory.path(name), domain: 'work' });
  await person.idle();
  return source.source_id;
}
const move = (from, to) => renameSync(dory.path(from), dory.path(to));

t.test('an ignore file may be a link or have a Latin-1 comment, and one that is unclear says why', async (t) => {
  dory.write('odd/.gitignore', Buffer.from('# g\xe9n\xe9r\xe9\ndist\n', 'latin1'));
  symlinkSync(dory.write('shared-rules', 'private/\n'), dory.path('odd/.doryignore'));
  const id = await connect('odd', { 'a.md': 'Odd one.', 'dist/a.md': 'Odd two.', 'private/a.md': 'Odd three.' });
  t.same(await heard('Odd'), ['Odd one.']);
  dory.write('odd/dist2/.doryignore', Buffer.from('caf\xe9.md', 'latin1'));
  t.match(await person.status(id), { reading: 'failed', trouble: { cause: 'not_utf8', message: /\.doryignore/ } });
  rmSync(dory.path('shared-rules'));
  t.match(await person.status(id), { reading: 'failed', trouble: { cause: 'link' } });
  t.same(await heard('Odd'), ['Odd one.']);
});

t.test('what was erased or reverted stays out under another name or heading', async (t) => {
  await connect('taken', { 'one.md': '# Plan\n\nAlpha has nine runners.', 'three.md': 'Alpha merges in June.' });
  await person.approved('forget', { conversation: 'three.md' });
  move('taken/three.md', 'taken/tres.md');
  t.same(await heard('Alpha'), ['Alpha has nine runners.']);
  const [{ run_id: runId }] = (await person.cli.ask('log', {})).runs;
  await person.cli.ask('revert', { runId });
  rmSync(dory.path('taken/one.md'));
  await person.idle();
  dory.write('taken/uno.md', '# Our plan\n\nAlpha has nine runners.\n\nAlpha is new.');
  t.same(await heard('Alpha'), ['Alpha is new.']);
});

t.test('an export brings back no paragraph that has since been deleted from its file', async (t) => {
  await connect('since', { 'a.md': 'Epsilon buys from Initech.\n\nEpsilon starts in May.' });
  const file = dory.path('since.jsonl');
  await person.approved('export', { file });
  dory.write('since/a.md', 'Epsilon starts in May.');
  await person.idle();
  await person.approved('import', { file });
  t.same(await heard('Epsilon'), ['Epsilon starts in May.']);
});

t.test('a passage that moves or gets a new heading is the same atom, and is never loosened', async (t) => {
  const api = (heading) => `# ${heading}\n\nThe API uses Express.`;
  const old = dory.write('moving/api.md', api('Stack'));
  utimesSync(old, 1e9, 1e9);
  await connect('moving', {
    'db.md': 'Billing stores invoices in Postgres.\n\nBilling runs on wren.\n\nBilling takes nine minutes.',
    'slot.md': 'Billing rests on Thursdays.',
    'plain.md': 'Billing is dull.',
  });
  const atomOf = async (words) => (await person.all()).find(({ text }) => text.includes(words));
  const agent = dory.as('cli', { route: 'cli', folder: dory.path('moving') });
  const note = 'Billing stores invoices in Postgres, so partition that table by month before the audit.';
  await agent.ask('recall', { question: 'billing invoices' });
  await agent.ask('task decide', { text: note });
  await person.approved('correct', {
    atomId: (await atomOf('nine minutes')).atom_id,
    text: 'Billing takes four minutes.',
  });
  await person.approved('correct', { atomId: (await atomOf('Thursdays')).atom_id, domain: 'work', topics: [] });
  const before = await atomOf('Express');

  move('moving/db.md', 'moving/database.md');
  dory.write('moving/api.md', api('Gateway'));
  dory.write('moving/slot.md', '# My diabetes diagnosis\n\nBilling rests on Thursdays.');
  dory.write('moving/Journal/.keep', '');
  move('moving/plain.md', 'moving/Journal/plain.md');
  t.hasStrict(await atomOf('Express'), {
    atom_id: before.atom_id,
    said_at: before.said_at,
    origin: { title: 'Gateway' },
  });
  t.match(await agent.ask('recall', { question: 'gateway' }), { lines: [{ text: 'The API uses Express.' }] });
  t.equal((await atomOf('four minutes')).origin.ref, 'database.md');
  t.same(await heard('Billing'), [
    'Billing stores invoices in Postgres.',
    'Billing runs on wren.',
    note,
    'Billing takes four minutes.',
  ]);

  rmSync(dory.path('moving/database.md'));
  t.same([await heard('Postgres'), await atomOf('wren')], [[], undefined], 'a deletion still erases');
});
