import { execFileSync } from 'node:child_process';
import { appendFileSync, mkdirSync } from 'node:fs';
import t from 'tap';
import { withStore } from '../support/in-process.js';
import { Scratch } from '../support/scratch.js';

const dory = await Scratch.onboarded(t);
const idOf = async (pattern) => (await dory.revealed()).find(({ text }) => pattern.test(text)).atom_id;
const hears = async (assistant, question, folder = dory.home) =>
  (await dory.raw({ verb: 'recall', input: { question }, caller: { assistant, folder } })).answer.lines.map(
    ({ text }) => text,
  );

t.test('sharing and the floor decide who hears what', async (t) => {
  await dory.import(
    ['The heron release is on Friday.', 'I was diagnosed with diabetes before the heron release.'],
    '--domain work',
  );
  await dory.import(['I saw a heron at the lake.'], '--domain personal');
  const count = async (assistant) => (await hears(assistant, 'heron')).length;
  t.same([await count('cli'), await count('codex'), await count('stranger')], [1, 1, 0]);
  await dory.person('permissions set codex --sharing work,personal --topics money');
  t.equal(await count('codex'), 2);
  await dory.person('permissions set codex --topics health');
  t.same([await count('codex'), await count('cli')], [3, 1]);
  t.match((await dory.person('recall heron --domain health --reveal')).lines, { length: 1, 0: { text: /diabetes/ } });

  const { rule_id } = await dory.ask('rule add --domain health --for codex');
  t.equal(await count('codex'), 2, 'a rule outranks sharing');
  t.equal((await dory.dory(`rule remove ${rule_id}`)).code, 4);
  await dory.person(`rule remove ${rule_id}`);
  t.equal(await count('codex'), 3);
});

t.test('why, scope and explain show the caller only what it may hear', async (t) => {
  const [open, sensitive] = [await idOf(/on Friday/), await idOf(/diabetes/)];
  t.hasStrict(await dory.ask(`why ${open}`), {
    verdict: 'allowed',
    reason: null,
    text: 'The heron release is on Friday.',
  });
  t.hasStrict(await dory.ask(`why ${open} --for stranger`), {
    for: 'stranger',
    verdict: 'withheld',
    reason: 'sharing',
  });
  const why = await dory.dory(`why ${sensitive}`);
  t.hasStrict(why.json, { verdict: 'withheld', reason: 'sensitive' });
  t.notMatch(why.stdout, /diabetes|health/);
  const forCodex = await dory.ask(`why ${sensitive} --for codex`);
  t.same([forCodex.verdict, forCodex.text], ['allowed', undefined]);
  t.same((await dory.ask(`brain list --id ${sensitive} --for codex`)).atoms, []);
  t.match((await dory.dory(`why ${sensitive} --human`)).stdout, /^Withheld from cli: it touches a sensitive topic\./);
  t.match(await dory.person(`why ${sensitive} --reveal`), {
    text: /diabetes/,
    topics: ['health'],
    verdict: 'withheld',
  });

  t.hasStrict(await dory.ask('scope --for codex'), { sharing: ['work', 'personal'], atoms: 1, withheld: null });
  t.hasStrict(await dory.person('scope --reveal'), { atoms: 1, withheld: { sharing: 1, sensitive: 1 } });

  await hears('codex', 'heron');
  t.match(await dory.ask('explain --last --for codex'), {
    delivery: { assistant: 'codex' },
    question: null,
    lines: { length: 1 },
  });
  t.match(await dory.person('explain --last --reveal'), { question: 'heron', lines: { length: 3 } });
  await dory.recalled('when is the release?');
  t.equal((await dory.ask('explain --last')).question, 'when is the release?');
  t.equal(
    (await dory.ask('explain --last', { env: { GEMINI_CLI: '1' } })).question,
    null,
    "another assistant's shell is another asker",
  );
  await dory.recalled('was I diagnosed with diabetes?');
  t.equal((await dory.ask('explain --last')).question, null, 'the floor covers questions too');
});

