import { mkdirSync } from 'node:fs';
import t from 'tap';
import { capsuleText } from '../../src/contract/capsule-text.ts';
import { COMPATIBLE, LESS_PLAIN, REPLACING } from './changes.js';
import { knowing } from './knowing.js';

const dory = await knowing(t, { model: true });
const byWords = await knowing(t);
const cli = dory.as('cli');
const recall = async (question) =>
  (await cli.ask('recall', { question })).lines.map(({ text, status }) => [text, status]);

/** Adds the messages in this order, and says of each whether another of them supersedes it. */
async function supersededIn(daemon, ...messages) {
  const ids = await daemon.hear(...messages);
  const { atoms, supersession } = daemon.services.memory;
  const reach = new Set(ids.map((id) => atoms.numberOf(id)));
  const found = [...reach].map((n) => supersession.successor(n, reach) !== undefined);
  daemon.erase(ids);
  return found;
}
const superseded = (...messages) => supersededIn(dory, ...messages);
const early = (text, more) => ({ text, at: Date.parse('2026-01-01'), ...more });
const late = (text, more) => ({ text, at: Date.parse('2026-02-01'), ...more });

/** The pairs in which the later statement supersedes the earlier, though it is read first. */
async function replacing(pairs, daemon = dory) {
  const found = [];
  for (const pair of pairs)
    if (`${await supersededIn(daemon, late(pair[1]), early(pair[0]))}` !== 'false,false') found.push(pair);
  return found;
}

t.test('a change supersedes what was said of the same thing, with the model and without', async (t) => {
  for (const daemon of [dory, byWords]) t.same(await replacing(REPLACING, daemon), REPLACING);
  t.ok((await replacing(LESS_PLAIN)).length >= LESS_PLAIN.length / 2);
});

t.test(
  'another thing, a plan, a question, a repetition or another value without a sign supersedes nothing',
  async (t) => {
    for (const daemon of [dory, byWords])
      t.same(await replacing([...COMPATIBLE, ...REPLACING.map(([text]) => [text, text])], daemon), []);
  },
);

t.test('only the same voice supersedes, and the person supersedes an assistant', async (t) => {
  const [once, now] = REPLACING[0];
  const [ana, ben] = ['Ana', 'Ben'].map((speaker) => ({ role: 'other', speaker }));
  for (const [first, second, expected] of [
    [{}, { role: 'assistant' }, false],
    [{}, ben, false],
    [{ speaker: 'Ana' }, { speaker: 'Ben' }, false],
    [ana, ben, false],
    [ben, ben, true],
    [{ role: 'assistant' }, {}, true],
  ])
    t.same(await superseded(early(once, first), late(now, second)), [expected, false]);
});

t.test("a project's matters stay in it, and the person's own go everywhere", async (t) => {
  const [shop, blog] = ['shop', 'blog'].map((name) => dory.path(name));
  for (const folder of [shop, blog]) mkdirSync(`${folder}/.git`, { recursive: true });
  const replaced = async ([once, now], first, second) =>
    (await superseded(early(once, { place: first }), late(now, { place: second })))[0];
  t.ok(await replaced(REPLACING[0], shop, shop));
  t.notOk(await replaced(REPLACING[0], shop, blog));
  t.ok(await replaced(REPLACING[0], shop, null));
  t.ok(await replaced(['I live in Boston.', 'I just moved to Denver.'], shop, blog));
});

t.test('undated statements go by their order, and replace no dated one', async (t) => {
  const [once, now] = REPLACING[0].map((text) => ({ text, at: null }));
  t.same(await superseded(once, now), [true, false]);
  t.same(await superseded(now, once), [false, false]);
  t.same(await superseded(early(once.text), now), [false, false]);
});

t.test('after a migration, the question about the stack gets the current answer first', async (t) => {
  const others = await dory.hear(
    'Write commit messages in the imperative.',
    'The project board is reviewed every Monday.',
  );
  for (const [once, now] of REPLACING.slice(0, 4)) {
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
  const lines = (await recall('where is the kiosk hosted?')).filter(([text]) => text.includes('kiosk'));
  t.same(lines, [['The kiosk is hosted on Heroku.', 'current']]);
  t.hasStrict(await cli.ask('why', { atomId: id }), { superseded_by: null });
  t.equal((await dory.person(`why ${id} --reveal`)).status, 'superseded');
});

t.test('a passage has the kind of its most telling clause, in any language', async (t) => {
  const examples = {
    fact: ['The queue holds 500 jobs.', 'Wir wohnen seit Mai in Graz.', 'My name is Ana and I am a backend engineer.'],
    preference: [
      'I prefer short answers.',
      'Never push to the release branch.',
      '以后提交信息一律用英文写',
      'the export looks right. and from now on squash before you merge. whats next',
    ],
    decision: ['We chose pnpm because installs were slow.', 'We moved the API to Fastify.'],
    lesson: ['Turns out the sandbox rejects amounts under 50 cents, so test with a dollar.'],
    task: ['I need to renew the domain by Friday.', 'Add retries to the upload client.'],
    remark: [
      'Thanks, that helps!',
      'How does a tokamak work?',
      "ok, let's move on",
      'it never finishes on my machine',
      '```\nconst a = 1;\n```',
    ],
  };
  await dory.import(Object.values(examples).flat(), '--domain work');
  await dory.import([{ role: 'assistant', text: 'We decided to rewrite it all in Haskell.' }], '--domain work');
  const kinds = new Map((await dory.revealed()).map(({ text, kind }) => [text, kind]));
  for (const [kind, texts] of Object.entries(examples))
    t.same(
      texts.filter((text) => kinds.get(text) !== kind),
      [],
      kind,
    );
  t.equal(kinds.get('We decided to rewrite it all in Haskell.'), 'remark', "an assistant's reply is nobody's decision");
});

t.test('why shows four scores, which only atoms in reach can move', async (t) => {
  const scores = async (atomId) => (await cli.ask('why', { atomId })).scores;
  const rule = 'Never deploy to production without the Grafana check.';
  const [lasting] = await dory.hear(rule);
  t.same(await scores(lasting), { longevity: 3, reuse: 3, impact: 3, uniqueness: 3 });
  await dory.hear({ text: rule, hidden: true });
  t.equal((await scores(lasting)).uniqueness, 3);
  await dory.hear(rule);
  t.match((await dory.dory(`why ${lasting} --human`)).stdout, /Scores +longevity 3, reuse 3, impact 3, uniqueness 2/);
});

t.test('a kind that the teller gives is kept', async (t) => {
  await cli.ask('note add', { text: 'The quokka importer holds 500 rows.', kind: 'lesson' });
  await dory.restart();
  t.match((await cli.ask('brain list', { text: 'quokka', kind: 'lesson' })).atoms, { length: 1 });
  t.same((await cli.ask('brain list', { text: 'quokka', kind: 'fact' })).atoms, []);
});
