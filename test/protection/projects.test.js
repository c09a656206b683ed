import { appendFileSync, cpSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import t from 'tap';
import { hold } from '../sources/client-records.js';
import { Desk } from './desk.js';

const PLAN = 'The acme importer batches every invoice overnight.';
const CART = 'The cart service keeps its own queue.';
const FENCE = 'The orchard fence needs new posts before winter.';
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
  'a submodule that is gone': (desk) => {
    desk.git('work/shop', 'submodule', 'add', desk.path('work/acme'), 'libs/acme');
    desk.commit('work/shop');
    desk.git('work/shop', 'rm', '-f', 'libs/acme');
    desk.commit('work/shop');
    return 'work/shop/libs/acme';
  },
  'a worktree that is gone': (desk) => {
    desk.git('work/acme', 'worktree', 'add', '--detach', desk.path('tree'));
    desk.git('work/acme', 'worktree', 'remove', desk.path('tree'));
    return 'tree';
  },
  'a worktree that is gone from inside another repository': (desk) => {
    desk.git('work/acme', 'worktree', 'add', '--detach', desk.path('work/shop/trees/acme'));
    desk.git('work/acme', 'worktree', 'remove', desk.path('work/shop/trees/acme'));
    return 'work/shop/trees/acme';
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

t.test('what was heard is sealed once its repository turns up in a sealed folder', async (t) => {
  const desk = await twoProjects(t);
  desk.write('clients/list.txt', '');
  await desk.run('project seal', { project: desk.path('clients') });
  desk.talk('work/shop', [CART]);
  t.same(await desk.heard(''), [CART]);
  desk.git('', 'clone', 'work/shop', 'clients/shop');
  desk.talk('clients/shop', [PLAN]);
  t.same(await desk.heard(''), []);
});

t.test('documents that lie side by side are each judged by their own name when their source changes', async (t) => {
  const desk = await Desk.opened(t);
  const pages = { 'a.md': CART, 'diary.md': FENCE, 'src/journal/README.md': PLAN, 'src/journal/monday.md': HOLD };
  for (const [name, text] of Object.entries({ ...pages, 'package.json': '', 'src/journal/entry.ts': '' }))
    desk.write(`shop/${name}`, text);
  const { source_id: sourceId } = await desk.addRoot('shop', { contained: true });
  t.same(await desk.heard('shop'), []);
  await desk.approve('source set', { sourceId, contained: false });
  t.same((await desk.heard('shop')).sort(), [PLAN, CART]);
});

t.test('a folder that is named like a document is contained by itself', async (t) => {
  const desk = await Desk.opened(t);
  desk.write('papers/plan.md', PLAN);
  await desk.addRoot('papers');
  await desk.connect();
  await desk.settle();
  desk.talk('papers/private.md', [FENCE]);
  t.ok(await desk.hears(FENCE, 'papers'));
  await desk.addRoot('papers/private.md', { contained: true });
  t.same(await desk.heard('papers'), [PLAN]);
});

t.test("a repository's own folders are still its own when they are gone", async (t) => {
  const desk = await twoProjects(t);
  desk.write('work/shop/packages/cart/index.js', '');
  desk.commit('work/shop');
  desk.git('work/shop', 'rm', '-r', 'packages');
  desk.commit('work/shop');
  desk.talk('work/shop/packages/cart', [CART]);
  desk.talk('work/shop/.claude/worktrees/tidy', [HOLD]);
  t.same((await desk.heard('work/shop')).sort(), [HOLD, CART]);
});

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
  const [before, after] = [CART, 'Their nightly job groups all the bills.'];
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
    desk.write('papers/open.md', CART);
    if (name === 'drawer') await desk.addRoot('papers/drawer', { contained: true });
    await desk.addRoot('papers');
    await desk.settle();
    renameSync(desk.path('papers', name), desk.path('papers/old'));
    desk.write('papers/old/two.md', FENCE);
    t.same(await desk.heard(), [CART]);
    t.equal(new Set((await desk.all()).map(({ text }) => text)).size, 3);
  });
}

