import { readFileSync, renameSync } from 'node:fs';
import t from 'tap';
import { forgetSource } from '../../src/ingest/forgetting.ts';
import { refusal } from '../support/in-process.js';
import { Desk } from './desk.js';

const SECRET = 'The Heron contract moves to the Lisbon office in spring.';
const OTHER = 'The cart service keeps its own queue.';

async function withShop(t) {
  const desk = await Desk.opened(t);
  await desk.connect();
  await desk.addRoot('shop');
  return desk;
}
const texts = async (desk) => (await desk.all()).map(({ text }) => text);
const forget = async (desk, words) => desk.approve('forget', { atomId: (await desk.atom(words)).atom_id });
const mentions = (answer) => /Lisbon/i.test(JSON.stringify(answer));

for (const verb of ['forget', 'sever']) {
  t.test(`${verb} reaches the same words however they are written`, async (t) => {
    const desk = await withShop(t);
    desk.talk('shop', [SECRET]);
    const { atom_id: atomId } = await desk.atom(SECRET);
    const copies = (name) => {
      desk.talk('shop', [
        `Decision: ${SECRET}`,
        { reply: `You said: "${SECRET.toLowerCase()}" I have noted that down.` },
      ]);
      desk.write(`shop/${name}-wrapped.md`, SECRET.replace(' the Lisbon', '\r\nthe Lisbon'));
      desk.write(`shop/${name}-titled.md`, `# ${SECRET}\n\n${OTHER}`);
    };
    copies('before');
    await desk.settle();
    await (verb === 'forget' ? desk.approve(verb, { atomId }) : desk.run(verb, { atomId }));
    copies('after');
    await desk.settle();
    t.notOk(mentions(await desk.run('brain list', { limit: 100 })));
    t.equal(mentions(await desk.all()), verb === 'sever');
    t.equal((await texts(desk)).filter((text) => text === OTHER).length, 2);
  });
}

t.test('a short sentence stays out when its paragraph is edited, and a question that quotes it goes', async (t) => {
  const desk = await withShop(t);
  desk.talk('shop', ['We fire Bob.']);
  desk.write('shop/plan.md', `We fire Bob. ${OTHER}`);
  await desk.settle();
  await desk.run('recall', { question: 'Did I really say "we fire Bob"?' });
  await desk.approve('forget', { atomId: (await desk.all()).find(({ text }) => text === 'We fire Bob.').atom_id });
  desk.write('shop/plan.md', `${OTHER} We fire Bob. The index is rebuilt nightly.`);
  t.same(await texts(desk), [`${OTHER} The index is rebuilt nightly.`]);
  await desk.approve('export', { file: desk.path('all.jsonl') });
  t.same(
    desk.filesHolding('fire Bob', desk.home).filter((path) => path.endsWith('all.jsonl')),
    [],
  );
  t.notMatch(JSON.stringify(await desk.approve('explain', { last: true, reveal: true })), /Bob/);
});

t.test('assent, courtesy and the lines of a wrapped sentence belong to no one statement', async (t) => {
  const desk = await withShop(t);
  const kept = [
    'Should we drop the users table? No. Do it after the backup.',
    `${OTHER} Let me know what you think.`,
    'The parser polls every module behind the staging gateway.',
  ];
  desk.talk('shop', [
    'No.',
    `${SECRET} Let me know what you think.`,
    'The router is being replaced. Let me know what you think.',
    'The Zorb dashboard now polls every module\nbehind the staging gateway.',
    ...kept,
  ]);
  await desk.approve('forget', { atomId: (await desk.all()).find(({ text }) => text === 'No.').atom_id });
  await forget(desk, 'Heron');
  await forget(desk, 'Zorb');
  await desk.run('sever', { atomId: (await desk.atom('router')).atom_id });
  desk.talk('shop', ['Ship it today? No. Wait for the review.']);
  t.same(await desk.heard('shop'), [...kept, 'Ship it today? No. Wait for the review.']);
});

t.test("forgetting a corrected memory's old version leaves the correction whole", async (t) => {
  const desk = await withShop(t);
  desk.talk('shop', [`${OTHER} The cache is Redis six.`]);
  const { atom_id: atomId } = await desk.atom('Redis');
  await desk.approve('correct', { atomId, text: `${OTHER} The cache is Valkey eight.` });
  await desk.approve('forget', { atomId });
  t.same(await desk.heard('shop'), [`${OTHER} The cache is Valkey eight.`]);
  t.notMatch(await texts(desk), [/Redis/]);
});

