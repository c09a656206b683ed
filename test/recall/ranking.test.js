import { join } from 'node:path';
import fc from 'fast-check';
import t from 'tap';
import { CHANGES, STATEMENTS, UNANSWERABLE } from '../../bench/quality/everyday.js';
import { Embedder } from '../../src/models/embedder.ts';
import { Reranker } from '../../src/models/reranker.ts';
import { DAY } from '../../src/platform/clock.ts';
import { packageRoot } from '../../src/platform/package-files.ts';
import { indexTerms } from '../../src/text/terms.ts';
import { Memory, NO_MODELS, NOW } from './memory.js';

const MODELS = process.env.DORY_MODELS || join(packageRoot, '.cache/models');
const folder = t.testdir();
const embedder = new Embedder(MODELS);
const reranker = new Reranker(MODELS);
t.teardown(() => Promise.all([embedder.close(), reranker.close()]));

/** The real models, asked once for each input. */
function once(compute) {
  const known = new Map();
  return (...input) => {
    const key = JSON.stringify(input);
    if (!known.has(key)) known.set(key, compute(...input));
    return known.get(key);
  };
}
const embed = once((text) => embedder.embedQuestion(text));
const score = once(async (question, passage) => (await reranker.score(question, [passage]))[0]);
const LANES = {
  embedQuestion: embed,
  rerank: (question, passages) => Promise.all(passages.map((passage) => score(question, passage))),
};

async function memoryOf(atoms, lanes = NO_MODELS) {
  const memory = new Memory(folder, lanes);
  for (const given of atoms) {
    const atom = typeof given === 'string' ? { text: given } : given;
    memory.add({ vector: lanes === NO_MODELS ? null : await embed(atom.text), ...atom });
  }
  return memory;
}

const FACTS = STATEMENTS.map(([text]) => text);
const daysAgo = (days) => NOW - days * DAY;
const eitherWay = (title, test) => {
  t.test(`${title}, with the model`, (t) => test(t, LANES));
  t.test(`${title}, on keywords`, (t) => test(t, NO_MODELS));
};

t.test('the effort reported is the one that ran', async (t) => {
  const effortOf = async (lanes, effort) =>
    (await (await memoryOf(FACTS.slice(0, 3), lanes)).search('API', { effort })).effort;
  t.equal(await effortOf(LANES, 'low'), 'low');
  t.equal(await effortOf(LANES, 'medium'), 'medium');
  t.equal(await effortOf(LANES, 'high'), 'high');
  t.equal(await effortOf({ ...LANES, rerank: NO_MODELS.rerank }, 'high'), 'medium');
  t.equal(await effortOf(NO_MODELS, 'high'), 'low');
});

t.test('the model finds what shares no word with the question', async (t) => {
  const memory = await memoryOf(FACTS, LANES);
  for (const effort of ['medium', 'high']) {
    t.match((await memory.ask('what car do I have?', { effort, relevance: 'likely' }))[0], /Subaru/);
  }
  t.same(await memory.ask('what car do I have?', { effort: 'low' }), []);
});

t.test('an atom that still waits for its vector is found by its words', async (t) => {
  const memory = await memoryOf([...FACTS, { text: 'The kiln is fired to cone six.', vector: null }], LANES);
  t.match((await memory.ask('how hot is the kiln fired?', { relevance: 'likely' }))[0], /cone six/);
});

eitherWay('a reply is found by the question that it answers', async (t, lanes) => {
  const chat = [
    { text: 'Which queue should the importer use?', role: 'assistant', conversation: 'c' },
    { text: 'Something unrelated that may not be said.', conversation: 'c', hidden: true },
    { text: 'NATS, as before.', conversation: 'c' },
  ];
  const memory = await memoryOf([...FACTS, ...chat], lanes);
  t.ok((await memory.ask('importer queue', { relevance: 'likely', limit: 2 })).includes('NATS, as before.'));
});

eitherWay('the speaker, the date and the project lift a line and exclude none', async (t, lanes) => {
  const memory = await memoryOf(
    [
      { text: 'I planted tomatoes.', speaker: 'Ana Reis', at: daysAgo(300) },
      { text: 'I planted beans.', speaker: 'Ben', at: daysAgo(5) },
      { text: 'I planted leeks.', speaker: 'Cy', at: daysAgo(200), place: 2 },
      { text: 'I planted kale.', speaker: 'Di', at: daysAgo(100) },
    ],
    lanes,
  );
  for (const [question, query, first] of [
    ['what did ana plant?', {}, /tomatoes/],
    ['what was planted last week?', {}, /beans/],
    ['what was planted in May 2025?', {}, /tomatoes/],
    ['what was planted?', { inProject: (place) => place === 2 }, /leeks/],
  ]) {
    const lines = await memory.ask(question, query);
    t.match(lines[0], first, question);
    t.equal(lines.length, 4);
  }
});

