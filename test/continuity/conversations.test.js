import { execFileSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import t from 'tap';
import { hold } from '../sources/client-records.js';
import { Scratch } from '../support/scratch.js';
import { holdWork } from './work.js';

const dory = await Scratch.onboarded(t);
const [shop, clone, worktree, blog] = ['shop', 'shop-copy', 'hotfix', "Sam's $(blog)"].map((name) => dory.path(name));
const git = (...words) =>
  execFileSync('git', ['-c', 'user.name=Sam', '-c', 'user.email=sam@example.com', ...words], {
    cwd: dory.home,
    env: dory.env,
    stdio: 'ignore',
  });
for (const root of [shop, blog]) {
  git('init', root);
  git('-C', root, 'commit', '--allow-empty', '-m', root);
}
git('-C', shop, 'remote', 'add', 'origin', 'https://example.com/sam/shop.git');
git('clone', shop, clone);
git('-C', clone, 'remote', 'set-url', 'origin', 'https://example.com/sam/shop.git');
git('-C', shop, 'worktree', 'add', worktree);
mkdirSync(`${shop}/src`);

const PROSE =
  'reads the manifest, compiles each module with the bundler, and uploads the artifacts to the build cache. ' +
  'The linter and the unit tests run in parallel on two workers, and their logs are merged into one report. ' +
  'A webhook then tells the deploy server which container image to pull from the registry.';
const ASKED = 'Why does the orders migration fail?';
const ENDED = 'The migration runs now. It needed the pgcrypto extension.';
holdWork(dory, { id: 'migration', cwd: shop }, [
  { prompt: 'Good morning!' },
  { prompt: ASKED },
  { run: 'npm run migrate', fails: 'error: function gen_random_uuid() does not exist', branch: 'orders' },
  { title: 'A first title' },
  { reply: 'Let me check the schema.' },
  { run: 'git status && cat db/schema.sql | head' },
  { reply: 'The extension is never created. Let me fix that.' },
  { edit: 'src/orderStore.ts' },
  { run: 'npm run migrate -- --fresh' },
  { commit: 'Create pgcrypto first' },
  { reply: ENDED },
  { title: 'Mend the orders migration' },
]);
const steps = Array.from({ length: 40 }, (_, at) => ({ run: `npm run bench -- --workers ${at}` }));
holdWork(dory, { id: 'speed', cwd: worktree, day: '2026-03-05' }, [
  { prompt: 'Find out why the checkout is slow.' },
  ...steps,
  { edit: 'src/orderStore.ts' },
  { reply: 'The checkout was slow because the pool held one connection.' },
  ...steps.flatMap((_, at) => [{ prompt: `Describe job ${at} of the pipeline.` }, { reply: `Job ${at} ${PROSE}` }]),
]);
holdWork(dory, { id: 'theme', cwd: blog, day: '2026-03-07' }, [
  { prompt: 'Ask Quillon about the colours.' },
  { prompt: 'Give the blog a dark theme.' },
  { edit: 'src/orderStore.ts' },
  { edit: 'Quillon.css' },
  { reply: 'The dark theme is in place.' },
  { prompt: 'Thank Quillon for me.' },
  { title: 'A theme for Quillon' },
]);
holdWork(dory, { id: 'hidden', cwd: dory.path('Journal') }, [{ prompt: 'Sort these entries by mood.' }]);
holdWork(dory, { id: '--yolo', cwd: blog, day: '2026-01-01' }, [{ prompt: 'Rename the feed file.' }]);
await dory.person('source connect --kind claude-code --domain work');
for (const kind of ['codex', 'gemini-cli', 'cursor']) {
  hold(dory, kind, { id: `with-${kind}`, cwd: dory.path('hotfix'), at: '2026-02-01T09:00:00Z' }, [
    { prompt: `Explain the ${kind} cache.` },
  ]);
}
await dory.import(
  [
    { conversation: 'chat', at: '2026-02-10T09:00:00Z', text: 'Which queue suits small jobs?' },
    { conversation: 'chat', at: '2026-02-10T09:01:00Z', role: 'assistant', speaker: 'ChatGPT', text: 'Use Redis.' },
    { text: 'A message that stands alone.' },
  ],
  '--domain work',
);
dory.write('shop/notes.md', 'The shop runs on Fastify.');
await dory.person('source add-root shop --domain work');
await dory.ask('rule add --name Quillon');
await dory.idle();

const listed = async (flags, cwd) =>
  (await dory.ask(`conversation list ${flags}`, { cwd })).conversations.map(({ id }) => id);
const texts = ({ lines }) => lines.map(({ text }) => text.split('\n')[0]);
const quotations = ({ text }) => [...text.matchAll(/^#\w{6} .*?: (".*")$/gm)].map(([, words]) => JSON.parse(words));
const codex = await dory.mcp('codex', { cwd: shop });

t.test("a listing holds the project's conversations, the latest first", async (t) => {
  const { conversations, disclosure_ref } = await dory.ask('conversation list', { cwd: `${shop}/src` });
  t.match(conversations, {
    length: 2,
    0: { id: 'speed', title: 'Find out why the checkout is slow.' },
    1: {
      ...{ id: 'migration', title: 'Mend the orders migration', project: 'shop', branches: ['orders'] },
      ...{ assistant: 'claude-code', started_at: '2026-03-02T09:00:00Z', ended_at: /^2026-03-02T09:1/ },
      ...{ asked: { text: ASKED }, ended: { text: ENDED } },
    },
  });
  const { lines } = await dory.ask(`explain --ref ${disclosure_ref}`);
  for (const drawnOn of ['Titled: Mend the orders migration', 'On branch orders', 'Good morning!', ASKED, ENDED])
    t.ok(texts({ lines }).includes(drawnOn), `"${drawnOn}" is on record`);
  t.match(
    (await dory.dory('conversation list --human', { cwd: shop })).stdout,
    /migration +2026-03-02 +claude-code +Mend/,
  );

  const all = ['theme', 'speed', 'migration', 'chat', '--yolo'];
  t.same(await listed('--all', shop), all, 'an imported chat is one; a document and a lone message are not');
  t.same(await listed(''), all, 'outside any project, all are listed');
  t.same(await listed('--project shop', blog), ['speed', 'migration']);
  t.same(await listed(`--project ${clone}`), ['speed', 'migration']);
  t.same(await listed('--since 2026-03-02 --until 2026-03-05'), ['speed', 'migration'], 'both days count');
  const first = await dory.ask('conversation list --limit 3');
  t.same(await listed(`--cursor ${first.next_cursor}`), all.slice(3));
  for (const wrong of ['--all --project shop', '--since soon', '--cursor 00'])
    t.equal((await dory.dory(`conversation list ${wrong}`)).error.code, 'CLI_USAGE', wrong);
});

t.test('--file finds those that changed a file, in any clone', async (t) => {
  const both = ['speed', 'migration'];
  t.same(await listed('--file src/orderStore.ts', shop), both);
  t.same(await listed('--file ./orderStore.ts', `${shop}/src`), both);
  t.same(await listed('--file src/orderStore.ts', clone), both);
  t.same(await listed(`--file ${worktree}/src/orderStore.ts`, blog), both);
  t.same(await listed('--file orderStore.ts', shop), both);
  t.same(await listed('--file orderStore.ts --all', shop), ['theme', ...both]);
  t.same(await listed('--file lib/orderStore.ts', shop), []);
  t.same(await listed('--file Store.ts', shop), []);
  const nowhere = { verb: 'conversation list', input: { file: 'src/orderStore.ts' }, caller: { assistant: 'cli' } };
  t.match(JSON.stringify(await dory.raw(nowhere)), /CLI_USAGE.*Without a working folder/);
});

t.test('an outline holds requests, outcomes, commits and files, within a budget', async (t) => {
  const shown = await dory.ask('conversation show migration');
  t.same(texts(shown), [ASKED, 'Committed 1a2b3c4 on main: Create pgcrypto first', ENDED]);
  t.match(shown, { files: ['src/orderStore.ts'], whole: true });
  t.match(
    (await dory.dory('conversation show migration --human')).stdout,
    /Edited +src.*claude-code \(action\) +Committed/s,
  );

  const long = await codex.call('dory_open', { ref: 'speed' });
  t.match(long.text, /why the checkout is slow.*one connection.*Job 39 .*Part of the outline/s);
  t.ok(long.text.length < 4 * 2400);
  t.match(await dory.ask('conversation show speed --max-tokens 10000'), { whole: true, lines: { length: 82 } });
});

t.test('an assistant that finds an error reads on to its fix, and then the outline', async (t) => {
  const recalled = await codex.call('dory_recall', { question: 'gen_random_uuid does not exist' });
  const [, ref] = /^(#\w{6}) .*claude-code \(an assistant's action\).*gen_random_uuid/m.exec(recalled.text);
  const opened = await codex.call('dory_open', { ref });
  t.same(
    quotations(opened).map((text) => text.split('\n')[0]),
    [
      ...['Good morning!', ASKED, '$ npm run migrate', 'The extension is never created. Let me fix that.'],
      ...['Edited src/orderStore.ts', '$ npm run migrate -- --fresh'],
      ...['Committed 1a2b3c4 on main: Create pgcrypto first', ENDED],
    ],
    'without what only looks or announces',
  );
  t.notMatch(opened.text, /Read (?:on|back)/);
  const outline = await codex.call('dory_open', JSON.parse(/in outline: dory_open (.*)/.exec(opened.text)[1]));
  t.match(outline.text, /The outline of conversation "migration": titled "Mend.*edited "src\/orderStore.ts"/);

  const { properties } = (await codex.listTools()).tools.find(({ name }) => name === 'dory_open').inputSchema;
  t.match(properties, { before: { type: 'integer' }, after: { type: 'integer' } });
  t.match(quotations(await codex.call('dory_open', { ref, before: 1, after: 0 })), { length: 2, 0: ASKED });
  t.equal((await codex.call('dory_open', { ref, after: -1 })).error.code, 'CLI_USAGE');
});

t.test('a far outcome comes along, and the reader is told how to read the rest', async (t) => {
  const [asked] = (await dory.ask('conversation show speed')).lines;
  const opened = await codex.call('dory_open', { ref: asked.atom_id });
  t.match(quotations(opened), { length: 14, 12: /--workers 11\n/, 13: /one connection/ });
  const further = await codex.call('dory_open', JSON.parse(/Read on: dory_open (.*)/.exec(opened.text)[1]));
  t.match(quotations(further), { length: 21, 1: /--workers 12\n/ });

  const around = `conversation show speed --around ${asked.atom_id}`;
  t.equal((await dory.ask(`${around} --after 3`)).lines.length, 4);
  t.match((await dory.dory(`${around} --human`)).stdout, /Later: --around atm_\w+ --after 20/);
  t.equal((await dory.dory(`conversation show migration --around ${asked.atom_id}`)).error.code, 'NOT_FOUND');
  t.equal((await dory.dory('conversation show speed --after 3')).error.code, 'CLI_USAGE');
});

t.test('the whole of a long message is read', async (t) => {
  const paragraphs = ['first', 'second', 'third', 'fourth'].map((nth) => `The ${nth} job ${PROSE}`);
  await dory.import([{ conversation: 'long', role: 'assistant', text: paragraphs.join('\n\n') }], '--domain work');
  const [{ atom_id }] = (await dory.ask('brain list --text fourth')).atoms;
  t.same(quotations(await codex.call('dory_open', { ref: atom_id })), paragraphs);
});

t.test('what is withheld leaves no trace, and --reveal shows it', async (t) => {
  t.match(await dory.ask('conversation show theme'), {
    conversation: {
      title: 'Give the blog a dark theme.',
      started_at: '2026-03-07T09:01:00Z',
      ended_at: '2026-03-07T09:04:00Z',
    },
    files: { length: 1 },
    whole: true,
  });
  t.same(await listed('--file Quillon.css'), []);
  for (const command of ['show', 'resume', 'list --project']) {
    const invented = await dory.dory(`conversation ${command} invented`);
    t.equal(invented.error.code, 'NOT_FOUND');
    t.same(await dory.dory(`conversation ${command} ${command.includes('project') ? 'Journal' : 'hidden'}`), invented);
  }
  for (const link of ['', 'dory://conversation/'])
    t.same(
      await codex.call('dory_open', { ref: `${link}hidden` }),
      await codex.call('dory_open', { ref: `${link}no` }),
    );

  t.equal((await dory.dory('conversation show hidden --reveal')).code, 4);
  t.same(texts(await dory.person('conversation show hidden --reveal')), ['Sort these entries by mood.']);
  t.equal((await dory.person('conversation show theme --reveal')).conversation.title, 'A theme for Quillon');
});

t.test('an id that holds erased words finds nothing', async (t) => {
  const erased = 'The Heron launch moves to the ninth of April';
  await dory.import(
    [`${erased}.`, 'The build is green.'].map((text) => ({ conversation: erased, text })),
    '--domain work',
  );
  const { lines } = await dory.ask(['conversation', 'show', erased]);
  await dory.person(`forget ${lines[0].atom_id}`);
  t.equal((await dory.dory(['conversation', 'show', erased])).error.code, 'NOT_FOUND');
  t.notMatch((await dory.dory('conversation list')).stdout, /ninth of April/);
});

t.test("resume prints the client's own command, and its folder", async (t) => {
  const resumed = await dory.ask('conversation resume theme');
  t.match(resumed, { command: 'claude --resume theme', argv: ['claude', '--resume', 'theme'], folder: blog });
  const [line] = (await dory.dory('conversation resume theme --human')).stdout.split('\n');
  const ran = execFileSync('/bin/sh', ['-c', `claude() { echo "$PWD" "$@"; }; ${line}`], { env: dory.env });
  t.equal(String(ran), `${blog} --resume theme\n`, 'a shell reads it as it is meant');

  const commands = { codex: 'codex resume', 'gemini-cli': 'gemini --resume', cursor: 'cursor-agent --resume' };
  for (const kind of Object.keys(commands))
    await dory.person(`source connect --kind ${kind} --path ${dory.path(kind)} --domain work`);
  await dory.idle();
  for (const [kind, command] of Object.entries(commands))
    t.match(await dory.ask(`conversation resume with-${kind}`), {
      command: `${command} with-${kind}`,
      folder: worktree,
    });

  t.match((await dory.dory('conversation resume chat')).error, { code: 'OPERATION_REFUSED', message: /imported/ });
  t.match((await dory.dory('conversation resume -- --yolo')).error, { code: 'OPERATION_REFUSED', message: /no id/ });
  await dory.ask('rule add --name hotfix');
  t.match(
    await dory.ask('conversation resume speed'),
    { folder: null, shell_line: /^claude / },
    'a rule covers a folder',
  );
});
