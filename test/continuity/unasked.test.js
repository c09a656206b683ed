import { mkdirSync } from 'node:fs';
import t from 'tap';
import { capsuleText } from '../../src/contract/capsule-text.ts';
import { Hosted, refusal } from '../support/in-process.js';
import { holdWork } from './work.js';

const s = await Hosted.onboarded(t, { model: true });
mkdirSync(s.path('.claude/projects/work'), { recursive: true });
await s.person('source connect --kind claude-code --domain work');

let [projects, conversations] = [0, 0];

/** A repository of its own. `work` files a conversation in it, by default of the day before. */
function project() {
  const folder = s.path(`project${++projects}`);
  const checkOut = (branch) => s.write(`${folder}/.git/HEAD`, `ref: refs/heads/${branch}\n`);
  checkOut('main');
  const as = (conversation = `asking-${++conversations}`) => s.as('codex', { folder, route: 'hook', conversation });
  const texts = async (input, conversation) =>
    (await as(conversation).ask('hook context', input)).lines.map(({ text }) => text);
  return {
    ...{ folder, checkOut, as },
    async work(steps, day = '2026-05-31') {
      const id = `held-${++conversations}`;
      holdWork(s, { id, cwd: folder, day }, steps);
      await s.restart();
      await s.idle();
      return id;
    },
    capsule: async (conversation) => capsuleText(await as(conversation).ask('hook context', { moment: 'start' })),
    hook: (prompt, conversation) => texts({ moment: 'prompt', prompt }, conversation),
    failed: (command, output, conversation) => texts({ moment: 'failure', command, output }, conversation),
    tasks: () => as().ask('task show', {}),
    suggested: async (input = {}) => (await as().ask('suggestion list', input)).suggestions,
  };
}

const RULE = 'never run the seed script against the shared database';
const DECISION = 'We decided to keep invoices in Postgres for good.';
const HABIT = 'no, we have a wrapper for that. use `make db-reset`, not raw psql';
const SEARCH = 'Add fuzzy matching to the product search box.';
const DONE = 'Done. The search box now tolerates two typos, and all tests pass.';

t.test('the capsule has the rules and decisions that were stated as lasting, and no passing talk', async (t) => {
  const [here, there] = [project(), project()];
  const passing = [
    "ok, let's move on",
    "yes, let's go with the second",
    "don't push yet",
    'it always fails on the second run',
    'never mind, I prefer the first one',
    'do we always validate the coupon first?',
  ];
  await here.work(
    [RULE, DECISION, ...passing, SEARCH]
      .flatMap((prompt) => [{ prompt }, { reply: 'We decided to always use Redis.' }])
      .slice(0, -1),
  );
  const text = await here.capsule();
  t.match(
    text,
    /Recent decisions:\n[^\n]*invoices in Postgres[^\n]*\nHow they like to work:\n[^\n]*seed script[^\n]*\n<\/dory/,
  );
  t.same(
    [...passing, 'Redis'].filter((line) => text.includes(line)),
    [],
  );
  t.match(await there.capsule(), 'nothing to tell', 'another project is told none of it');

  const [{ id }] = (await here.suggested({ state: 'standing' })).filter(({ text }) => text === RULE);
  await s.person(`suggestion accept ${id} --everywhere`);
  t.match(await there.capsule(), RULE);
  await here.as().ask('suggestion dismiss', { ids: [id] });
  t.notMatch((await here.capsule()) + (await there.capsule()), RULE);
});