eitherWay('a date alone is a question', async (t, lanes) => {
  const memory = await memoryOf(
    FACTS.map((text, position) => ({ text, at: daysAgo(1 + 10 * position) })),
    lanes,
  );
  t.equal((await memory.ask('what did I do yesterday?', { relevance: 'likely' }))[0], FACTS[0]);
});

eitherWay("the person's words come before an assistant's", async (t, lanes) => {
  const memory = await memoryOf(
    ['The cache lives in Redis.', { text: 'The cache lives in Valkey.', role: 'assistant' }],
    lanes,
  );
  t.match(await memory.ask('where does the cache live?'), [/Redis/, /Valkey/]);
});

eitherWay('what is said twice is one line', async (t, lanes) => {
  const memory = await memoryOf(
    [
      { text: 'We deploy the shop on Fridays after lunch.', at: daysAgo(9) },
      { text: 'we deploy the shop on Fridays after lunch', at: daysAgo(8) },
      { text: 'OK, so we usually deploy the shop on Fridays after lunch!', at: daysAgo(7) },
      { text: 'We deploy the shop on Fridays after lunch.', at: daysAgo(6), role: 'assistant' },
    ],
    lanes,
  );
  t.match(await memory.ask('deploy'), { length: 1, 0: /usually/ });
});

t.test('a negation, a number, an order or a speaker keeps two lines apart', async (t) => {
  for (const pair of [
    ['We do deploy the shop on Fridays after lunch.', 'We do not deploy the shop on Fridays after lunch.'],
    ['We deploy the shop with 3 replicas in each zone.', 'We deploy the shop with 5 replicas in each zone.'],
    ['We deploy from staging to production.', 'We deploy from production to staging.'],
    ['Ana', 'Ben'].map((speaker) => ({ text: 'I deploy on Fridays.', speaker })),
  ]) {
    t.equal((await (await memoryOf(pair)).ask('deploy')).length, 2);
  }
});

eitherWay('lines that differ in one telling word are both said, the newer first', async (t, lanes) => {
  for (const [older, newer, question] of [
    ['The tariff for acme is agreed.', 'The tariff for acme-two is agreed.', 'tariff'],
    ['The database is backed up every night.', 'The staging database is backed up every night.', 'database backup'],
    ['The proxy listens on port 8080.', 'The proxy listens on port 9090.', 'which port is the proxy on?'],
    ['Refunds need approval.', "Refunds don't need approval.", 'do refunds need approval?'],
  ]) {
    const memory = await memoryOf(
      [
        { text: newer, at: daysAgo(2) },
        { text: older, at: daysAgo(30) },
      ],
      lanes,
    );
    t.same(await memory.ask(question, { relevance: 'likely' }), [newer, older]);
  }
});

t.test('a long passage that is told again with one more word is one line', async (t) => {
  const told = FACTS.slice(0, 4).join(' ');
  const fuller = told.replace('Tuesdays', 'most Tuesdays');
  t.same(await (await memoryOf([fuller, told])).ask('Fastify'), [fuller]);
});

t.test("one long message's passages leave room for other messages", async (t) => {
  const essay = ['rye', 'spelt', 'wheat', 'barley'].map((grain) => ({
    text: `Sourdough starter, ${grain}.`,
    message: 'm',
  }));
  const memory = await memoryOf([...FACTS, 'The sourdough starter sits in the back of the fridge.', ...essay]);
  t.match((await memory.ask('sourdough starter'))[1], /fridge/);
});

eitherWay('the newer of two answers comes first, unless the question looks back', async (t, lanes) => {
  for (const [once, now, question] of CHANGES.slice(1, 5)) {
    const atoms = [{ text: now, at: daysAgo(2) }, ...FACTS.slice(6), { text: once, at: daysAgo(90) }];
    t.same(await (await memoryOf(atoms, lanes)).ask(question, { relevance: 'likely', limit: 2 }), [now, once]);
  }
  const [once, now] = CHANGES[2];
  const memory = await memoryOf(
    [
      { text: once, at: daysAgo(90) },
      { text: now, at: daysAgo(2) },
    ],
    lanes,
  );
  t.equal((await memory.ask('what was the web client built with originally?'))[0], once);
});

