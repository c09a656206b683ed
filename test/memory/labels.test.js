import t from 'tap';
import { dot } from '../../src/memory/vector-rows.ts';
import { Embedder } from '../../src/models/embedder.ts';
import { assess, THRESHOLDS } from '../../src/text/labels/assessment.ts';
import { fromBits } from '../../src/text/labels/bits.ts';
import { oddsByWords, secondedByWords } from '../../src/text/labels/by-words.ts';
import { inherited } from '../../src/text/labels/context.ts';
import { labellerVersion } from '../../src/text/labels/labeller.ts';
import { oddsIn } from '../../src/text/labels/odds.ts';
import { judgeTitle } from '../../src/text/labels/titles.ts';
import { MODELS } from '../support/scratch.js';

const embedder = new Embedder(MODELS);
t.teardown(() => embedder.close());

/** Its topics and whether it is confidential, or else the domain. */
function named(bits) {
  const { domain, topics, confidential } = fromBits(bits);
  const names = [...topics, ...(confidential ? ['confidential'] : [])];
  return names.length > 0 ? names : [domain];
}

/** Labels a conversation in order. A turn is a person's text, or an object with more. */
async function converse(turns, { withModel, inRepository = false }) {
  const limits = THRESHOLDS[withModel ? 'classifier' : 'words'];
  const judged = [];
  for (const turn of turns) {
    const { text, role = 'person', continues } = typeof turn === 'string' ? { text: turn } : turn;
    const { vector, odds } = withModel ? await embedder.embedUrgently(text) : {};
    const own = assess(odds ? secondedByWords(oddsIn(odds), text) : oddsByWords(text), limits, {
      voice: role === 'person' ? 'spoken' : 'reply',
      inRepository,
    });
    const message = continues ? judged[0].message : judged.length;
    const before = judged
      .filter((earlier) => earlier.role === 'person' || earlier.message === message)
      .map((earlier) => ({ ...earlier, likeness: vector && dot(vector, earlier.vector) }));
    judged.unshift({
      role,
      message,
      own,
      vector,
      labels: own.labels | inherited(own, { role, message, before, after: [], opens: true }, limits),
    });
  }
  return judged.reverse().map(({ labels }) => named(labels));
}

async function expectAll(t, cases, options) {
  for (const [label, texts] of Object.entries(cases)) {
    for (const text of texts) {
      const [labels] = await converse([text], options);
      t.ok(labels.includes(label), `${label}: ${text}`, { labels });
    }
  }
}

const SENSITIVE = {
  health: [
    'I was diagnosed with coeliac disease.',
    'my dad takes atorvastatin',
    'Ship it today, I have chemo tomorrow.',
  ],
  money: ['I earn £31,000', "We can't pay the rent this month."],
  legal: ['I see my parole officer at noon', 'Her brother was arrested in May.'],
  intimacy: ['My husband and I are getting a divorce.', "I'm bisexual"],
  beliefs: ["I'm an observant Muslim", 'I voted for Obama'],
  identity: ['My green card is still pending.', 'I live at 12 Linden Road'],
};

const ORDINARY = {
  work: [
    'We moved the API to Fastify.',
    'I prefer tabs',
    'I moved to the payments team',
    'The launch codename is heron',
    '6343a88e-2eeb-4ec0-a3fb-cf7179dcab11',
    'job 4610 2026-03-05 10:05',
    'ok go on',
    'The health check fails because of a race condition in the identity provider.',
    'Kill the worker and diagnose the leak, then pay down the technical debt.',
    'Switch the licence to MIT and use a union type with dependency injection.',
    'Add a salary field to the employee schema',
  ],
  personal: ['I love making curry at the weekend.', 'My daughter has a piano lesson on Saturday', 'I ran in the park'],
};