t.test('a correction back to the first words goes with them', async (t) => {
  const desk = await withShop(t);
  desk.talk('shop', [SECRET]);
  const { atom_id: atomId } = await desk.atom(SECRET);
  await desk.approve('correct', { atomId, text: OTHER });
  await desk.approve('correct', { atomId: (await desk.atom(OTHER)).atom_id, text: SECRET });
  await desk.approve('forget', { atomId });
  t.notOk(mentions(await desk.all()));
});

t.test('a correction follows its file into another connected folder, and outlives the first', async (t) => {
  const desk = await withShop(t);
  desk.write('papers/plan.md', SECRET);
  const { source_id: source } = await desk.addRoot('papers');
  await desk.approve('correct', { atomId: (await desk.atom(SECRET)).atom_id, text: OTHER });
  renameSync(desk.path('papers/plan.md'), desk.path('shop/plan.md'));
  await desk.settle();
  await desk.approve('forget', { source });
  t.same(await desk.heard('shop'), [OTHER]);
});

t.test('the words at the end of a narrow line are not erased from other sentences', async (t) => {
  const desk = await withShop(t);
  desk.talk('shop', ['It is settled. We drop\nMongo.', 'That is sad. We drop\nRedis.']);
  await forget(desk, 'Mongo');
  t.same(await texts(desk), ['That is sad. We drop\nRedis.']);
});

t.test('what a forget leaves of a passage keeps its rule, and its sever can be undone', async (t) => {
  const desk = await withShop(t);
  const [named, rest] = ['Project Heron is late.', 'The buyer wants a discount on the licence.'];
  desk.talk('shop', [
    named,
    `${named} ${rest}`,
    SECRET.replace('Heron', 'Crane'),
    `${SECRET.replace('Heron', 'Crane')} ${OTHER}`,
  ]);
  const [first, , third, fourth] = await desk.all();
  await desk.run('rule add', { name: 'Project Heron' });
  await desk.run('sever', { atomId: fourth.atom_id });
  for (const { atom_id: atomId } of [first, third]) await desk.approve('forget', { atomId });
  t.same([await texts(desk), await desk.heard('shop')], [[rest, OTHER], []]);
  await desk.approve('correct', { atomId: fourth.atom_id, undo: true });
  t.same(await desk.heard('shop'), [OTHER]);
});

t.test('an erased folder is read again when the person connects it, and they are told so', async (t) => {
  const desk = await withShop(t);
  desk.write('shop/plan.md', `${SECRET}\n\n${OTHER}`);
  await forget(desk, 'Heron');
  await desk.approve('forget', { source: (await desk.atom(OTHER)).origin.source });
  t.same(await texts(desk), []);
  await refusal(desk.run('source add-root', { folder: desk.path('shop') }));
  t.match((await desk.run('approve list')).intents.at(-1).summary.join(' '), /READS IT AGAIN/);
  await desk.addRoot('shop');
  t.same(await texts(desk), [OTHER]);
});

t.test('a document of which nothing is left is reported', async (t) => {
  const desk = await withShop(t);
  desk.talk('shop', [SECRET]);
  await forget(desk, 'Heron');
  desk.write('shop/plan.md', SECRET);
  await desk.settle();
  t.same((await desk.run('source status')).sources.find(({ kind }) => kind === 'folder').skipped, { erased: 1 });
});

t.test('a link, a contraction, a long label or a fixed typo hides no copy', async (t) => {
  const desk = await withShop(t);
  const erased = ['We are closing the Lisbon warehouse.', 'Sell Acme.'];
  desk.talk('shop', [
    ...erased,
    "We're closing the Lisbon [warehouse](https://example.test/a).",
    '**Final word from the whole board:** Sell Acme.',
  ]);
  desk.write('shop/plan.md', 'Teh Porto office closes in June.');
  for (const words of [...erased, 'Porto']) await forget(desk, words);
  desk.write('shop/plan.md', 'The Porto office closes in June.');
  t.notMatch((await texts(desk)).join(), /Lisbon|Acme|Porto/);
});