const MOVES = {
  'copied and deleted': (from, to) => cpSync(from, to, { recursive: true }) ?? rmSync(from, { recursive: true }),
  copied: (from, to) => cpSync(from, to, { recursive: true }),
  'copied and put under git': (from, to, desk) => {
    cpSync(from, to, { recursive: true });
    desk.git(to, 'init');
    desk.commit(to);
  },
  'renamed, copied twice and renamed': async (from, to, desk) => {
    const steps = [renameSync, MOVES['copied and deleted'], MOVES['copied and deleted']];
    for (const [at, step] of steps.entries()) {
      step(at === 0 ? from : `${to}${at}`, `${to}${at + 1}`);
      await desk.settle();
    }
    renameSync(`${to}${steps.length}`, to);
  },
  'deleted, and put back later': async (from, to, desk) => {
    cpSync(from, desk.path('stick'), { recursive: true });
    rmSync(from, { recursive: true });
    await desk.settle();
    await desk.restart();
    cpSync(desk.path('stick'), to, { recursive: true });
  },
};
for (const [how, move] of Object.entries(MOVES)) {
  for (const name of ['Journal', 'drawer', 'client']) {
    t.test(`${name}, ${how}, protects what is written in its new folder`, async (t) => {
      const desk = await Desk.opened(t);
      desk.write(`papers/${name}/2026/one.md`, PLAN);
      desk.write('papers/open.md', CART);
      if (name === 'drawer') await desk.addRoot('papers/drawer', { contained: true });
      if (name === 'client') await desk.run('project seal', { project: desk.path('papers/client') });
      await desk.addRoot('papers');
      await desk.settle();
      await move(desk.path('papers', name), desk.path('papers/old'), desk);
      desk.write('papers/old/2027/two.md', FENCE);
      t.same(await desk.heard(), [CART]);
      t.ok(await desk.atom(FENCE));
    });
  }
}

t.test('a folder is no copy for one borrowed page, or for the same names and a shared line', async (t) => {
  const desk = await Desk.opened(t);
  const [own, more] = ['The gateway retries each webhook twice.', 'The router drops idle sockets after a minute.'];
  desk.write('papers/Journal/one.md', PLAN);
  desk.write('papers/misc/open.md', CART);
  for (const day of [1, 2, 3])
    desk.write(`papers/Diary/${day}.md`, `${HOLD}\n\n# Evening\n\nWalked ${day} miles by the river.`);
  await desk.addRoot('papers');
  await desk.settle();
  cpSync(desk.path('papers/Journal/one.md'), desk.path('papers/misc/one.md'));
  for (const day of [1, 2, 3]) desk.write(`papers/log/${day}.md`, `${HOLD}\n\n# Work\n\n${own}`);
  await desk.settle();
  desk.write('papers/misc/two.md', more);
  t.same(new Set(await desk.heard()), new Set([CART, own, more]));
});

t.test("a project is no copy of another for their template's README", async (t) => {
  const desk = await Desk.opened(t);
  const readme = 'This template sets up a bundler with hot reloading and some lint rules.';
  desk.write('work/acme/README.md', readme);
  await desk.addRoot('work/acme', { contained: true });
  await desk.addRoot('work');
  await desk.settle();
  desk.write('work/shop/README.md', readme);
  await desk.settle();
  desk.write('work/shop/cart.md', CART);
  t.ok(await desk.hears(CART));
});

t.test("a journal's year that is moved among other papers is contained, and they are not", async (t) => {
  const desk = await Desk.opened(t);
  for (const day of [1, 2, 3, 4]) desk.write(`Journal/2025/${day}.md`, `Walked ${day} miles by the river.`);
  desk.write('papers/open.md', CART);
  for (const root of ['Journal', 'papers']) await desk.addRoot(root);
  await desk.settle();
  renameSync(desk.path('Journal/2025'), desk.path('papers/2025'));
  desk.write('papers/2025/5.md', FENCE);
  t.same(await desk.heard(), [CART]);
});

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

t.test("a folder that format 1 read through a journal's link is contained at the upgrade", async (t) => {
  const desk = await Desk.opened(t);
  desk.write('sync/j/one.md', PLAN);
  await desk.addRoot('sync/j');
  symlinkSync(desk.path('sync/j'), desk.path('Journal'));
  t.same(await desk.heard(), [PLAN]);
  desk.services.store.dropSetting('containment version');
  await desk.restart();
  t.same(await desk.heard(), []);
});