t.test('a name rule covers text, speakers and titles, now and later, and tells nothing', async (t) => {
  await dory.import(
    [
      "Ask Ánn's team about the quota.",
      'The annual quota is fixed.',
      { speaker: 'ANN', text: 'The quota is mine.' },
      { title: 'Call with ann', text: 'The quota came up.' },
    ],
    '--domain work',
  );
  const shape = ({ rule_id, added_at, ...rest }) => rest;
  t.strictSame(shape(await dory.ask('rule add --name Ann')), shape(await dory.ask('rule add --name "Nobody Atall"')));
  await dory.import(['ann raised the quota.'], '--domain work');
  await dory.ask('daemon restart');
  t.same(await dory.recalled('quota'), ['The annual quota is fixed.']);
  t.notMatch((await dory.dory('rule list')).stdout, /Ann|Nobody/);
  t.same(
    (await dory.person('rule list --reveal')).rules.map(({ name }) => name),
    ['Ann', 'Nobody Atall'],
  );
  t.equal((await dory.dory('rule add --name ?!')).code, 2);
  t.equal(
    (await dory.dory(['rule', 'add', '--name', `gh${'p_'}${'a1B2c3'.repeat(6)}`])).error.code,
    'OPERATION_REFUSED',
  );
});

t.test("a sealed project's atoms reach only those who work in it", async (t) => {
  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=t', '-c', 'user.email=t@example.com', ...args], {
      cwd: dory.home,
      env: dory.env,
      stdio: 'ignore',
    });
  for (const client of ['acme', 'acme-two']) {
    dory.write(`clients/${client}/docs/rates.md`, `The tariff for ${client} is agreed.`);
    git('init', `clients/${client}`);
  }
  git('-C', 'clients/acme', 'commit', '--allow-empty', '-m', 'first');
  git('-C', 'clients/acme', 'worktree', 'add', dory.path('acme-hotfix'));
  await dory.person('source add-root clients --domain work');
  await dory.idle();
  t.same((await dory.ask('project list')).projects.map(({ name }) => name).sort(), ['acme', 'acme-two']);

  const { project_id } = await dory.ask('project seal acme');
  await dory.raw({
    verb: 'note add',
    input: { text: 'A note on the acme tariff is here.' },
    caller: { assistant: 'codex', folder: dory.path('acme-hotfix') },
  });
  const count = async (folder) => (await dory.ask('brain list --text tariff', { cwd: dory.path(folder) })).atoms.length;
  t.same([await count('clients/acme/docs'), await count('acme-hotfix')], [3, 3]);
  t.same(
    [
      await count('clients/acme-two'),
      await count('clients'),
      (await hears('codex', 'tariff', `${dory.home}/clients/acme/../acme-two`)).length,
    ],
    [1, 1, 1],
  );
  t.equal((await dory.ask(`why ${await idOf(/for acme is/)}`)).reason, 'sealed');

  t.equal((await dory.dory(`project unseal ${project_id}`)).code, 4);
  await dory.person('project unseal clients/acme');
  t.equal(await count('clients/acme-two'), 3);
  t.equal((await dory.dory('project seal nowhere')).error.code, 'NOT_FOUND');

  mkdirSync(dory.path('next-client'));
  await dory.ask('project seal next-client');
  await dory.import([{ text: 'The walrus tender is due.', project: dory.path('next-client/app') }], '--domain work');
  t.same(
    [await dory.recalled('walrus'), await dory.recalled('walrus', { cwd: dory.path('next-client') })],
    [[], ['The walrus tender is due.']],
  );
});

t.test('sever covers the same statement read again, until the person undoes it', async (t) => {
  await dory.import(['The vendor contract is cancelled.'], '--domain work');
  const { atom_id, undo } = await dory.ask(`sever ${await idOf(/vendor/)}`);
  await dory.import(
    ['the vendor  contract is CANCELLED', 'Some news. The vendor contract is cancelled. More later.'],
    '--domain work',
  );
  t.same(await dory.recalled('vendor contract'), []);
  t.match(await dory.person(`why ${atom_id} --reveal`), { status: 'retired', reason: 'retired' });

  t.equal((await dory.dory(undo.slice(1))).code, 4);
  await dory.person(undo.slice(1));
  t.equal((await dory.ask('brain list --text vendor')).atoms.length, 3);
  t.equal((await dory.dory(undo.slice(1))).error.code, 'NOT_FOUND');
});