t.test('it says where the last conversations stopped, that of the checked-out branch first', async (t) => {
  const { work, capsule, checkOut, as } = project();
  await work(
    [
      { prompt: 'Why does the invoice export skip the last row?' },
      { run: 'npm run export', branch: 'export' },
      { reply: 'The loop ends one row early, in the pager.' },
    ],
    '2026-05-20',
  );
  const own = await work([
    { prompt: 'The product search box should tolerate typos in brand names and model numbers.' },
    { edit: 'search.ts', branch: 'search' },
    { reply: 'Let me look at the index.' },
    { prompt: 'commit and push' },
    { reply: DONE },
    { prompt: 'thanks' },
  ]);
  const text = await capsule();
  t.match(text, /stopped:\n.*On branch search.*\n.*tolerate typos.*\nHow it ended:\n.*two typos/);
  t.notMatch(text, /invoice export|Let me look/, 'one that ended long before is left out');
  t.match(await capsule(own), /^(?!.*typos).*invoice export/s, 'a conversation is not told of itself');
  checkOut('export');
  t.match(await capsule(), /On branch export.*one row early.*On branch search/s);
  const { lines } = await as().ask('hook context', { moment: 'start' });
  t.match((await as().ask('line open', { ref: lines[1].handle, after: 3 })).lines.at(-1), { text: /one row early/ });
});

/** The lines on where a conversation stopped that opened with a chore and went on with these steps. */
async function pointAfter(...steps) {
  const { work, as } = project();
  await work([{ prompt: 'commit this, push and open a draft PR' }, ...steps]);
  const { lines, state } = await as().ask('hook context', { moment: 'start' });
  const { atom_ids = [], detail_ids = [] } = state?.entries.find(({ part }) => part === 'stopped') ?? {};
  return [...atom_ids, ...detail_ids].map((id) => lines.find(({ atom_id }) => atom_id === id).text);
}

t.test('a stopping point has no bare request, no narration, and no reply to another request', async (t) => {
  const question = 'Why does the invoice export skip the last row of every page?';
  t.same(await pointAfter({ reply: 'Pushed.' }), []);
  const short = ['fix the login bug', 'Now all 42 login tests pass and the build is green.'];
  t.same(await pointAfter({ prompt: short[0] }, { reply: short[1] }), short);
  t.same(
    await pointAfter({ prompt: question }, { reply: 'It starts at one.' }, { prompt: 'ok do it' }, { reply: DONE }),
    [DONE],
  );
  for (const reply of [
    'The pager is right. Now the exporter and its tests.',
    'The pager skips rows, so I will rewrite it:',
  ])
    t.same(
      await pointAfter({ prompt: SEARCH }, { reply: DONE }, { prompt: question }, { edit: 'pager.ts' }, { reply }),
      [question, 'Edited pager.ts'],
    );
  t.match(await pointAfter({ prompt: SEARCH }, { reply: DONE }, { prompt: 'yes' }, { commit: 'Tolerate typos' }), {
    length: 3,
    ...[SEARCH, DONE, /^Committed .*Tolerate typos/],
  });
});

t.test('a stopping point is the last piece of work, told so that a stranger can follow it', async (t) => {
  const worked = [{ prompt: SEARCH }, { edit: 'search.ts' }, { reply: DONE }];
  const aside = [
    { prompt: 'Which port does the staging database listen on?' },
    { reply: 'The staging database listens on port 6543, behind the connection pooler.' },
  ];
  t.same(await pointAfter(...worked, ...aside), [SEARCH, DONE], 'a side question is passed over');
  t.same(await pointAfter(...aside), [aside[0].prompt, aside[1].reply], 'unless there was nothing else');

  const tidied = 'The tokenizer now lives in its own module, and the ranking code imports it from there.';
  for (const prompt of [
    'go with 2 and 4',
    'Create a branch, commit this, review it once more, and if all is fine open a PR',
    'hmm the bot is grumbling once more, have a peek',
  ])
    t.same(await pointAfter(...worked, { prompt }, { edit: 'tokens.ts' }, { reply: tidied }), [tidied], prompt);
  t.same(
    await pointAfter(...worked, { prompt: 'sure?' }, { reply: `Yes, quite sure. ${tidied}` }),
    [SEARCH, DONE],
    'an answer is not told without its question',
  );

  const undone = [{ prompt: 'scrap that' }, { run: 'git restore search.ts' }, { reply: 'Gone.' }];
  t.same(await pointAfter(...worked, ...undone), [], 'work that was taken back is not how it ended');

  const commit = (message) => pointAfter(...worked, { prompt: 'commit' }, { commit: message });
  t.same(await commit("Merge branch 'main' into search"), [SEARCH, DONE], 'a merge is not the work');
  const described = await commit('Tolerate typos in search\n\nBrand names are often misspelt.');
  t.match(described, { length: 2, ...[SEARCH, /^Committed .*misspelt/s] }, 'a full message stands in for the reply');
});

