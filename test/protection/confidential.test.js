import { renameSync } from 'node:fs';
import t from 'tap';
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
  await t.rejects(desk.run('correct', lifting, 'acme'), { body: { code: 'APPROVAL_REQUIRED' } });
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
