import t from 'tap';
import { Hosted, refusal } from '../support/in-process.js';

const dory = await Hosted.onboarded(t);
const cli = dory.as('cli');
const idOf = async (text) => (await dory.revealed()).find((atom) => atom.text === text).atom_id;
const labelsOf = async (id) => {
  const { domain, topics, confidential } = await dory.person(`why ${id} --reveal`);
  return [domain, ...topics, ...(confidential ? ['confidential'] : [])].join();
};
const LINES = [
  'The first valve sticks in frost.',
  'The second pump hums at night.',
  'Every check of the boiler passes now.',
];
await dory.import(
  ['one', 'two'].flatMap((conversation) =>
    [LINES[0], LINES[2]].map((text, at) => ({ conversation, text, role: at ? 'assistant' : 'user' })),
  ),
  '--domain work',
);
await dory.import([LINES[1]], '--domain work');
await dory.idle();

t.test('both need approval, and a wrong id, no label or too many change nothing', async (t) => {
  const ids = [await idOf(LINES[1])];
  for (const [verb, input, code] of [
    ['release', { ids }, 'HUMAN_ACTION_REQUIRED'],
    ['tighten', { ids, as: ['health'] }, 'HUMAN_ACTION_REQUIRED'],
    ['tighten', { ids: [...ids, 'atm_none'], as: ['health'] }, 'NOT_FOUND'],
    ['tighten', { ids, as: [] }, 'CLI_USAGE'],
    ['release', { ids: Array(5001).fill(ids[0]) }, 'CLI_USAGE'],
    ['release', { ids, for: 'stranger' }, 'OPERATION_REFUSED'],
  ])
    t.equal((await refusal(cli.ask(verb, input))).code, code);
  t.equal(await labelsOf(ids[0]), 'work');
  t.notMatch(JSON.stringify(await cli.ask('approve list', {})), 'pump');
});

t.test('a release takes off only what is in the way of that assistant, and can be undone', async (t) => {
  const id = await idOf(LINES[1]);
  await dory.person(`tighten ${id} --as personal,health,confidential`);
  await dory.person(`tighten ${id} --as money`);
  t.equal(await labelsOf(id), 'personal,health,money,confidential');
  await dory.person('permissions set codex --on personal,health');
  await dory.person(`release ${id} --for codex`);
  t.equal(await labelsOf(id), 'personal,health,confidential');
  t.match(await dory.person(`release ${id}`), { changed: 1, withheld: [{ reason: 'confidential', atoms: 1 }] });
  await dory.person(`correct --undo ${id}`);
  t.equal(await labelsOf(id), 'personal,health,confidential');
});

t.test('a release leaves what a rule names, what is contained, and what the assistant hears already', async (t) => {
  const texts = ['The third valve leaks.', 'The fourth valve leaks.', 'The fifth valve leaks.'];
  await dory.import(texts.slice(0, 2), '--domain work');
  await dory.import(texts.slice(2), '--domain personal --contained');
  await dory.idle();
  const [ruled, confided, contained] = [await idOf(texts[0]), await idOf(texts[1]), await idOf(texts[2])];
  await dory.person(`tighten ${ruled} --as beliefs`);
  await dory.person(`tighten ${confided} --as confidential`);
  await dory.ask('rule add --domain beliefs --for zed');
  t.match(await dory.person(`release ${ruled} ${confided} ${contained} --for codex`), { changed: 0, ruled: 1 });
  t.same(
    [await labelsOf(ruled), await labelsOf(confided), await labelsOf(contained)],
    ['work,beliefs', 'work,confidential', 'personal'],
  );

  const { intent } = (await refusal(cli.ask('release', { ids: [confided] }))).details;
  await dory.person(`tighten ${confided} --as identity`);
  await t.rejects(dory.person(`approve ${intent}`), /INTENT_CHANGED/, 'a request that later labels have outdated');
  for (const id of [ruled, confided]) await dory.person(`forget ${id}`);
});

t.test(
  "the person's tightened words are kept back wherever they are read, and an assistant's only there",
  async (t) => {
    const { atoms } = await cli.ask('brain list', { conversation: 'one' });
    t.match(await dory.person(`tighten ${atoms.map(({ atom_id }) => atom_id).join(' ')} --as legal`), {
      changed: 2,
      copies: 1,
    });
    await dory.import([LINES[0]], '--domain work');
    await dory.idle();
    t.same(await dory.listed(), [LINES[2]]);
  },
);

t.test('a caller learns nothing of what is withheld from the filters or the rows', async (t) => {
  t.same((await cli.ask('brain list', { withheld: 'sensitive' })).atoms, []);
  t.equal((await refusal(cli.ask('brain list', { conversation: 'one' }))).code, 'NOT_FOUND');
  const answers = [await cli.ask('brain list', {}), await cli.ask('conversation list', { all: true })];
  t.notMatch(JSON.stringify(answers), 'withheld');
  t.equal((await dory.person('brain list --withheld sensitive --reveal')).atoms.length, 4);
});

t.test("a conversation's atoms come in order, a page at a time", async (t) => {
  const first = await dory.person('brain list --conversation one --limit 1 --reveal');
  const second = await dory.person(`brain list --conversation one --cursor ${first.next_cursor} --reveal`);
  t.same(
    [...first.atoms, ...second.atoms].map(({ text }) => text),
    [LINES[0], LINES[2]],
  );
});

t.test(
  'a search has identifiers in any spelling, stretches of them, and words that the index leaves out',
  async (t) => {
    const texts = [
      'Read user_id from the WHO report.',
      'Set userId, then x => y.',
      'Who is the user with that id?',
      'See a.fooBar.c for it.',
    ];
    await dory.import(texts, '--domain work');
    await dory.idle();
    for (const [text, ...expected] of [
      ['user_id', 0, 1],
      ['WHO', 0],
      ['who', 0, 2],
      ['=>', 1],
      ['fooBar', 3],
      ['the user_id', 0, 1],
      ['WHO user', 0],
      ['((('],
    ])
      t.same(
        (await cli.ask('brain list', { text })).atoms.map((atom) => texts.indexOf(atom.text)).reverse(),
        expected,
        text,
      );
  },
);