t.test('the words of git and of reviews name work where they are not about those', async (t) => {
  const reply = 'The checkout screen now saves each field as the customer types, and the three new tests pass.';
  for (const prompt of [
    'Fix the address form',
    'Add a comment field to the review summary page',
    'Add push notifications',
    'Make the main thread respond while a draft is open',
  ])
    t.same(await pointAfter({ prompt }, { edit: 'form.ts' }, { reply }), [prompt, reply], prompt);
  for (const prompt of [
    'Fix the review comments and reply to each thread',
    'Fix and address the remaining feedback',
    'Fix it up from the parent branch a/b-c',
  ])
    t.same(await pointAfter({ prompt }, { edit: 'form.ts' }, { reply }), [reply], prompt);
});

t.test('an inferred task ends with a commit, a closing reply, moving on or age', async (t) => {
  const others = [
    'Why is the staging deploy so slow?',
    'Which region hosts the backups?',
    'Who owns the billing alerts?',
    'When does the wildcard certificate expire?',
  ];
  const after = async (steps, day) => {
    const { work, tasks } = project();
    await work([{ prompt: SEARCH }, ...steps], day);
    const { active, archive } = await tasks();
    return active ? 'active' : archive[0].outcome;
  };
  t.equal(await after([{ reply: "I'll start by reading the search module." }]), 'active');
  t.equal(await after([{ edit: 'search.ts' }, { commit: 'Tolerate typos' }]), 'done');
  t.equal(await after([{ edit: 'search.ts' }, { reply: DONE }, { prompt: 'thanks' }]), 'done');
  t.equal(
    await after([
      { commit: 'Add the index' },
      { reply: 'The index is in. The ranking is still left to do, and I will tackle it next.' },
    ]),
    'active',
  );
  t.equal(await after(others.map((prompt) => ({ prompt }))), 'set_aside');
  t.equal(await after([{ reply: 'Working on it.' }], '2026-05-01'), 'set_aside');
  const report = `The nightly invoice job holds a database lock while it renders each statement, so refunds that arrive after
    midnight time out, the queue retries them three times, and customers of the annual product in Canada get duplicate receipts by mail.`;
  t.equal(await after([{ prompt: report }]), 'set_aside', 'one long prompt on another matter is enough');
  for (const [branch, isActive] of [
    ['search', true],
    ['refunds', false],
  ]) {
    const { work, tasks } = project();
    await work([{ prompt: SEARCH }, { edit: 'search.ts', branch: 'search' }], '2026-05-30');
    await work([{ prompt: 'go on' }, { run: 'npm test', branch }]);
    t.equal((await tasks()).active !== null, isActive, `after a conversation on ${branch}`);
  }

  const { work, tasks, as } = project();
  await work([{ prompt: SEARCH }], '2026-05-30');
  await work([{ prompt: 'continue' }, { edit: 'search.ts' }, { commit: 'Tolerate typos' }]);
  t.match(
    await tasks(),
    { active: null, archive: [{ outcome: 'done', by: 'claude-code' }] },
    'also in another conversation',
  );
  await as().ask('task start', { text: 'Retire the pelican queue.' });
  s.now += 60 * 86_400_000;
  await work([{ commit: 'Something else' }], '2026-07-30');
  t.match((await tasks()).active, { text: /pelican/ }, 'an explicit one stays');
  s.now -= 60 * 86_400_000;
});