t.test('a clone through an SSH alias is the project', async (t) => {
  const desk = await twoProjects(t);
  desk.git('work/shop', 'remote', 'add', 'origin', 'git@example.test:team/shop.git');
  desk.talk('work/shop', [HOLD]);
  desk.git('', 'clone', 'work/shop', 'second');
  desk.git('second', 'remote', 'set-url', 'origin', 'git@work-account:team/shop.git');
  t.same(await holdsIn(desk, 'second'), [HOLD]);
});

t.test('a look into a sealed project counts however the command spells it', async (t) => {
  const desk = await twoProjects(t);
  desk.write('work/acme/plan.md', PLAN);
  const looks = [
    ['cd .. && cat acme/plan.md'],
    ['cd ~/work', 'cat acme/plan.md'],
    ['cat ../*/plan.md'],
    [`python3 -c "print(open('../acme/plan.md').read())"`],
    ['cat ../*/absent.md && ls *'],
  ];
  for (const [at, commands] of looks.entries())
    desk.talk('work/shop', [
      ...commands.map((command) => ({ call: { command } })),
      { reply: `Their job number ${at} groups all the bills.` },
    ]);
  t.same(await desk.heard('work/shop'), ['Their job number 4 groups all the bills.']);
});

t.test('a short line of the journal is a quotation too', async (t) => {
  const desk = await Desk.opened(t);
  desk.write('papers/Journal/one.md', 'A long day.\nI hate billing.');
  await desk.addRoot('papers');
  await desk.connect();
  await desk.settle();
  desk.talk('papers', [{ call: { command: 'grep -rh billing ~' } }, { output: 'I hate billing.' }, { reply: PLAN }]);
  t.same(await desk.heard('papers'), []);
});

t.test('a seal of format 1 whose folder was renamed holds for the new repositories beside it', async (t) => {
  const desk = await Desk.opened(t);
  for (const project of ['acme-2026', 'shop']) desk.repository(`work/${project}`);
  await desk.connect();
  desk.talk('work/shop', [HOLD]);
  await desk.settle();
  desk.services.store.sql('INSERT INTO seals (project) VALUES (?)').run(desk.path('work/acme'));
  await desk.restart();
  desk.talk('work/acme-2026', [PLAN]);
  t.same([await desk.heard(), await desk.heard('work/acme-2026')], [[HOLD], [HOLD, PLAN]]);
});

t.test('a look that only a later reading of a transcript finds reaches back to the replies after it', async (t) => {
  const desk = await twoProjects(t);
  const journal = desk.write('Journal/one.md', 'A long day.');
  const replies = [CART, 'Their nightly job groups all the bills.', PLAN];
  const turns = (first, second) => [
    { reply: replies[0] },
    { output: first },
    { reply: replies[1] },
    { output: second },
    { reply: replies[2] },
  ];
  const session = { id: 'again', cwd: desk.path('work/shop') };
  hold(desk, 'claude-code', session, turns('Nothing.', 'Nothing.'));
  t.same(await desk.heard('work/shop'), replies);
  hold(desk, 'claude-code', session, turns(desk.write('work/acme/plan.md', ''), journal));
  t.same(
    (await desk.all()).map(({ reason }) => reason),
    [null, 'sealed', 'contained'],
  );
});

t.test('a restore contains what followed a look at a journal, and nothing else of that project', async (t) => {
  const desk = await Desk.opened(t);
  desk.repository('shop');
  desk.write('Journal/monday.md', 'Monday was slow.');
  await desk.connect();
  await desk.addRoot('Journal');
  desk.talk('shop', [CART]);
  await desk.settle();
  const { backup_id: backup } = await desk.run('backup create');
  desk.talk('shop', [{ call: { command: 'cat ~/Journal/monday.md' } }, { reply: 'The index is rebuilt nightly.' }]);
  await desk.settle();
  await desk.approve('backup restore', { backup });
  t.same(await desk.heard('shop'), [CART]);
});

t.test('a journal that was moved to another disk after a backup is still known when that is restored', async (t) => {
  const desk = await Desk.opened(t);
  desk.write('papers/Journal/one.md', PLAN);
  await desk.addRoot('papers');
  await desk.settle();
  const { backup_id: backup } = await desk.run('backup create');
  MOVES['copied and deleted'](desk.path('papers/Journal'), desk.path('papers/old'));
  desk.write('papers/old/two.md', CART);
  await desk.settle();
  rmSync(desk.path('papers/old/one.md'));
  await desk.approve('backup restore', { backup });
  desk.write('papers/old/three.md', FENCE);
  t.same(await desk.heard(), []);
});