t.test('a request for assent, a sign-off and a denial are no copies', async (t) => {
  const desk = await withShop(t);
  const tail = 'Does that seem fair to you? Mit freundlichen Grüßen. Sent from my iPhone';
  const kept = [`${OTHER} ${tail}`, '**Never** use tabs for indentation in Java files.'];
  desk.talk('shop', [`${SECRET} ${tail}`, 'Use tabs for indentation in Java files.', ...kept]);
  for (const words of ['Heron', 'Use tabs']) await forget(desk, words);
  t.same(await desk.heard('shop'), kept);
});

t.test("erased words are in no file's name in an export", async (t) => {
  const desk = await withShop(t);
  desk.talk('shop', [SECRET]);
  desk.write(`shop/${SECRET}md`, OTHER);
  await forget(desk, 'Heron');
  await desk.approve('export', { file: desk.path('all.jsonl') });
  t.notMatch(readFileSync(desk.path('all.jsonl'), 'utf8'), /Lisbon/);
  t.same(await texts(desk), [OTHER]);
});

for (const verb of ['forget', 'sever'])
  t.test(`${verb} on a stack trace leaves the frames that it shares with an unrelated one`, async (t) => {
    const desk = await withShop(t);
    const stock = [
      '    at Module._compile (node:internal/modules/cjs/loader:1256:14)',
      '    at Layer.handle (/srv/node_modules/express/lib/router/layer.js:95:5)',
    ].join('\n');
    const python = 'Traceback (most recent call last):\n  File "/usr/lib/python3.12/runpy.py", line 88, in _run_code';
    const traces = (fault) => [
      `TypeError: ${fault} is undefined\n${stock}`,
      `${python}\nKeyError: ${fault} was not set`,
    ];
    for (const trace of [...traces('heron margin'), ...traces('cart total')]) desk.talk('shop', [trace]);
    for (const { atom_id: atomId } of (await desk.all()).filter(({ text }) => text.includes('heron')))
      await (verb === 'forget' ? desk.approve(verb, { atomId }) : desk.run(verb, { atomId }));
    t.same((await desk.heard('shop')).sort(), traces('cart total').sort());
  });

t.test('a typed sentence is no stack frame for its first word and a library that it names', async (t) => {
  const desk = await withShop(t);
  const rule = 'from now on the Heron export goes through System.Text.Json only';
  desk.talk('shop', [rule]);
  await forget(desk, 'Heron');
  desk.talk('shop', [OTHER, { reply: `Noted: ${rule}` }]);
  t.same(await desk.heard('shop'), [OTHER]);
});

t.test("a rule on a commit or a pull request covers its message without the action's frame", async (t) => {
  for (const frame of [
    'Committed 1a2b3c4 on fix/move: ',
    'Committed 1a2b3c4: docs(plan): ',
    'Pull request https://example.test/pull/7: ',
  ]) {
    const desk = await withShop(t);
    desk.talk('shop', [frame + SECRET]);
    await desk.run('rule add', { atom: (await desk.atom('Lisbon')).atom_id });
    desk.talk('shop', [`Decision: ${SECRET}`, OTHER]);
    t.same(await desk.heard('shop'), [OTHER], frame);
  }
});

for (const isCutShort of [false, true]) {
  t.test(
    `an erased source leaves no file or phrase behind${isCutShort ? ', though the daemon stops at once' : ''}`,
    async (t) => {
      const desk = await withShop(t);
      const output = Array.from(
        { length: 400 },
        (_, at) => `Worker ${at} finished the nightly export of batch ${at * 7}.`,
      );
      for (const turn of [SECRET, OTHER])
        desk.talk('shop', [
          turn,
          { call: { command: 'cat log' } },
          { output: output.join('\n') },
          { reply: 'It ran.' },
        ]);
      desk.write('shop/plan.md', OTHER);
      await desk.settle();
      const rows = () =>
        ['files', 'shown_phrases'].map((table) =>
          desk.services.store.sql(`SELECT count(*) FROM ${table}`).pluck().get(),
        );
      t.ok(rows()[1] > 100);
      const source = desk.services.memory.sources.all().find(({ kind }) => kind === 'claude-code').id;
      if (isCutShort) {
        forgetSource(desk.services, source);
        await desk.restart();
        await desk.services.erasing.finish();
      } else await desk.approve('forget', { source });
      t.same(rows(), [1, 0]);
    },
  );
}