t.test('an old task that the person takes up again stays, and so does a hold', async (t) => {
  const { work, tasks, as } = project();
  await work([{ prompt: "Don't deploy the billing service until the freeze ends." }, { prompt: SEARCH }], '2026-03-01');
  t.match(await tasks(), { active: null, holds: [{ text: /freeze/ }] });
  t.match((await as().ask('task resume', { task: 'fuzzy matching' })).active, { text: SEARCH });
});

t.test(
  'a likely rule waits as a suggestion until it is accepted, and can then be reworded and withdrawn',
  async (t) => {
    const { work, capsule, suggested, as, folder } = project();
    const other = 'put the migration in its own commit, dont mix it with the handler changes';
    const steps = (prompt) => [
      { prompt: 'Why is the orders page empty?' },
      { reply: 'The table has no rows.' },
      { prompt },
      { prompt: SEARCH },
    ];
    for (const prompt of [other, HABIT, HABIT]) await work(steps(prompt));
    const [first, second, ...rest] = await suggested();
    t.match(
      [first, second, rest],
      [{ text: HABIT, conversations: 2, correction: true }, { text: other, conversations: 1 }, { length: 0 }],
    );
    t.notMatch(await capsule(), 'wrapper');
    t.match(
      (await s.dory('suggestion list --human', { cwd: folder })).stdout,
      /said in 2 conversations, a correction\n {2}"no, we have/,
    );
    t.same(await project().suggested(), []);

    t.equal((await refusal(as().ask('suggestion accept', { ids: [first.id] }))).code, 'HUMAN_ACTION_REQUIRED');
    const reply = (await as().ask('brain list', { text: 'table has no rows' })).atoms[0].atom_id;
    for (const [id, code] of [
      ['atm_none', 'NOT_FOUND'],
      [reply, 'OPERATION_REFUSED'],
    ])
      t.equal((await refusal(as().ask('suggestion accept', { ids: [first.id, id] }))).code, code);
    t.equal((await refusal(as().ask('suggestion dismiss', { ids: Array(51).fill(first.id) }))).code, 'CLI_USAGE');
    t.notMatch(await capsule(), 'wrapper');

    await s.person(`suggestion accept ${first.id} ${second.id}`);
    t.match(await capsule(), /How they like to work:(?=.*wrapper)(?=.*own commit)/s);
    t.same(await suggested(), [], 'its repeats are answered with it');
    const { replacement_id } = await s.person(['correct', second.id, '--text', 'Migrations: separate commits.']);
    t.match(await capsule(), /^(?!.*own commit).*separate commits/s);
    await s.person(`correct ${replacement_id} --kind decision`);
    t.match(await capsule(), /Recent decisions:\n.*separate commits/);
    await s.person(`correct --undo ${replacement_id}`);
    t.notMatch(await capsule(), 'Recent decisions');

    const copy = await Hosted.onboarded(t);
    await as().ask('suggestion dismiss', { ids: [first.id] });
    await s.person(`export ${s.path('reviews.jsonl')}`);
    await copy.person(`import ${s.path('reviews.jsonl')}`);
    await copy.idle();
    for (const each of [s, copy]) {
      const client = each.as('codex', { folder });
      t.match(capsuleText(await client.ask('capsule standing', {})), /^(?!.*wrapper).*separate commits/s);
      t.match((await client.ask('suggestion list', { state: 'dismissed' })).suggestions, {
        length: 1,
        0: { text: HABIT },
      });
      t.same((await client.ask('suggestion list', {})).suggestions, []);
    }
  },
);