t.test('the person corrects a label or a statement, and can undo each', async (t) => {
  await dory.import(
    [
      'The otter meeting is on Monday. It is in the big room.',
      'The otter meeting is on Monday. It is in the big room.',
    ].map((text, id) => ({ id, text })),
    '--domain work',
  );
  const id = await idOf(/otter/);
  await dory.person(`correct ${id} --topics legal`);
  await dory.import(['The otter meeting is on Monday. It is in the big room.'], '--domain work');
  t.same(await dory.recalled('otter'), [], 'the stricter label holds wherever the statement is read');
  await dory.person(`correct ${id} --undo`);
  t.equal((await dory.ask(`why ${id}`)).verdict, 'allowed');

  const { replacement_id } = await dory.person([
    'correct',
    id,
    '--text',
    'The otter meeting is on Tuesday. It is in the big room.',
  ]);
  t.match((await dory.ask('recall otter')).lines, {
    length: 1,
    0: { atom_id: replacement_id, text: /Tuesday/, role: 'person' },
  });
  await dory.person(`correct --undo ${id}`);
  t.match(await dory.recalled('otter'), { length: 1, 0: /Monday/ });

  await dory.person(`correct ${await idOf(/diabetes/)} --topics none`);
  t.equal((await dory.recalled('diabetes')).length, 1);
  t.equal((await dory.dory(`correct ${id}`)).code, 2);
});

t.test('forget erases for good, and a new reading does not bring it back', async (t) => {
  const page = dory.write('wiki/page.md', 'The zanzibar deal fell through.\n\nThe roadmap stands.');
  await dory.person('source add-root wiki --domain work');
  await dory.import(['the Zanzibar deal fell through'], '--contained');
  await dory.idle();
  await dory.recalled('did zanzibar fall through?');
  const id = await idOf(/zanzibar/);
  t.equal((await dory.dory(`forget ${id}`)).code, 4);
  t.hasStrict(await dory.person(`forget ${id}`), { erased: 2, questions_erased: 1 });

  dory.write(page, 'The zanzibar deal fell through. We regroup in May.\n\nThe roadmap stands.');
  t.hasStrict(await dory.import(['The zanzibar deal fell through.']), { added: 0, forgotten: 1 });
  await dory.idle();
  t.same(await dory.recalled('regroup'), ['We regroup in May.']);
  t.equal((await dory.ask('ledger verify')).ok, true);

  await dory.ask('daemon stop');
  const holders = withStore(dory, (store) =>
    store
      .sql("SELECT name FROM pragma_table_list WHERE schema = 'main' AND type IN ('table', 'shadow')")
      .pluck()
      .all()
      .filter((name) =>
        store
          .sql(`SELECT * FROM "${name}"`)
          .raw()
          .all()
          .flat()
          .some((value) => /anzibar/.test(String(value))),
      ),
  );
  t.same(holders, [], 'no table holds the word, the index included');
  await dory.ask('daemon start');

  await dory.person('remember "The zanzibar deal fell through." --domain work');
  t.equal((await dory.recalled('zanzibar')).length, 1, 'the person can say it again');
});

