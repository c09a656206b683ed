import { mkdtempSync, rmSync } from 'node:fs';
import t from 'tap';
import { capsuleText } from '../../src/contract/capsule-text.ts';
import { kindOf } from '../../src/text/kinds.ts';
import { Memory } from '../recall/memory.js';
import { COMPATIBLE, REPLACING } from './changes.js';
import { knowing } from './knowing.js';

const folder = mkdtempSync('/tmp/dory-');
const memory = new Memory(folder);
t.teardown(() => {
  memory.store.close();
  rmSync(folder, { recursive: true });
});
const dory = await knowing(t);
const cli = dory.as('cli');
const recall = async (question) =>
  (await cli.ask('recall', { question })).lines.map(({ text, status }) => [text, status]);

/** Adds the messages in this order, and says of each whether another of them supersedes it. */
function superseded(...messages) {
  const atoms = messages.map((message) => memory.add(message));
  return atoms.map((n) => memory.supersession.successor(n, new Set(atoms)) !== undefined);
}
const early = (text, more) => ({ text, at: '2026-01-01', ...more });
const late = (text, more) => ({ text, at: '2026-02-01', ...more });

t.test('a later statement on the same matter supersedes the earlier, whichever is read first', async (t) => {
  const missed = REPLACING.filter(
    ([once, now]) =>
      `${superseded(early(once), late(now))} ${superseded(late(now), early(once))}` !== 'true,false false,true',
  );
  t.same(missed, []);
});

t.test('another fact, a plan, a question or a repetition supersedes nothing', async (t) => {
  const pairs = [...COMPATIBLE, ...REPLACING.flat().map((text) => [text, text])];
  t.same(
    pairs.filter(([once, then]) => superseded(early(once), late(then)).includes(true)),
    [],
  );
});

t.test('only the same voice supersedes, and the person supersedes an assistant', async (t) => {
  const [once, now] = REPLACING[0];
  const replaced = (first, second) => superseded(early(once, first), late(now, second))[0];
  t.notOk(replaced({}, { role: 'assistant' }));
  t.notOk(replaced({}, { role: 'other', speaker: 'Ben' }));
  t.notOk(replaced({ speaker: 'Ana' }, { speaker: 'Ben' }));
  t.notOk(replaced({ role: 'other', speaker: 'Ana' }, { role: 'other', speaker: 'Ben' }));
  t.ok(replaced({ role: 'other', speaker: 'Ben' }, { role: 'other', speaker: 'Ben' }));
  t.ok(replaced({ role: 'assistant' }, {}));
  t.same(superseded(early('The user lives in Boston.', { role: 'assistant' }), late('I moved to Denver.')), [
    true,
    false,
  ]);
});

t.test("a project's matters stay in it, and the person's own go everywhere", async (t) => {
  const replaced = ([once, now], first, second) =>
    superseded(early(once, { project: first }), late(now, { project: second }))[0];
  t.ok(replaced(REPLACING[0], '/shop', '/shop'));
  t.notOk(replaced(REPLACING[0], '/shop', '/blog'));
  t.ok(replaced(REPLACING[0], '/shop', null));
  t.notOk(replaced(['The API uses Express.', 'The API uses Koa.'], '/shop', null));
  t.ok(replaced(['I live in Boston.', 'I live in Denver.'], '/shop', '/blog'));
});

t.test('without dates, only a statement that tells of a change supersedes', async (t) => {
  t.same(superseded({ text: 'The API uses Express.' }, { text: 'We moved the API to Fastify.' }), [true, false]);
  t.same(superseded({ text: 'The API uses Express.' }, { text: 'The API uses Koa.' }), [false, false]);
  t.same(superseded(early('The API uses Express.'), { text: 'We moved the API to Fastify.' }), [false, false]);
});

t.test('after a migration, the question about the stack gets the current answer first', async (t) => {
  const others = await dory.hear(
    'Write commit messages in the imperative.',
    'The project board is reviewed every Monday.',
  );
  for (const [once, now] of REPLACING.slice(0, 9)) {
    const ids = await dory.hear(once, now);
    for (const question of ["what stack does the user's current project use?", 'which framework are we on?']) {
      const lines = await recall(question);
      t.same(lines[0], [now, 'current'], `${question} after: ${now}`);
      t.same(
        lines.find(([text]) => text === once),
        [once, 'superseded'],
      );
    }
    dory.erase(ids);
  }
  dory.erase(others);
});