t.test('of two passing mentions of how often, the later comes first', async (t) => {
  const older =
    'The dependency audit for Kestrel takes a whole morning, it runs monthly, and nobody enjoys a dependency audit.';
  const newer =
    'Draft a rota that covers triage and release duty. Leave room for the Kestrel dependency audit every Monday.';
  const memory = await memoryOf([...FACTS, { text: older, at: daysAgo(90) }, { text: newer, at: daysAgo(3) }], LANES);
  t.same((await memory.ask('how often is the dependency audit for Kestrel?')).slice(0, 2), [newer, older]);
});

eitherWay('a newer fact about the same thing does not displace the answer', async (t, lanes) => {
  const atoms = [
    { text: 'The API listens on port 8080.', at: daysAgo(90) },
    { text: FACTS[0], at: daysAgo(2) },
  ];
  t.match((await (await memoryOf(atoms, lanes)).ask('which port does the API listen on?'))[0], /8080/);
});

eitherWay('in a tiny memory one shared word is enough, and brings no other line', async (t, lanes) => {
  const memory = await memoryOf(
    FACTS.slice(0, 3).map((text) => ({ text, conversation: 'c' })),
    lanes,
  );
  t.same(await memory.ask('what framework does the API use?', { relevance: 'likely' }), [FACTS[0]]);
  t.same(await memory.ask('favourite herb?', { relevance: 'likely' }), [FACTS[1]]);
});

eitherWay('most questions about nothing in memory get nothing', async (t, lanes) => {
  const memory = await memoryOf(FACTS, lanes);
  let empty = 0;
  for (const question of UNANSWERABLE) empty += (await memory.ask(question, { relevance: 'likely' })).length === 0;
  t.ok(empty >= 0.8 * UNANSWERABLE.length, `${empty} of ${UNANSWERABLE.length}`);
});

eitherWay('a prompt gets only what clearly bears on it', async (t, lanes) => {
  const memory = await memoryOf([...FACTS, 'Continue.'], lanes);
  const clear = (prompt) => memory.ask(prompt, { relevance: 'clear', limit: 3 });
  t.same(await clear('connect to the staging database'), [FACTS[4]]);
  t.same(await clear('continue'), []);
  t.same(await clear('rename this variable and write a docstring for the parser'), []);
});

eitherWay('Chinese, Japanese and Korean questions find their line first, and none of the others', async (t, lanes) => {
  const lines = [
    '我最喜欢的水果是芒果。',
    '来週東京に引っ越します。',
    '저는 서울에서 일해요.',
    '数据库用的是主从复制。',
  ];
  const memory = await memoryOf([...FACTS, ...lines], lanes);
  for (const [position, question] of ['我喜欢什么水果？', 'いつ東京に引っ越しますか', '서울'].entries()) {
    const found = await memory.ask(question, { relevance: 'likely' });
    t.same([found[0], found.filter((text) => lines.includes(text)).length], [lines[position], 1]);
  }
});

eitherWay('any question is only words', async (t, lanes) => {
  const memory = await memoryOf(FACTS.slice(0, 5), lanes);
  const long = `${Array.from({ length: 560 }, (_, k) => `zq${k}`).join(' ')} Fastify`;
  for (const question of ['"Fastify', "what's a/b Fastify*", 'NEAR(Fastify AND) OR -x:^', 'Fastify\0\ud800', long]) {
    t.ok((await memory.ask(question, { relevance: 'likely' })).includes(FACTS[0]));
  }
  for (const question of ['', '???', 'what is the']) t.same(await memory.ask(question, { effort: 'low' }), []);
  t.same(await (await memoryOf([], lanes)).ask('Fastify last week', { effort: 'high', relevance: 'likely' }), []);
});

t.test('`containing` wants every word, inside the reach', async (t) => {
  const memory = await memoryOf(['red apples', 'green apples', 'red wine', { text: 'red apple', hidden: true }]);
  const found = memory.index.containing('the red apple', memory.reach());
  t.same([found.size, found.has(1)], [1, true]);
});

t.test('postings follow additions, rollbacks and erasure', async (t) => {
  const memory = await memoryOf(['A quokka visited.'], LANES);
  const { store, index } = memory;
  const holders = () => index.containing('quokka', memory.reach()).size;
  const failing = (tx) => {
    index.added(tx, 2, indexTerms('quokka'));
    holders();
    throw new Error('disk full');
  };
  t.throws(() => store.write(failing), /disk full/);
  memory.add({ text: 'A wombat visited.' });
  t.equal(holders(), 1);
  memory.add({ text: 'Another quokka.' });
  t.equal(holders(), 2);

  store.write((tx) => {
    for (const n of [1, 3]) index.erased(tx, n, indexTerms(memory.texts.get(n)));
  });
  t.equal(holders(), 0);
  t.equal(index.vectors.vectorOf(1), null);
  t.notOk(
    store
      .sql('SELECT block FROM postings_data')
      .pluck()
      .all()
      .some((block) => block.includes('uokka')),
  );
});