t.test('what is withheld is not suggested, counted or said, even once accepted', async (t) => {
  const { work, capsule, suggested, as } = project();
  const habit = 'no, Osprey tickets go on the platform board, not in the backlog';
  await work([
    { prompt: SEARCH },
    { reply: 'Filed it.' },
    { prompt: habit },
    { prompt: 'Why is the orders page empty?' },
  ]);
  const [{ id }] = await suggested();
  await s.person(`suggestion accept ${id}`);
  t.match(await capsule(), 'platform board');
  await as().ask('rule add', { name: 'Osprey' });
  t.notMatch(await capsule(), 'platform board');
  t.same(await suggested({ state: 'standing' }), []);
});

t.test('a prompt gets the outcomes of work that a branch, a file or rare words tie to it, and no echo', async (t) => {
  const { work, hook, checkOut } = project();
  const cause =
    'The websocket reconnect stalled because the heartbeat timer was never cleared. It is cleared on close now.';
  const packing = 'The sprite atlas is now packed once, at build time, so the frames no longer overlap.';
  await work([
    { prompt: 'the websocket reconnect hangs after a heartbeat timeout' },
    { edit: 'socket.ts' },
    { reply: cause },
  ]);
  await work([{ prompt: 'some frames overlap' }, { edit: 'src/atlasPacker.ts' }, { reply: packing }]);
  await work([
    { prompt: 'Cache the avatars on disk.' },
    { commit: 'Cache avatars on disk for a day', branch: 'feat/avatars' },
  ]);
  for (let at = 0; at < 4; at++)
    await work([
      { prompt: 'still failing e2e, check the CI runs and push' },
      { reply: 'The most recent CI runs show success for every e2e job.' },
    ]);

  t.same(await hook('websocket reconnect is stalling again'), [cause]);
  t.same(await hook('make atlasPacker.ts pack the icons as well'), [packing]);
  for (const prompt of ['still failing e2e', 'check the CI runs and push', 'write a haiku about otters'])
    t.same(await hook(prompt), [], prompt);
  checkOut('feat/avatars');
  t.match(await hook('where were we', 'on-branch'), [/^Committed .*Cache avatars/]);
  t.same(await hook('and now?', 'on-branch'), [], 'it is said once');
  t.same(await project().hook('websocket reconnect is stalling again'), [], 'and only in its project');
});

t.test('a command that fails as one did before gets what mended it then', async (t) => {
  const { work, failed, as } = project();
  const error = (port) => `Error: relation "order_items" does not exist on port ${port}`;
  await work([
    { prompt: 'Run the integration tests.' },
    { run: 'npm run test:integration', fails: error(5432) },
    { reply: 'The test database was never migrated.' },
    { run: 'cat package.json' },
    { run: 'npm run db:migrate -- --env test' },
    { run: 'npm run test:integration' },
    { run: 'npm run lint', fails: 'Error: the lock on the style cache is held elsewhere' },
    { run: 'npm run lint' },
    { run: 'npm run deploy', fails: 'Error: the release bucket refuses every upload' },
  ]);
  const output = `Exit code 1\n${error(6543)}`;
  t.match(await failed('npm run test:integration -- orders', output, 'failing'), [
    /failed/,
    /never migrated/,
    /db:migrate/,
    /integration\n→ ok/,
  ]);
  t.same(await failed('npm run test:integration', output, 'failing'), [], 'once in a conversation');
  t.match(
    capsuleText(await as().ask('hook context', { moment: 'failure', command: 'npm test', output })),
    /^[^\n]*\nQuotations.*\nThe same error/,
  );
  for (const other of [
    'Error: relation "coupons" does not exist on port 5432',
    'Exit code 1',
    'Error: the lock on the style cache is held elsewhere',
    'Error: the release bucket refuses every upload',
  ])
    t.same(await failed('npm run lint', other), [], other);
  t.same(await project().failed('npm run test:integration', output), []);
});

t.test('a terse error counts only from the same program', async (t) => {
  const { work, failed } = project();
  await work([
    { prompt: 'Is the tree clean?' },
    { run: 'git status', fails: 'fatal: bad object 0a1b2c3d' },
    { run: 'git fetch --refetch' },
    { run: 'git status' },
  ]);
  t.match(await failed('git log', 'fatal: bad object 9f8e7d6c'), [/failed/, /refetch/, /ok/]);
  t.same(await failed('make pack', 'fatal: bad object 9f8e7d6c'), []);
});

