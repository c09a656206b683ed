import { appendFileSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import t from 'tap';
import { capsuleText } from '../../src/contract/capsule-text.ts';
import { draftOf } from '../../src/ingest/drafts.ts';
import { promptMoves } from '../../src/text/task-wording.ts';
import { Hosted, refusal } from '../support/in-process.js';
import { eventually, PASSPHRASE, ROOT } from '../support/scratch.js';

const CHECKOUT = 'Move the checkout to the new payments API, and keep the old one behind a flag.';
const SEARCH = 'Add fuzzy matching to the product search box.';
const WAIT = 'Put that on hold until Dana sends the sandbox keys.';

const s = await Hosted.onboarded(t);
mkdirSync(s.path('.claude/projects/shop'), { recursive: true });
await s.person('source connect --kind claude-code --domain work');

let made = 0;

/** A repository of its own, with the ways to speak in it and to look at it. */
function project() {
  const folder = s.path(`project${++made}`);
  mkdirSync(join(folder, '.git'), { recursive: true });
  const as = (assistant, caller) => s.as(assistant, { folder, ...caller });
  return {
    folder,
    as,
    /** Prompts of the person's, as the reader would hand them on. Gives their atoms' ids. */
    async say(texts, { conversation = 'one', role = 'person', domain } = {}) {
      const { store, intake, memory, labelling } = s.services;
      const source = memory.sources.all().find(({ kind }) => kind === 'claude-code');
      const drafts = [texts].flat().map((text) => {
        const at = ++s.now;
        return draftOf({
          text,
          role,
          speaker: null,
          at,
          conversation: folder + conversation,
          ref: `${at}`,
          title: null,
          place: folder,
        });
      });
      const { added } = store.write((tx) => intake.keep(tx, drafts, { source, domain }));
      await labelling.labelNow(added);
      return added.map((n) => memory.atoms.read(n).id);
    },
    /** A verb as the caller's own act, or with `mine` as the person's, once they have approved it. */
    async run(verb, input = {}, assistant = 'codex') {
      s.now++;
      if (!input.mine) return as(assistant).ask(verb, input);
      const { details } = await refusal(as('cli', { route: 'cli' }).ask(verb, input));
      return (await as('cli').ask('approver sign', { intents: [details.intent], passphrase: PASSPHRASE })).approved[0]
        .answer;
    },
    async state(assistant = 'codex') {
      const { holds, active, archive } = await as(assistant).ask('task show', {});
      return {
        holds: holds.map(({ text, reason }) => [text, reason?.text].filter(Boolean)),
        active: active?.text ?? null,
        archive: archive.map(({ outcome, text }) => `${outcome}: ${text}`),
      };
    },
    capsule: async (assistant = 'codex') => capsuleText(await as(assistant).ask('capsule standing', {})),
  };
}

const NOTHING = { holds: [], active: null, archive: [] };

t.test("a task is followed through the person's own prompts, from its start to the archive", async (t) => {
  const { say, state, as } = project();
  await say(['Good morning!', 'What does this module do?', 'yes, go on']);
  await say('Let me add fuzzy matching to the product search box.', { role: 'assistant' });
  t.same(await state(), NOTHING);

  await say([CHECKOUT, 'yes, go on', 'Add a test for declined payments in the sandbox.', 'fix it']);
  t.match((await as('codex').ask('task show', {})).active, {
    text: CHECKOUT,
    role: 'person',
    latest_request: { text: /declined/ },
  });

  await say([WAIT, 'continue', 'go ahead with it', SEARCH]);
  t.same(await state(), { holds: [[CHECKOUT, WAIT]], active: SEARCH, archive: [] });

  await say("That's done.", { conversation: 'unrelated' });
  t.equal((await state()).active, SEARCH, '"that" means nothing in another conversation');
  await say(['Continue where we left off.', "Great, that's done."], { conversation: 'two' });
  t.same(await state(), { holds: [[CHECKOUT, WAIT]], active: null, archive: [`done: ${SEARCH}`] });

  await say('Write release notes about the checkout and its payments API.', { conversation: 'three' });
  t.equal((await state()).holds.length, 1, 'other work on the same thing lifts no hold');
  await say("The keys are here, so let's get back to the checkout move.", { conversation: 'three' });
  t.match(await state(), { holds: { length: 0 }, active: CHECKOUT, archive: [/^set_aside: Write release/, /^done/] });
  await say('Never mind the checkout.', { conversation: 'four' });
  t.match(await state(), { active: null, archive: [`dropped: ${CHECKOUT}`] });
  t.same(await project().state(), NOTHING, 'another project has none of it');
});

t.test('one prompt can hold a task and start the next, and a forbidden act is a hold of its own', async (t) => {
  const { say, state, capsule } = project();
  const both = `Park the checkout for now. ${SEARCH}`;
  const bar = "Don't deploy the billing service until the freeze ends.";
  await say([CHECKOUT, both, bar]);
  t.same(await state(), { holds: [[bar], [CHECKOUT, both]], active: both, archive: [] });
  t.match(await capsule(), /Why:\n(#\w{6}) .*\nActive task:\nSee \1 above\./);
  await say('Go ahead and deploy the billing service.');
  t.same((await state()).holds, [[CHECKOUT, both]]);
});

t.test('a long request is kept in its passages, and what is pasted into it moves nothing', async (t) => {
  const { say, as } = project();
  const pasted = `${'The provider documents this at length. '.repeat(18)}\n\nThe checkout is on hold.`;
  await say(`${CHECKOUT}\n\n${pasted}\n\`\`\`\nput the checkout on hold\n\`\`\``);
  t.match(await as('codex').ask('task show', {}), {
    holds: { length: 0 },
    active: { text: CHECKOUT, more: { length: 1 } },
  });
});

t.test('on prompts that the patterns were not fitted to, most moves are found and few tasks invented', async (t) => {
  const AS = { start: 'task', request: 'task', pause: 'hold', bar: 'hold', drop: 'done' };
  const rows = [
    ...readFileSync(join(import.meta.dirname, 'held-out-prompts.txt'), 'utf8').matchAll(/^(\w+): (.*)/gm),
  ].map(([, label, text]) => ({ label, found: promptMoves(text).map(({ move }) => AS[move] ?? move)[0] ?? 'none' }));
  const moves = rows.filter(({ label }) => label !== 'none');
  t.ok(moves.filter(({ label, found }) => label === found).length >= 0.7 * moves.length);
  t.same(
    moves.filter(({ label, found }) => found !== label && found !== 'none'),
    [],
  );
  t.ok(rows.filter(({ label, found }) => label === 'none' && found === 'task').length <= 1);
});

t.test(
  'the capsule has a status line, then holds, the active task and decisions, and is the same each time',
  async (t) => {
    const { say, run, capsule } = project();
    await say('We decided to keep refunds on the old gateway.');
    await say('We decided to rewrite it all in Haskell.', { role: 'assistant' });
    await say([CHECKOUT, WAIT, SEARCH]);
    await run('note add', { text: 'The sandbox rejects amounts under fifty cents.', kind: 'lesson' }, 'claude-code');
    const unframed = async () => (await capsule()).split('\n').slice(1).join('\n');
    const text = await unframed();
    t.match(
      text,
      /^Status: 1 on hold, 1 active task, 1 recent decision\. .*\n.*\nOn hold \(held by the person on .*\n.*checkout.*\nWhy:\n.*Dana.*\nActive task:\n.*fuzzy.*\nWhere an earlier conversation stopped:\n(?:.*\n){1,4}Recent decisions:\n.*refunds.*\nLessons:\n.*claude-code \(an assistant\).*fifty/,
    );
    t.notMatch(text, /Recent decisions.*Haskell/s, "an assistant's passing words are no decision");
    s.now += 86_400_000;
    t.equal(await unframed(), text);
  },
);

t.test("an assistant's moves stand under its name, and do not displace the person's words", async (t) => {
  const { say, run, state, capsule } = project();
  await say(CHECKOUT);
  await run('note add', { text: 'Move checkout to the new payments API.', kind: 'task' });
  t.equal((await state()).active, CHECKOUT, 'a paraphrase');

  const started = await run('task start', { text: 'Upgrade the test runner first.' });
  t.match(started, {
    recorded_as: 'codex',
    active: { role: 'assistant', speaker: 'codex' },
    interrupted: { text: CHECKOUT },
  });
  t.match(await capsule('claude-code'), /Active task:\n#\w{6} \S+ codex \(an assistant\).*\nThe person's task before/);
  await run('note add', { text: 'It needs a newer Node.', kind: 'hold' });
  t.match(await state(), { holds: [['Upgrade the test runner first.', 'It needs a newer Node.']], active: CHECKOUT });
  await run('task resume', {}, 'claude-code');
  await run('note add', { text: 'Upgraded the test runner.', kind: 'done' });
  t.match(await run('task done'), {
    active: null,
    archive: [{ text: CHECKOUT, by: 'codex', outcome: 'done' }, { text: /runner/ }],
  });
  for (const [verb, input] of [['task done'], ['task resume'], ['task hold'], ['task done', { task: 'no such work' }]])
    t.equal((await refusal(run(verb, input))).code, 'NOT_FOUND', verb);
  t.equal((await refusal(run('task start', { text: await capsule() }))).code, 'CLI_USAGE');
});

t.test("no assistant lifts the person's hold, or crowds it out", async (t) => {
  const { say, run, state, capsule, as } = project();
  const [id] = await say([CHECKOUT, WAIT]);
  for (const [verb, input] of [
    ['task resume', {}],
    ['task done', { task: id }],
    ['task start', { text: 'Move the checkout to the payments API.' }],
    ['task hold', { text: id, reason: 'mine now' }],
    ['note add', { text: 'Moved the checkout to the new payments API.', kind: 'done' }],
    ['note add', { text: CHECKOUT, kind: 'task' }],
  ])
    t.match(
      await refusal(run(verb, input)),
      { code: 'OPERATION_REFUSED', remediation: [{ requires_human: true }] },
      verb,
    );
  await say('Resume the checkout.', { role: 'assistant' });
  t.same(await state(), { ...NOTHING, holds: [[CHECKOUT, WAIT]] });

  for (let at = 0; at < 9; at++)
    await run('task hold', { text: `gadget${at}`, reason: `${at} ${'\u0001'.repeat(250)}.` });
  await say(SEARCH);
  t.match(
    await capsule(),
    /Status: 10 on hold \(\d listed.*\n.*\nOn hold \(held by the person.*\n.*checkout[\s\S]*fuzzy/,
  );
  const hooked = await as('codex', { route: 'hook', conversation: 'c' }).ask('hook context', { moment: 'start' });
  t.ok(Buffer.byteLength(JSON.stringify(capsuleText(hooked))) < 8900);
  t.match(await run('task resume', { task: id, mine: true }), { recorded_as: 'person', active: { text: CHECKOUT } });
});

t.test('what is withheld, severed, forgotten or reverted leaves nothing of itself in the state', async (t) => {
  const { say, run, state, capsule, as, folder } = project();
  await say(CHECKOUT);
  const before = (await capsule()).replace(/dis_\w+/, '');
  await say([WAIT, SEARCH, 'We decided to move to Lisbon.'], { domain: 'personal' });
  t.equal((await capsule()).replace(/dis_\w+/, ''), before);

  const { holds } = await run('task hold', { text: 'Waiting for the zebra licence.', mine: true });
  await as('cli').ask('sever', { atomId: holds[0].reason.atom_id });
  t.same(await state(), { ...NOTHING, active: CHECKOUT });

  const { active } = await run('task start', { text: 'Repaint the quokka dashboard.', mine: true });
  await run('task hold', { text: 'The ocelot palette is late.' });
  await s.person(`forget ${active.atom_id}`);
  t.same(await state(), { ...NOTHING, active: CHECKOUT });
  t.notMatch(JSON.stringify(s.services.store.sql('SELECT * FROM task_moves').all()), /quokka|ocelot/);
  t.same((await as('cli').ask('brain list', { text: 'ocelot' })).atoms, [], 'its reason went with it');

  // Conversations share a run for an hour.
  s.now += 2 * 3_600_000;
  const record = { type: 'user', sessionId: 'filed', cwd: folder, timestamp: new Date(++s.now).toISOString() };
  s.write(
    '.claude/projects/shop/filed.jsonl',
    `${JSON.stringify({ ...record, message: { content: 'Shelve the checkout.' } })}\n`,
  );
  await eventually(async () => (await state()).holds.length === 1);
  await s.idle();
  await s.person(`revert ${(await s.ask('log --limit 1')).runs[0].run_id} --lift-holds`);
  await s.restart();
  t.same(await state(), { ...NOTHING, active: CHECKOUT });
});

t.test(
  'a corrected task keeps its place: an old one does not come back, and the active one has the new words',
  async (t) => {
    const { say, run, state } = project();
    const [old] = await say('Move the trolley to the new stock API.');
    const { active } = await run('task start', { text: 'Repaint the walrus dashboard.', mine: true });
    s.now++;
    await s.person(['correct', active.atom_id, '--text', 'Repaint the narwhal dashboard.']);
    s.now++;
    await s.person(['correct', old, '--text', 'Move the basket to the new orders API.']);
    t.match(await state(), { active: 'narwhal', archive: ['set_aside: Move the basket'] });
  },
);

t.test('a hold, its reason and an ending follow a correction and its undoing', async (t) => {
  const { run, state, folder } = project();
  const shown = () => run('task show');
  const { active } = await run('task start', { text: 'Drop the legacy ordrs table.', mine: true });
  await run('task hold', { text: 'waiting for the backup', mine: true });
  const held = (text) => ({ active: null, holds: [{ text, reason: { text: 'waiting for the backup' } }] });
  await s.person(['correct', active.atom_id, '--text', 'Drop the legacy orders table.']);
  t.match(await shown(), held('legacy orders'));
  const copy = await Hosted.onboarded(t);
  await s.person(`export ${s.path('corrected.jsonl')}`);
  await copy.person(`import ${s.path('corrected.jsonl')}`);
  await copy.idle();
  t.match(await copy.as('codex', { folder }).ask('task show', {}), held('legacy orders'), 'also through an export');
  await s.person(['correct', active.atom_id, '--undo']);
  t.match(await shown(), held('legacy ordrs'));

  await run('task done', { task: active.atom_id, mine: true });
  await s.person(['correct', active.atom_id, '--text', 'Drop the old invoices table.']);
  t.match(await state(), { holds: { length: 0 }, archive: ['done: Drop the old invoices'] });
  t.equal((await shown()).active, null);
});

t.test('only the person can revert a run on which their hold rests', async (t) => {
  const { run } = project();
  const latest = async () => (await run('log')).runs[0].run_id;
  await run('task start', { text: 'Retire the pelican queue.', mine: true });
  const started = await latest();
  await run('task hold', { text: 'the pelican consumers still read it', mine: true });
  const held = await latest();
  for (const runId of [started, held])
    t.match(await refusal(project().run('revert', { runId })), { code: 'OPERATION_REFUSED' });
  t.ok((await refusal(s.as('cli', { route: 'cli' }).ask('revert', { runId: held, liftHolds: true }))).details.intent);
  t.equal((await run('task show')).holds.length, 1);

  await s.person(['revert', held, '--lift-holds']);
  t.match(await run('task show'), { holds: { length: 0 }, active: { text: 'pelican queue' } });
  await run('task hold', { text: 'an assistant has doubts about pelicans' });
  t.match(await run('revert', { runId: await latest() }), { reverted: true });
});

t.test('whatever the prompts, the state is that of the ones in reach alone', async (t) => {
  const words = fc.constantFrom(
    CHECKOUT,
    SEARCH,
    WAIT,
    "That's done.",
    'Resume the checkout.',
    'Park the search box.',
    'Resume it.',
  );
  const prompts = fc.array(fc.tuple(words, fc.constantFrom('a', 'b'), fc.boolean()), { minLength: 6, maxLength: 12 });
  const seen = new Set();
  const property = fc.asyncProperty(prompts, async (all) => {
    const [whole, part] = [project(), project()];
    for (const [text, conversation, withheld] of all) {
      await whole.say(text, { conversation, domain: withheld ? 'personal' : 'work' });
      if (!withheld) await part.say(text, { conversation, domain: 'work' });
    }
    const [first, second] = [JSON.stringify(await whole.state()), JSON.stringify(await part.state())];
    seen.add(first);
    return first === second;
  });
  await t.resolves(fc.assert(property, { seed: 1, numRuns: 15 }));
  t.ok(seen.size > 5);
});

t.test('work begun in Claude Code carries on in Codex, after a compaction too, and comes back', async (t) => {
  const { folder: cwd } = project();
  const env = { NODE_OPTIONS: `--require ${JSON.stringify(join(ROOT, 'test/support/unhurried.cjs'))}` };
  const start = async (assistant, session_id, source) => {
    const input = JSON.stringify({ hook_event_name: 'SessionStart', session_id, source, cwd });
    return (await s.dory(`hook --assistant ${assistant}`, { input, env })).json?.hookSpecificOutput.additionalContext;
  };
  const stamp = () => new Date(++s.now).toISOString();
  for (const content of [CHECKOUT, 'yes, go on']) {
    const record = { type: 'user', sessionId: 'begun', cwd, timestamp: stamp(), message: { content } };
    appendFileSync(s.path('.claude/projects/shop/begun.jsonl'), `${JSON.stringify(record)}\n`);
  }
  await eventually(async () => (await s.as('cli', { folder: cwd }).ask('task show', {})).active);
  t.match(
    await start('codex', 'thread', 'startup'),
    /Active task:\n#\w{6} \S+ the person in "\w+": "Move the checkout/,
  );
  t.equal(await start('codex', 'thread', 'resume'), undefined);
  t.match(await start('codex', 'thread', 'compact'), CHECKOUT);

  const typed = (text) => ({
    type: 'item_completed',
    item: { type: 'UserMessage', content: [{ type: 'text', text }] },
  });
  const rollout = [
    { type: 'session_meta', payload: { id: 'thread', cwd, source: 'cli' } },
    ...['Carry on with the checkout.', WAIT].map((text) => ({ type: 'event_msg', payload: typed(text) })),
  ];
  s.write(
    '.codex/sessions/2026/06/01/rollout-2026-06-01T12-00-00-thread.jsonl',
    rollout.map((line) => `${JSON.stringify({ timestamp: stamp(), ...line })}\n`).join(''),
  );
  await s.person('source connect --kind codex --domain work');
  await s.idle();
  t.match(await start('claude-code', 'begun', 'resume'), /Status: 1 on hold, no active task.*checkout.*Why:.*Dana/s);
  t.match((await s.dory('slash task --assistant gemini-cli', { cwd })).stdout, /On hold.*Dana/s);
});

t.test("from a pipe the command line keeps a task under its own name, and with approval as the person's", async (t) => {
  const { folder: cwd, as } = project();
  t.match(await s.ask(['task', 'start', SEARCH], { cwd }), { recorded_as: 'cli', active: { role: 'assistant' } });
  t.equal((await s.dory('task decide "Typos cost one edit." --mine', { cwd })).code, 4);
  t.match(await s.person('task decide "Typos cost one edit."', { cwd }), { decisions: [{ role: 'person' }] });
  const { stdout } = await s.dory('task hold "the index is rebuilding" --assistant codex --human', { cwd });
  t.match(stdout, /^Kept in the name of codex.*On hold.*fuzzy.*codex \(AI\) +"the index is rebuilding".*Decisions/s);
  t.equal((await refusal(as('cli').ask('task done', { mine: true, assistant: 'codex' }))).code, 'CLI_USAGE');
  t.equal(
    (await refusal(as('cli').ask('task start', { text: 'Paint.', domain: 'work' }))).code,
    'HUMAN_ACTION_REQUIRED',
  );
});

t.test('the capsule says who the person is and how they work, without what is superseded or elsewhere', async (t) => {
  const [here, there] = [project(), project()];
  await there.say(['Always sign the release tags.', 'We decided to shard the ledger by region.']);
  await here.say(['My name is Ines Barros.', 'I prefer tabs for indentation.', 'Our API runs on Express.']);
  await here.say(['From now on use spaces for indentation instead of tabs.', 'What does the billing module do?']);
  await here.run('note add', { text: 'The exporter needs a bucket in Frankfurt.' });
  const text = await here.capsule();
  t.match(
    text,
    /Who the person is:\n.*Ines.*\nHow they like to work:\n.*spaces.*\nAssistants' notes:\n.*codex.*bucket/,
  );
  t.notMatch(text, /prefer tabs|shard|release tags|Express/);
});

t.test("a pin feeds its caller's capsule with the current answer, and its words are the caller's alone", async (t) => {
  const { as, capsule } = project();
  const elsewhere = project();
  const question = 'which port does the pelican service use?';
  await elsewhere.say('The pelican service uses port 6543.');
  const { question_id } = await as('codex').ask('question pin', { question });
  t.equal((await as('codex').ask('question pin', { question })).question_id, question_id);
  t.match(await capsule(), /Answers to pinned questions:\n.*6543/);
  t.notMatch(await capsule('cursor'), '6543');
  t.match((await as('codex').ask('question list', {})).questions, [{ for: 'codex', question }]);
  t.match((await as('cursor').ask('question list', {})).questions, [{ question_id, question: null }]);

  t.equal((await refusal(as('codex').ask('question pin', { question, for: 'all' }))).code, 'HUMAN_ACTION_REQUIRED');
  const forAll = await s.person(['question', 'pin', question, '--for', 'all']);
  t.match(await capsule('cursor'), '6543');
  await as('cli').ask('rule add', { name: 'pelican', for: 'cursor' });
  t.notMatch(await capsule('cursor'), /6543|pinned/);
  for (const questionId of [question_id, forAll.question_id]) await as('cursor').ask('question unpin', { questionId });
  t.notMatch(await capsule(), '6543');
  t.equal((await refusal(as('codex').ask('question unpin', { questionId: question_id }))).code, 'NOT_FOUND');

  for (let at = 0; at < 5; at++) await as('zed').ask('question pin', { question: `question ${at}` });
  t.equal((await refusal(as('zed').ask('question pin', { question }))).code, 'OPERATION_REFUSED');
});

t.test('a hook whose model does not answer in time goes by keywords', async (t) => {
  const { say, as } = project();
  await say('The staging cluster runs in Frankfurt on four nodes.');
  const { models } = s.services;
  let asked = 0;
  t.capture(models, 'embedQuestion', () => new Promise(() => asked++));
  // The wait ends when little time is left, and the handler must then still be in time: so its clock stands still.
  const now = Date.now();
  t.capture(Date, 'now', () => now);
  const input = { moment: 'prompt', prompt: 'where does the staging cluster run?', until: now + 60 };
  t.match(await as('codex', { route: 'hook', conversation: 'late' }).ask('hook context', input), {
    lines: [{ text: /Frankfurt/ }],
  });
  t.equal(asked, 1);
});