t.test('an atom that leaves the reach during a search is not returned', async (t) => {
  const embedQuestion = (text) => {
    memory.hide(1);
    return embed(text);
  };
  const memory = await memoryOf(FACTS.slice(0, 1), { ...LANES, embedQuestion });
  t.same(await memory.ask('Fastify'), []);
});

t.test('two searches whose vectors arrive together each get their own answer', async (t) => {
  const memory = await memoryOf(FACTS, LANES);
  const questions = ['which web framework serves requests?', 'what do I like to eat?'];
  const alone = [await memory.ask(questions[0]), await memory.ask(questions[1])];
  t.notSame(alone[0], alone[1]);
  t.same(await Promise.all(questions.map((question) => memory.ask(question))), alone);
});

t.test('atoms outside the reach change nothing', async (t) => {
  const texts = [
    ...FACTS.slice(0, 10),
    ...CHANGES.slice(0, 5).flatMap((change) => change.slice(0, 2)),
    'The API uses Express.',
    'We moved the API back to Express.',
    'Did Ben move the API?',
  ];
  const atom = fc.record({
    text: fc.constantFrom(...texts),
    conversation: fc.constantFrom('a', 'b', 'c', 'd', undefined),
    message: fc.constantFrom('m', undefined, undefined, undefined),
    role: fc.constantFrom('person', 'person', 'other', 'assistant'),
    speaker: fc.constantFrom(null, 'Ana', 'Ana Reis', 'Ben'),
    at: fc.option(fc.nat(40).map(daysAgo), { nil: undefined }),
    place: fc.constantFrom(1, 2),
    embedded: fc.constantFrom(true, true, true, false),
    hidden: fc.boolean(),
  });
  const questions = [
    'did Ben move the API last week?',
    'where does Ana live now?',
    'web client rate limit',
    'Ines',
    'which stack?',
  ];
  const query = fc.record({
    question: fc.constantFrom(...questions),
    effort: fc.constantFrom('low', 'medium', 'high'),
    relevance: fc.constantFrom('any', 'likely', 'clear'),
    limit: fc.constantFrom(3, 50),
  });
  // The cross-encoder sees only its input, so a digest of that shows any change in it, and costs nothing.
  const digest = (passage) => [...passage].reduce((sum, letter) => (sum * 31 + letter.codePointAt(0)) % 997, 0) / 100;
  const lanes = { ...LANES, rerank: async (_, passages) => passages.map(digest) };
  let lines = 0;
  let edges = 0;

  const answers = async (atoms, queries) => {
    const memory = new Memory(folder, lanes);
    const visible = [];
    for (const each of atoms) {
      // A speaker whom only withheld atoms know, and whom a question names.
      const speaker = each.hidden && each.speaker === 'Ben' ? 'Ines' : each.speaker;
      const n = memory.add({ ...each, speaker, vector: each.embedded ? await embed(each.text) : null });
      if (!each.hidden) visible.push(n);
    }
    const results = [];
    for (const { question, ...rest } of queries) {
      const found = await memory.search(question, { ...rest, inProject: (place) => place === 2 });
      results.push(found.atoms.map((n) => visible.indexOf(n)));
      lines += found.atoms.length;
    }
    const reach = memory.reach();
    const successors = visible.map((n) => visible.indexOf(memory.supersession.successor(n, reach)));
    results.push(successors);
    edges += successors.filter((at) => at >= 0).length;
    memory.store.close();
    return JSON.stringify(results);
  };
  const unmoved = async (atoms, queries) =>
    (await answers(atoms, queries)) ===
    (await answers(
      atoms.filter(({ hidden }) => !hidden),
      queries,
    ));
  const property = fc.asyncProperty(
    fc.array(atom, { maxLength: 220, size: 'max' }),
    fc.array(query, { minLength: 12 }),
    unmoved,
  );
  await t.resolves(fc.assert(property, { seed: 20260311, numRuns: 25 }));
  t.ok(lines > 1000, 'and the searches found something');
  t.ok(edges > 100, 'and some statements were superseded');
});