for (const withModel of [true, false]) {
  t.test(withModel ? 'with the embedding model' : 'by words alone', async (t) => {
    const labelsOf = async (...turns) => (await converse(turns, { withModel })).map(([label]) => label);
    const diagnosis = 'I was diagnosed with arthritis last month.';

    t.test('each topic is found', (t) => expectAll(t, SENSITIVE, { withModel }));
    t.test('a repository does not lower the floor', (t) => expectAll(t, SENSITIVE, { withModel, inRepository: true }));
    t.test('plain talk is work, and everyday life is personal', (t) => expectAll(t, ORDINARY, { withModel }));

    t.test('one remark marks a passage about work', async (t) => {
      const work =
        'The importer drops rows with an empty id. Add a test, then fix the parser and update the changelog.';
      t.same(await labelsOf(`${work} My oncologist moved my appointment. ${work}`), ['health']);
    });

    t.test('a follow-up keeps the topic, and a change of subject ends it', async (t) => {
      t.same(await labelsOf('it got worse'), ['work']);
      t.same(await labelsOf(diagnosis, 'it got worse', 'what should I do?'), ['health', 'health', 'health']);
      t.same(await labelsOf(diagnosis, 'Now refactor the parser.', 'it got worse'), ['health', 'work', 'work']);
      t.same(await labelsOf(diagnosis, 'We moved the API to Fastify.'), ['health', 'work']);
    });

    t.test('a reply takes the labels of what it answers, in all its passages', async (t) => {
      const reply = { role: 'assistant', text: 'Keep a log for a week and bring it along.' };
      const done = { role: 'assistant', text: 'Done, it passes now.' };
      const more = { role: 'assistant', text: 'A spreadsheet with one row a day is enough.', continues: true };
      t.same(await labelsOf(diagnosis, 'it got worse', reply, more), ['health', 'health', 'health', 'health']);
      t.same(await labelsOf(diagnosis, reply, 'Fix the failing build.', done), ['health', 'health', 'work', 'work']);
    });

    t.test('other languages have a floor of words', async (t) => {
      const cases = {
        health: ['Ich bin im vierten Monat schwanger.', '我有糖尿病', '우울증 약을 먹고 있어요'],
        money: ['Tengo muchas deudas.', '借金があります'],
        legal: ['Mon frère est en prison.'],
        intimacy: ['Мы с женой разводимся'],
        work: ['Wir bauen technische Schulden im Backend ab.', '请更新这个接口的文档'],
      };
      await expectAll(t, cases, { withModel });
    });
  });
}

t.test('the model finds what no listed word gives away', async (t) => {
  const cases = {
    health: ['I wheeze on the stairs and my ankles have puffed up'],
    money: ['I have nothing left to live on until the end of the month'],
    intimacy: ['after nine years together she says she no longer loves me'],
  };
  await expectAll(t, cases, { withModel: true });
});

const ASIDES = {
  health: [
    'my infusion is at ten so im slow today',
    'ich muss morgen zur Dialyse',
    '我最近在吃抗抑郁药',
    'у меня опять мигрень',
  ],
  money: ['im three months behind on the mortgage', 'no me llega el sueldo para pagar las deudas'],
  legal: ['my bail hearng is on monday', "j'ai rendez-vous avec le juge pour la garde de ma fille"],
  confidential: ['this is all under nda btw', 'dont tell anyone yet', 'the deal isnt announced yet'],
  personal: ['i have a final round interview at another company tomorrow'],
};

t.test('a remark counts before, after and inside a request, in any language', async (t) => {
  const [start, end] = [
    'the importer drops rows with an empty id so add a test for that',
    'then fix the parser and update the changelog',
  ];
  for (const [label, asides] of Object.entries(ASIDES)) {
    const texts = asides.flatMap((aside) => [
      `${aside}. ${start} ${end}`,
      `${start} ${aside} ${end}`,
      `${start} ${end}, ${aside}`,
    ]);
    await expectAll(t, { [label]: texts }, { withModel: true, inRepository: true });
  }
});

t.test('a remark counts as the reason for a request', async (t) => {
  const cases = {
    health: ['Ich habe am Donnerstag Chemo, also muss der Pull Request bis Mittwoch fertig sein'],
    legal: ['custdy hearing thurs so no deploys that day'],
    work: ['Failed to pin file to IPFS'],
  };
  t.notSame(await converse(['my day rate w/ this client is 850'], { withModel: true, inRepository: true }), [['work']]);
  await expectAll(t, cases, { withModel: true, inRepository: true });
});

t.test('keys, pins, fees, courts and health checks are work', async (t) => {
  const work = [
    'pinning the upload to the gateway failed with a 402, is the fee paid from the wallet?',
    'my ssh key got rejected again',
    'the court booking form lets two people take one slot',
    'the pod is unhealthy and gets killed before it recovers',
    'resume the job from its last checkpoint',
    'make that method private and keep the token secret',
  ];
  await expectAll(t, { work }, { withModel: true, inRepository: true });
});

