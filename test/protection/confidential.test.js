import { cpSync, renameSync, rmSync } from 'node:fs';
import t from 'tap';
import { withStore } from '../support/in-process.js';
import { Desk } from './desk.js';

const SECRET = 'The Osprey integration is under NDA, so build it behind a flag.';

async function withProjects(t) {
  const desk = await Desk.opened(t);
  for (const name of ['acme', 'shop']) desk.repository(name);
  return desk;
}
const hearers = async (desk, words, folders = ['acme', 'shop', '']) => {
  const heard = await Promise.all(folders.map((folder) => desk.hears(words, folder)));
  return folders.filter((_, at) => heard[at]);
};

t.test('a confidence and its reply are said in their own project alone, whatever is shared', async (t) => {
  const desk = await withProjects(t);
  desk.talk('acme', [SECRET, { reply: 'The Osprey client is now behind a flag.' }, 'Bump the linter.']);
  await desk.connect();
  await desk.approve('permissions set', { assistant: 'cli', sharing: ['work', 'personal'], topics: ['health'] });
  t.same(await hearers(desk, 'Osprey'), ['acme']);
  t.same(await hearers(desk, 'linter'), ['acme', 'shop', '']);
  t.same((await desk.run('recall', { question: 'Osprey integration' }, 'shop')).lines, []);
  const { atom_id: atomId, confidential } = await desk.atom(SECRET);
  t.match([confidential, await desk.run('why', { atomId }, 'shop')], [true, { reason: 'confidential' }]);

  renameSync(desk.path('acme'), desk.path('acme-2'));
  t.same(await hearers(desk, 'Osprey', ['acme-2', 'shop']), ['acme-2']);
});

t.test('only the person lifts the label, and can give it', async (t) => {
  const desk = await withProjects(t);
  desk.talk('acme', [SECRET]);
  desk.talk('acme', ['The Heron launch is in May.']);
  await desk.connect();
  await desk.settle();
  const lifting = { atomId: (await desk.atom(SECRET)).atom_id, confidential: false };
  await t.rejects(desk.run('correct', lifting, 'acme'), { body: { code: 'HUMAN_ACTION_REQUIRED' } });
  t.same(await hearers(desk, 'Osprey'), ['acme']);
  await desk.approve('correct', lifting);
  await desk.approve('correct', { atomId: (await desk.atom('Heron')).atom_id, confidential: true });
  t.same([await hearers(desk, 'Osprey'), await hearers(desk, 'Heron')], [['acme', 'shop', ''], ['acme']]);
});

t.test('a confidential document does not open by moving to another project', async (t) => {
  const desk = await withProjects(t);
  desk.write('acme/plan.md', SECRET);
  for (const name of ['acme', 'shop']) await desk.addRoot(name);
  t.same(await hearers(desk, 'Osprey'), ['acme']);
  renameSync(desk.path('acme/plan.md'), desk.path('shop/plan.md'));
  t.notOk(await desk.hears('Osprey', 'shop'));
});

t.test('nor by being copied there and deleted, or by being read there', async (t) => {
  const desk = await withProjects(t);
  desk.write('acme/plan.md', SECRET);
  for (const name of ['acme', 'shop']) await desk.addRoot(name);
  await desk.connect();
  await desk.settle();
  const look = { call: { command: `cat ${desk.path('acme/plan.md')}` } };
  desk.talk('shop', ['Read the plan next door.', look, { reply: 'Puffin ships behind a flag for the bank.' }]);
  t.same(await hearers(desk, 'Puffin'), []);
  cpSync(desk.path('acme/plan.md'), desk.path('shop/plan.md'));
  await desk.settle();
  rmSync(desk.path('acme/plan.md'));
  t.notOk(await desk.hears('Osprey', 'shop'));
});

t.test('a heading, an opening line and a closing word cover what they speak of', async (t) => {
  const desk = await withProjects(t);
  const filler = 'The job reads each file, checks its rows and writes a report to the bucket. '.repeat(7);
  desk.write('acme/one.md', '# Buying Plover (confidential)\n\nPlover closes in May.');
  desk.write('acme/two.md', 'This document is under NDA.\n\n# Terms\n\nAvocet closes in June.');
  desk.write('acme/three.md', '# Confidential clients in OAuth\n\nWren refreshes its token hourly.');
  desk.talk('acme', [[`Dunlin closes in July. ${filler}`, filler, filler, 'All of this is under NDA.'].join('\n\n')]);
  desk.talk('acme', [
    SECRET,
    { reply: 'Done.' },
    'go on',
    { reply: 'I added the Curlew webhook handler and its tests.' },
  ]);
  await desk.addRoot('acme');
  await desk.connect();
  for (const name of ['Plover', 'Avocet', 'Dunlin', 'Curlew']) t.same(await hearers(desk, name), ['acme'], name);
  t.same(await hearers(desk, 'Wren'), ['acme', 'shop', '']);
});

t.test('a confidence in a folder of repositories is not said in each of them', async (t) => {
  const desk = await Desk.opened(t);
  desk.repository('code/shop');
  desk.talk('code', [SECRET]);
  await desk.connect();
  t.same(await hearers(desk, 'Osprey', ['code', 'code/shop']), ['code']);
});

/** Leaves the store as a labeller that found nothing would have, and `meanwhile` happens before the next start. */
async function withOlderLabels(desk, meanwhile = () => {}) {
  await desk.stop();
  withStore(desk, (store) => {
    store.sql("UPDATE atoms SET labeller = 'older', labels = 0, judged = 0").run();
    store.setSetting('labeller', 'older');
    meanwhile(store);
  });
  await desk.start();
}

t.test("the person's word on topics is none on confidence, nor the other way round", async (t) => {
  const desk = await withProjects(t);
  for (const text of [SECRET, 'I was diagnosed with diabetes.']) desk.talk('acme', [text]);
  await desk.connect();
  await desk.settle();
  await desk.approve('correct', { atomId: (await desk.atom(SECRET)).atom_id, topics: [] });
  await desk.approve('correct', { atomId: (await desk.atom('diabetes')).atom_id, confidential: true });
  await withOlderLabels(desk);
  t.same([await hearers(desk, 'Osprey'), await hearers(desk, 'diabetes')], [['acme'], []]);
});

t.test('a new reply waits for its prompt to be labelled again', async (t) => {
  const desk = await withProjects(t);
  desk.talk('acme', [SECRET, { reply: 'The Curlew client is now behind a flag.' }]);
  await desk.connect();
  await desk.settle();
  await withOlderLabels(desk, (store) => store.sql('UPDATE atoms SET labeller = NULL, due = 1 WHERE n = 2').run());
  t.same(await hearers(desk, 'Curlew'), ['acme']);
});