t.test('another command that works is no fix', async (t) => {
  const { work, failed } = project();
  const error = 'Error: the relay cannot bind its listening socket';
  const others = ['cat relay.js', 'rm relay.js', 'node relay.js --help', 'node relay.js || true'];
  await work([
    { prompt: 'Start the relay.' },
    { run: 'node relay.js', fails: error },
    ...others.map((run) => ({ run })),
  ]);
  t.same(await failed('node relay.js', error), []);
});

t.test('a commit for something else, in another conversation, ends no task', async (t) => {
  const { work, tasks } = project();
  await work([{ prompt: SEARCH }], '2026-05-30');
  await work([{ prompt: 'Is the licence year in the readme wrong?' }, { commit: 'Correct the year' }]);
  t.match((await tasks()).active, { text: SEARCH });
  await work([{ prompt: 'Which product images are larger than a megabyte?' }]);
  t.match(
    await tasks(),
    { active: null, archive: [{ outcome: 'set_aside' }] },
    'a second such conversation sets it aside',
  );
});

t.test('a rule that was typed twice is dismissed once', async (t) => {
  const { work, capsule, suggested, as } = project();
  for (const _ of [1, 2]) await work([{ prompt: RULE }, { reply: 'Understood.' }, { prompt: SEARCH }]);
  const [{ id }] = await suggested({ state: 'standing' });
  await as().ask('suggestion dismiss', { ids: [id] });
  t.notMatch(await capsule(), RULE);
});

t.test('a rule and its opposite are no repeats, and what was told stands though it reads like a task', async (t) => {
  const { work, capsule, folder } = project();
  const rules = [
    'Always mock the mailer in the unit tests.',
    'Never mock the mailer in the unit tests of billing.',
    'Never force push to a release branch.',
    'Never push to a release branch.',
  ];
  await work([...rules, SEARCH].flatMap((prompt) => [{ prompt }, { reply: 'Understood.' }]));
  s.now += 61 * 86_400_000;
  await s.person(['remember', 'Pin the linter version.', '--domain', 'work'], { cwd: folder });
  const text = await capsule();
  t.same(
    [...rules, 'Pin the linter'].filter((line) => !text.includes(line)),
    [],
  );
});

t.test('a prompt gets the successor of a statement, and neither once that is dismissed', async (t) => {
  const { hook, as, folder } = project();
  const told = ['The webhook rate limit is 100.', 'We raised the webhook rate limit to 500.'];
  for (const text of told) await s.person(['remember', text, '--domain', 'work'], { cwd: folder });
  await s.idle();
  const prompt = 'what is the webhook rate limit?';
  const { lines } = await as().ask('recall', { question: prompt });
  t.match(await hook(prompt), { length: 1, 0: told[1] });
  await as().ask('suggestion dismiss', { ids: [lines[0].atom_id] });
  t.same(await hook(prompt), []);
});

t.test('an accepted line of a document lapses when the file changes its words', async (t) => {
  const { capsule, as } = project();
  const line = (days) =>
    `The nightly archive of the ledger is kept on the cold tier for ${days} days and is then removed.\n`;
  s.write('notes/archive.md', line(30));
  await s.person(`source add-root ${s.path('notes')} --domain work`);
  await s.idle();
  await s.person(
    `suggestion accept ${(await as().ask('brain list', { text: 'cold tier' })).atoms[0].atom_id} --everywhere`,
  );
  t.match(await capsule(), '30 days');
  s.write('notes/archive.md', line(300));
  await s.restart();
  await s.idle();
  t.match((await as().ask('brain list', { text: 'cold tier' })).atoms, [{ text: /300 days/ }]);
  t.notMatch(await capsule(), 'cold tier');
});
