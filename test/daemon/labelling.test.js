import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { EMBEDDING_MODEL } from '../../src/models/catalogue.ts';
import { withStore } from '../support/in-process.js';
import { MODELS, PASSPHRASE, Scratch } from '../support/scratch.js';

const dory = new Scratch();
t.teardown(() => dory.remove());
const model = join(dory.doryHome, 'models', EMBEDDING_MODEL.name);
const copyModelIn = () => cpSync(join(MODELS, EMBEDDING_MODEL.name), model, { recursive: true });
const atomWith = async (pattern) => (await dory.revealed()).find(({ text }) => pattern.test(text));

t.test('without the hub nothing new is said, and each place says why', async (t) => {
  const { code, stdout } = await dory.dory('onboard --non-interactive --no-service --passphrase-stdin', {
    input: PASSPHRASE,
  });
  t.match([code, stdout], [4, /says nothing new/]);
  await dory.import(['Our automobile fleet is tracked in a spreadsheet.'], '--domain work');
  const why = /has not been downloaded/;
  t.match(await dory.ask('recall spreadsheet'), { lines: { length: 0 }, notice: why });
  t.match((await dory.ask('status')).warnings.join(), why);
  t.match((await dory.dory('doctor')).stdout, why);
  t.match((await (await dory.mcp('claude-code')).call('dory_recall', { question: 'spreadsheet' })).text, why);
});

t.test('only the person can choose to go on by keywords', async (t) => {
  t.equal((await dory.dory('model skip')).code, 4);
  t.same(await dory.recalled('spreadsheet'), []);
  await dory.person('model skip');
  await dory.idle();
  t.match(await dory.ask('status'), { model: 'absent', floor: 'words' });
  t.match(await dory.ask('recall spreadsheet'), { effort: 'low', lines: { length: 1 } });
  t.same(await dory.recalled('How do we keep tabs on company cars?'), []);
  t.match(await dory.dory('model fetch'), {
    code: 1,
    error: { code: 'MODEL_UNAVAILABLE', details: { cause: 'offline' } },
  });
});

t.test('when the model arrives, memory catches up', async (t) => {
  copyModelIn();
  await dory.idle();
  t.match(await dory.ask('status'), { model: 'ready', floor: 'classifier' });
  t.match(await dory.ask('recall "How do we keep tabs on company cars?" --effort high'), {
    effort: 'medium',
    lines: [{ text: /automobile/ }],
  });
});

t.test('context carries a topic to the next turns and to the reply', async (t) => {
  const turns = [
    ['person', 'I was diagnosed with Crohn’s disease last spring.'],
    ['assistant', 'I am sorry to hear that. How has it been?'],
    ['person', 'It got worse over the weekend.'],
    ['assistant', 'That sounds hard. Would it help to move things?'],
    ['person', 'Anyway, rename the orders table and update the migration script.'],
  ];
  await dory.import(turns.map(([role, text]) => ({ role, text, conversation: 'c' })));
  t.same(
    (await dory.revealed()).slice(-5).map(({ topics }) => topics[0]),
    ['health', 'health', 'health', 'health', undefined],
  );
});

t.test('a disclosure marks the passages on both sides of a cut, and no more of its message', async (t) => {
  const filler = (name) =>
    `The ${name} job reads each file, checks its rows and writes a report to the bucket. `.repeat(7);
  const paragraphs = [
    ...['first', 'second'].map(filler),
    `${filler('third').slice(0, 400)} I start chemotherapy on Monday.`,
    ...['fourth', 'fifth'].map(filler),
  ];
  await dory.import([{ text: paragraphs.join('\n\n'), conversation: 'cut' }]);
  t.same(
    (await dory.revealed()).slice(-5).map(({ topics }) => topics.join()),
    ['', 'health', 'health', 'health', ''],
  );
});

t.test('a question in another language finds the English passage', async (t) => {
  const answer = 'The invoices are archived to cold storage after ninety days.';
  await dory.import(
    [answer, 'The login page uses the new logo.'].map((text) => ({ text, conversation: text })),
    '--domain work',
  );
  for (const question of ['发票多少天后归档？', 'Через сколько дней счета отправляются в архив?'])
    t.equal((await dory.recalled(question))[0], answer, question);
});

t.test('if the model disappears, new atoms wait unsaid', async (t) => {
  rmSync(model, { recursive: true });
  await dory.ask('daemon restart');
  t.equal((await dory.import(['The pelican build is green.'], '--domain work')).finished, false);
  t.same([await dory.recalled('pelican'), (await dory.recalled('spreadsheet')).length], [[], 1]);
  t.equal((await dory.ask(`why ${(await atomWith(/pelican/)).atom_id}`)).reason, 'unlabelled');
  t.match(await dory.dory('wait memory --timeout 0.2'), {
    code: 5,
    error: { details: { state: 'waiting_for_model' } },
  });

  copyModelIn();
  await dory.idle();
  t.same(await dory.recalled('pelican'), ['The pelican build is green.']);
});

t.test(
  "a new classifier tightens at once, keeps the person's corrections, and loosens only with approval",
  async (t) => {
    await dory.import(
      ['I take insulin for my diabetes every morning.', 'My lawyer says the custody hearing is in May.'],
      '--domain work',
    );
    await dory.person(`correct ${(await atomWith(/custody/)).atom_id} --topics none`);
    await dory.ask('daemon stop');
    withStore(dory, (store) => {
      const older =
        "UPDATE atoms SET labeller = 'older', labels = :bits, judged = :bits WHERE n IN (SELECT atom FROM passages WHERE text LIKE :text)";
      store.sql(older).run({ bits: 0, text: '%insulin%' });
      store.sql(older).run({ bits: 0, text: '%custody%' });
      store.sql(older).run({ bits: 4, text: '%pelican%' });
      store.setSetting('labeller', 'older');
    });
    await dory.ask('daemon start');
    await dory.idle();
    const heard = async () => (await dory.listed()).join().match(/pelican|insulin|custody/g);
    t.same(await heard(), ['custody']);
    t.match((await dory.ask('status')).warnings.join(), /more loosely/);
    t.equal((await dory.dory('relabel')).code, 4);
    await dory.person('relabel');
    t.same(await heard(), ['pelican', 'custody']);
  },
);