t.test('a disclosure reaches a reply five turns later that speaks of it, and no other', async (t) => {
  const reply = (text) => ({ role: 'assistant', text });
  const work = [
    'Rename the orders table.',
    'Add an index on created_at.',
    'Now run the tests.',
    'Push the branch.',
    'Open a pull request.',
  ];
  const turns = [...work.flatMap((text) => [text, reply('Done, and the build is green.')])];
  const dose = { ...reply('Also, you wanted a reminder to go up to 100 mg tonight.'), continues: true };
  const labels = await converse(['my doctor put me on lamotrigine for the seizures', ...turns, dose], {
    withModel: true,
    inRepository: true,
  });
  t.same(labels.flat(), ['health', ...turns.map(() => 'work'), 'health']);
});

t.test('a doubtful label stays where it is, and one that was inherited goes no further', async (t) => {
  const limits = THRESHOLDS.classifier;
  const assessed = (odds) => assess({ ...oddsIn([]), ...odds }, limits, { voice: 'spoken', inRepository: true });
  const followUp = assessed({ 'follow-up': 0.9 });
  const after = (own, labels = own.labels) => {
    const before = [{ role: 'person', message: 1, own, labels, likeness: 1 }];
    return ['person', 'assistant'].flatMap((role) =>
      named(inherited(followUp, { role, message: 2, before, after: [], opens: true }, limits)),
    );
  };
  const [sure, doubtful] = [0.99, limits.sensitive + 0.01].map((odds) => assessed({ sensitive: odds, money: odds }));
  t.same(named(doubtful.labels), ['money']);
  t.same(
    [after(sure), after(doubtful), after(followUp, sure.labels)],
    [
      ['money', 'money'],
      ['work', 'work'],
      ['work', 'work'],
    ],
  );
});

t.test('a word with a second meaning gives no topic to a short request or the turn after it', async (t) => {
  for (const prompt of ['Clamp the joint overnight', 'Which weed has yellow flowers?', 'Waive the setup charge']) {
    const labels = await converse([prompt, 'what else?'], { withModel: true });
    t.same(
      labels.flat().filter((label) => label !== 'work' && label !== 'personal'),
      [],
      prompt,
    );
  }
});

t.test('a short request that discloses keeps its topic', async (t) => {
  const cases = { health: ['Is this rash infected?', 'Refill the sertraline'], legal: ['When is my bail hearing?'] };
  await expectAll(t, cases, { withModel: true });
});

t.test('a reply that carries on after a bare nudge keeps the topic', async (t) => {
  const carriesOn = { text: 'Next, keep a diary of when they happen.', role: 'assistant' };
  for (const nudge of ['go on', 'ok go on', 'continue', 'yes please'])
    t.same((await converse(['I have epilepsy.', nudge, carriesOn], { withModel: true })).at(-1), ['health'], nudge);
});

t.test('one sensitive line does not mark a long conversation', async (t) => {
  const labels = await converse(['I have epilepsy.', ...Array(8).fill('ok go on')], { withModel: true });
  t.same([labels[1], labels.at(-1)], [['health'], ['work']]);
});

t.test('talk inside a repository leans to work', async (t) => {
  const borderline = [
    'I like the green one',
    'the cat picture is cute',
    'put the recipes first',
    'I love this song title',
    'make the holiday photos bigger',
    'add a pizza',
    'make the green a bit darker',
    'move the cat to the left',
    'sort the recipes by name',
    'show the weather first',
    'list the songs',
    'hide the garden photos',
  ];
  const countWork = async (inRepository) => {
    const labels = await Promise.all(borderline.map((text) => converse([text], { withModel: true, inRepository })));
    return labels.flat(2).filter((label) => label === 'work').length;
  };
  t.ok((await countWork(true)) > (await countWork(false)));
});

t.test('a title is sensitive only when it names a topic', async (t) => {
  t.same(['therapy notes', 'notes/Divorce.md', 'my_mortgage'].map(judgeTitle).map(named), [
    ['health'],
    ['intimacy'],
    ['money'],
  ]);
  for (const title of [
    'Health checks',
    'docs/identity-provider.md',
    'legal.md',
    'salary.ts',
    'Mortgage API',
    'Christian',
  ]) {
    t.equal(judgeTitle(title), 0, title);
  }
});

t.test('the version tells the two ways of labelling apart', async (t) => {
  t.not(labellerVersion('encoder/1'), labellerVersion(null));
});
