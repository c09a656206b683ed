import { appendFileSync, cpSync, renameSync } from 'node:fs';
import t from 'tap';
import { Desk } from './desk.js';

const PLAN = 'The acme importer batches every invoice overnight.';
const HOLD = 'Put the payments migration on hold until Dana signs off.';

async function twoProjects(t) {
  const desk = await Desk.opened(t);
  for (const project of ['acme', 'shop']) desk.repository(`work/${project}`);
  await desk.connect();
  await desk.run('project seal', { project: desk.path('work/acme') });
  return desk;
}
const holdsIn = async (desk, folder) =>
  (await desk.settle()) && (await desk.run('task show', {}, folder)).holds.map(({ text }) => text);

const PLACES = {
  'the project, renamed': (desk) => renameSync(desk.path('work/acme'), desk.path('work/acme-2026')) ?? 'work/acme-2026',
  'a second clone': (desk) => desk.git('', 'clone', 'work/acme', 'second') && 'second',
  'a submodule': (desk) => desk.git('work/shop', 'submodule', 'add', desk.path('work/acme'), 'lib') && 'work/shop/lib',
  'a worktree that is gone': (desk) => {
    desk.git('work/acme', 'worktree', 'add', '--detach', desk.path('tree'));
    desk.git('work/acme', 'worktree', 'remove', desk.path('tree'));
    return 'tree';
  },
};
for (const [place, make] of Object.entries(PLACES)) {
  t.test(`a seal holds for what is said in ${place}`, async (t) => {
    const desk = await twoProjects(t);
    const folder = make(desk);
    desk.talk(folder, [PLAN]);
    t.same(await desk.heard('work/shop'), []);
    t.same(await desk.heard(folder.includes('2026') ? folder : 'work/acme'), [PLAN]);
  });
}

t.test('a shallow clone is known by its remote, and another repository at the old path is not sealed', async (t) => {
  const desk = await Desk.opened(t);
  desk.repository('acme', 'git@example.test:team/acme.git');
  await desk.connect();
  await desk.run('project seal', { project: desk.path('acme') });
  desk.repository('shallow', 'https://example.test/Team/acme');
  desk.talk('shallow', [PLAN]);
  t.same([await desk.heard(''), await desk.heard('acme')], [[], [PLAN]]);
  renameSync(desk.path('acme'), desk.path('moved'));
  desk.repository('acme', 'git@example.test:team/other.git');
  t.same([await desk.heard('acme'), await desk.heard('moved')], [[], [PLAN]]);
});

t.test('what is said in a fork is sealed with the project, and the fork hears only its own words', async (t) => {
  const desk = await twoProjects(t);
  desk.git('work/acme', 'remote', 'add', 'origin', 'git@example.test:team/acme.git');
  desk.talk('work/acme', [PLAN]);
  desk.git('', 'clone', 'work/acme', 'fork');
  desk.git('fork', 'remote', 'set-url', 'origin', 'git@example.test:me/acme-2026.git');
  desk.talk('fork', [HOLD]);
  t.same([await desk.heard('work/shop'), await desk.heard('fork')], [[], [HOLD]]);
});

t.test('a reply that follows a look into a sealed project is sealed with it', async (t) => {
  const desk = await twoProjects(t);
  desk.write('work/acme/plan.md', PLAN);
  const [before, after] = ['The cart service keeps its own queue.', 'Their nightly job groups all the bills.'];
  desk.talk('work/shop', [{ reply: before }, { call: { command: 'cat ../acme/plan.md' } }, { reply: after }]);
  t.same(await desk.heard('work/shop'), [before]);
  await desk.approve('project unseal', { project: 'acme' });
  t.same(await desk.heard('work/shop'), [before, after]);
});

t.test('seals and holds follow a rename, and an export to another home', async (t) => {
  const desk = await twoProjects(t);
  desk.talk('work/acme', [PLAN]);
  desk.talk('work/shop', [HOLD]);
  await desk.settle();
  renameSync(desk.path('work/shop'), desk.path('work/shop-api'));
  t.same(await holdsIn(desk, 'work/shop-api'), [HOLD]);
  await desk.approve('export', { file: desk.path('all.jsonl') });

  const laptop = await Desk.opened(t);
  laptop.git('', 'clone', desk.path('work/shop-api'), 'store');
  cpSync(desk.path('work/acme'), laptop.path('work/acme'), { recursive: true });
  await laptop.approve('import', { file: desk.path('all.jsonl') });
  await laptop.connect();
  laptop.talk('work/acme', ['The acme exporter signs every receipt.']);
  t.same(await laptop.heard('store'), [HOLD]);
  t.same(await holdsIn(laptop, 'store'), [HOLD]);
  t.ok(await laptop.hears(PLAN, 'work/acme'));
});

for (const name of ['Journal', 'drawer']) {
  t.test(`${name} stays contained under a new name, with what is written there later`, async (t) => {
    const desk = await Desk.opened(t);
    desk.write(`papers/${name}/one.md`, PLAN);
    desk.write('papers/open.md', 'The cart service keeps its own queue.');
    if (name === 'drawer') await desk.addRoot('papers/drawer', { contained: true });
    await desk.addRoot('papers');
    await desk.settle();
    renameSync(desk.path('papers', name), desk.path('papers/old'));
    desk.write('papers/old/two.md', 'The orchard fence needs new posts before winter.');
    t.same(await desk.heard(), ['The cart service keeps its own queue.']);
    t.equal(new Set((await desk.all()).map(({ text }) => text)).size, 3);
  });
}

t.test('words from an unknown folder are withheld while a project is sealed', async (t) => {
  const desk = await twoProjects(t);
  await desk.connect('codex');
  appendFileSync(desk.path('codex/history.jsonl'), `${JSON.stringify({ session_id: 'a', ts: 1e9, text: PLAN })}\n`);
  t.same(await desk.heard('work/shop'), []);
  await desk.approve('project unseal', { project: 'acme' });
  t.same(await desk.heard('work/shop'), [PLAN]);
});

t.test('a page that left the journal after a backup is still contained when that is restored', async (t) => {
  const desk = await Desk.opened(t);
  await desk.addRoot('papers');
  await desk.run('backup create');
  desk.write('papers/Journal/one.md', PLAN);
  await desk.settle();
  renameSync(desk.path('papers/Journal/one.md'), desk.path('papers/one.md'));
  await desk.settle();
  await desk.approve('backup restore');
  t.same(await desk.heard(), []);
  t.match(await desk.all(), [{ text: PLAN, reason: 'contained' }]);
});