t.test('forget takes a conversation, a project, a source or the questions, with a preview', async (t) => {
  const chats = [
    { conversation: 'one', text: 'Puffin one.' },
    { conversation: 'one', text: 'Puffin two.' },
    { conversation: 'two', text: 'Puffin three.' },
  ];
  const { source_id } = await dory.import(chats, '--domain work');
  t.same((await dory.dory('forget --conversation one')).error.details.preview, [
    'That is 2 atoms, and any that are withheld from cli.',
  ]);
  t.equal((await dory.person('forget --conversation one')).erased, 2);
  t.same(await dory.recalled('puffin'), ['Puffin three.']);
  t.equal((await dory.person(`forget --source ${source_id}`)).erased, 1);
  t.hasStrict(await dory.import(chats), { added: 0, forgotten: 3 });

  t.equal((await dory.person('forget --project acme')).erased, 2);
  appendFileSync(dory.path('clients/acme/docs/rates.md'), '\n');
  await dory.idle();
  t.same(await dory.recalled('tariff'), ['The tariff for acme-two is agreed.']);

  await dory.person('forget --questions');
  t.same(
    (await dory.person('ledger list --limit 1000 --reveal')).entries.filter(({ question }) => question !== null),
    [],
  );
  await t.rejects(dory.person('forget --conversation none'), /NOT_FOUND/);
});

t.test('forgetting a statement cuts it out of longer passages too', async (t) => {
  await dory.import(
    ['The codename is marmalade otter.', 'Notes from today. The codename is marmalade otter. Lunch was late.'],
    '--domain work',
  );
  t.equal((await dory.person(`forget ${await idOf(/^The codename/)}`)).erased, 2);
  await dory.idle();
  t.same([await dory.recalled('marmalade'), await dory.recalled('lunch')], [[], ['Notes from today. Lunch was late.']]);
});

t.test(
  'a conversation name that two sources share must be told apart, and a guess at one confirms nothing',
  async (t) => {
    const first = await dory.import([{ conversation: 'c1', text: 'The ibex plan is first.' }], '--domain work');
    await dory.import([{ conversation: 'c1', text: 'The ibex plan is second.' }], '--domain work');
    t.equal((await dory.dory('forget --conversation c1')).error.code, 'OPERATION_REFUSED');
    await dory.person(`forget --conversation c1 --source ${first.source_id}`);
    t.same(await dory.recalled('ibex'), ['The ibex plan is second.']);

    await dory.import([{ conversation: 'hidden', text: 'A page.' }], '--contained');
    const preview = async (name) => (await dory.dory(`forget --conversation ${name}`)).error.details.preview;
    t.same(await preview('hidden'), await preview('invented'));
  },
);

t.test('a correction escapes no rule, and outlasts an edit of its file', async (t) => {
  await dory.import([{ speaker: 'Ann', role: 'other', text: 'The lynx budget is 40.' }], '--domain work');
  const { replacement_id } = await dory.person(['correct', await idOf(/lynx/), '--text', 'The lynx budget is 50.']);
  t.equal((await dory.ask(`why ${replacement_id}`)).reason, 'never_say');

  dory.write('wiki/away.md', 'I am away for the procedure on Friday.');
  await dory.idle();
  await dory.person(`correct ${await idOf(/procedure/)} --topics legal`);
  dory.write('wiki/away.md', 'I am away for the procedure on Friday. Done.');
  await dory.idle();
  t.match((await dory.revealed()).at(-1), { text: /Done/, topics: /legal/ });
});

t.test('notes on notes stay with their evidence, even when its file is edited', async (t) => {
  dory.write('wiki/status.md', 'The gecko migration status: step one is done.');
  await dory.idle();
  const caller = { assistant: 'cursor', route: 'mcp', conversation: 'long' };
  for (let step = 0; step < 40; step++) {
    await dory.raw({ verb: 'recall', input: { question: 'gecko migration status', limit: 100 }, caller });
    await dory.raw({ verb: 'note add', input: { text: `The gecko migration status: step ${step} is done.` }, caller });
  }
  const heard = async () => (await dory.ask('brain list --text gecko --limit 100')).atoms.length;
  t.equal(await heard(), 41);
  const id = await idOf(/step one/);
  t.strictSame(await dory.ask(`sever ${id}`), await dory.ask(`sever ${id}`), 'severing twice is severing once');
  t.equal(await heard(), 0);
  dory.write('wiki/status.md', 'Nothing to report.');
  await dory.idle();
  t.equal(await heard(), 0);
});