t.test('what was superseded is marked, explained, and found by a question about the past', async (t) => {
  const [once, now] = ['The storefront uses Angular for every page.', 'We switched the storefront to Svelte.'];
  const [onceId, nowId] = await dory.hear(once, now);
  t.same((await recall('what did the storefront use for every page before?'))[0], [once, 'superseded']);
  const text = capsuleText(await cli.ask('recall', { question: 'storefront' }));
  t.match(text, /the person: "We switched[^\n]+\n[^\n]+superseded[^\n]+: "The storefront uses/);
  t.hasStrict(await cli.ask('why', { atomId: onceId }), { status: 'superseded', superseded_by: nowId });
  t.hasStrict(await cli.ask('why', { atomId: nowId }), { superseded_by: null, supersedes: [onceId] });
  t.match((await dory.dory('recall storefront --human')).stdout, /\(superseded\) The storefront uses/);

  await cli.ask('note add', { text: 'We switched the storefront to Vue.' });
  t.equal((await cli.ask('why', { atomId: nowId })).status, 'current', "an assistant's note replaces nothing");
  await cli.ask('sever', { atomId: nowId });
  t.equal((await cli.ask('why', { atomId: onceId })).status, 'current', 'nor does a severed statement');
});

t.test('a change that is withheld leaves the earlier statement current', async (t) => {
  const [id] = await dory.hear('The kiosk is hosted on Heroku.', {
    text: 'We moved the kiosk to Hetzner.',
    hidden: true,
  });
  t.same(await recall('where is the kiosk hosted?'), [['The kiosk is hosted on Heroku.', 'current']]);
  t.hasStrict(await cli.ask('why', { atomId: id }), { superseded_by: null });
  t.equal((await dory.person(`why ${id} --reveal`)).status, 'superseded');
});

t.test('a passage has the kind of its most telling sentence', async (t) => {
  const examples = {
    fact: [
      'The queue holds 500 jobs.',
      'Hi! My sister lives in Porto. What should I bring?',
      'Since I am vegan, what can I cook?',
      'Wir wohnen seit Mai in Graz.',
    ],
    preference: ['I prefer short answers.', "I really can't stand Comic Sans.", 'Never push to the release branch.'],
    decision: ['We chose pnpm because installs were slow.', "OK, let's go with SQLite."],
    lesson: ['Turns out the flaky test was a race.', 'The build failed because the cache was stale.'],
    task: ['I need to renew the domain by Friday.', 'Add retries to the upload client.'],
    remark: [
      'Thanks, that helps!',
      'How does a tokamak work?',
      "That's a good point. I wonder why.",
      'ok',
      'how do i undo a commit',
      '```\nconst a = 1;\n```',
    ],
  };
  for (const [kind, texts] of Object.entries(examples))
    t.same(
      texts.filter((text) => kindOf(text) !== kind),
      [],
      kind,
    );
});

t.test('why shows four scores, which only atoms in reach can move', async (t) => {
  const scores = async (atomId) => (await cli.ask('why', { atomId })).scores;
  const rule = 'Never deploy to production without the Grafana check.';
  const [lasting, passing, chat] = await dory.hear(rule, 'I am reviewing slides this morning.', 'Thanks, that helps!');
  t.same(await scores(lasting), { longevity: 3, reuse: 3, impact: 2, uniqueness: 2 });
  t.same(await scores(passing), { longevity: 0, reuse: 0, impact: 1, uniqueness: 1 });
  t.same(await scores(chat), { longevity: 0, reuse: 0, impact: 0, uniqueness: 0 });
  await dory.hear({ text: rule, hidden: true });
  t.equal((await scores(lasting)).uniqueness, 2);
  await dory.hear(rule);
  t.equal((await scores(lasting)).uniqueness, 1);
  t.match((await dory.dory(`why ${lasting} --human`)).stdout, /Scores +longevity 3, reuse 3, impact 2, uniqueness 1/);
});

t.test('a kind that the teller gives is kept', async (t) => {
  await cli.ask('note add', { text: 'The quokka importer holds 500 rows.', kind: 'lesson' });
  await dory.restart();
  t.match((await cli.ask('brain list', { text: 'quokka', kind: 'lesson' })).atoms, { length: 1 });
  t.same((await cli.ask('brain list', { text: 'quokka', kind: 'fact' })).atoms, []);
});
