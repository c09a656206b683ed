import { execFileSync } from 'node:child_process';
import { mkdirSync, renameSync, rmSync } from 'node:fs';
import t from 'tap';
import { watches } from '../../src/platform/resources.ts';
import { holdWork } from '../continuity/work.js';
import { Hosted } from '../support/in-process.js';
import { eventually } from '../support/scratch.js';

const s = await Hosted.onboarded(t);
const note = (name, subject) => s.write(`notes/${name}`, `The ${subject} service listens on its own port.\n`);
note('api/gateway.md', 'gateway');
note('ops/backup.md', 'backup');
s.write('notes/.gitignore', 'out/\n');
for (let at = 0; at < 40; at++) note(`out/${at}/report.md`, 'generated');
const before = watches().used;
await s.person('source add-root notes --domain work');
await s.idle();

/** The files that each scan from now on has listed. */
const scans = [];
const { reading } = s.services;
const { listed } = reading;
reading.listed = (source, listing, scope) => {
  scans.push(listing.files.map(({ path }) => path.slice(s.home.length + 1)));
  listed(source, listing, scope);
};

const git = (cwd, ...args) => execFileSync('git', ['-c', 'user.name=Sam', ...args], { cwd: s.path(cwd), env: s.env });
const holds = async (subject) => (await s.listed()).some((text) => text.includes(subject));
const comes = (subject) => eventually(() => holds(subject));
const goes = (subject) => eventually(async () => !(await holds(subject)));

t.test('only the paths that changed are looked at', async (t) => {
  for (let at = 0; at < 10; at++) s.write(`notes/api/${at}.o`, 'object code');
  note('out/3/more.md', 'generated');
  note('api/search.md', 'search');
  await comes('search');
  t.same(scans.splice(0), [['notes/api/search.md']]);

  renameSync(s.path('notes/api'), s.path('notes/services'));
  await eventually(async () => (await s.revealed()).some(({ origin }) => origin.conversation === 'services/search.md'));
  rmSync(s.path('notes/services/gateway.md'));
  await goes('gateway');
  t.notOk(scans.flat().includes('notes/ops/backup.md'));
  t.same([await holds('search'), await holds('backup'), await holds('generated')], [true, true, false]);
});

t.test('a tree that is made in one go is watched to its depth', async (t) => {
  execFileSync('mkdir', ['-p', s.path('notes/a/b/c/d')]);
  note('a/b/c/first.md', 'billing');
  await comes('billing');
  note('a/b/c/d/second.md', 'metrics');
  await comes('metrics');
  rmSync(s.path('notes/a'), { recursive: true });
  await goes('billing');
  t.notOk(scans.flat().includes('notes/ops/backup.md'));
});

t.test('what the source ignores is not watched, until it is no longer ignored', async (t) => {
  if (process.platform === 'linux') t.ok(watches().used - before < 20);
  s.write('notes/.gitignore', 'ops/\n');
  await Promise.all([comes('generated'), goes('backup')]);
  note('out/7/later.md', 'mailer');
  t.ok(await comes('mailer'));
});

t.test('a folder that takes the place of another is watched to its depth', async (t) => {
  const names = ['copied', 'moved', 'swapped'];
  for (const name of names) note(`${name}/guide/setup.md`, `${name}-first`);
  await Promise.all(names.map((name) => comes(`${name}-first`)));
  const script = `cp -R copied ../a && rm -r copied && cp -R ../a copied
    cp -R moved ../b && rm -r moved && mv ../b moved
    cp -R swapped ../c && mv swapped ../d && mv ../c swapped`;
  execFileSync('sh', ['-ec', script], { cwd: s.path('notes') });
  // A scan follows each change, and would find the next edit without any watch.
  for (const edit of ['second', 'third', 'fourth', 'fifth', 'sixth']) {
    if (edit === 'fourth') rmSync(s.path('d'), { recursive: true });
    for (const name of names) note(`${name}/guide/setup.md`, `${name}-${edit}`);
    t.ok(await Promise.all(names.map((name) => comes(`${name}-${edit}`))));
  }
});

t.test('many files that change at once are all read', async (t) => {
  const change = (version) => {
    for (let at = 0; at < 150; at++) note(`many/${at}.md`, `shard${at}${version}`);
    return eventually(async () => (await s.listed()).filter((text) => text.includes(version)).length === 150);
  };
  await change('old');
  await change('new');
  t.notOk((await s.listed()).some((text) => /shard\d+old/.test(text)));
  rmSync(s.path('notes/many'), { recursive: true });
  t.ok(await goes('shard'));
});

t.test('a new transcript is read without listing the others', async (t) => {
  const held = (id) =>
    holdWork(s, { id, cwd: s.path('shop') }, [{ prompt: `Add a health check to the ${id} service.` }]);
  held('basket');
  await s.person('source connect --kind claude-code --domain work');
  await s.idle();
  scans.length = 0;
  held('checkout');
  await comes('checkout');
  t.same(scans, [['.claude/projects/work/checkout.jsonl']]);
});

t.test('a folder is watched that was gone when its rule went', async (t) => {
  await s.restart();
  await s.idle();
  rmSync(s.path('notes/ops'), { recursive: true });
  s.write('notes/.gitignore', '');
  note('marker.md', 'marker');
  await comes('marker');
  note('ops/pager.md', 'pager');
  t.ok(await comes('pager'));
});

t.test('a new repository, and an ignore file above a source, are noticed', async (t) => {
  git('notes/ops', 'init', '--quiet');
  git('notes/ops', 'config', 'user.email', 'sam@example.com');
  git('notes/ops', 'commit', '--allow-empty', '-m', 'Move the rota to a weekly handover on Tuesdays');
  note('ops/alerts.md', 'alerts');
  t.ok(await comes('weekly handover'));
  await comes('alerts');
  s.write('notes/ops/.git/info/exclude', 'alerts.md\n');
  t.ok(await goes('alerts'));

  s.write('repo/docs/plans.md', 'The ledger service moves to its own database.\n');
  git('repo', 'init', '--quiet');
  await s.person('source add-root repo/docs --domain work');
  await s.idle();
  t.ok(await holds('ledger service'));
  s.write('repo/.doryignore', 'plans.md\n');
  t.ok(await goes('ledger service'));
  s.write('repo/docs/draft.md', 'The invoice service moves to its own queue.\n');
  await comes('invoice service');
  s.write('repo/.git/info/exclude', 'draft.md\n');
  t.ok(await goes('invoice service'));
});

t.test('every repository below a source is followed, however new it is and however many are newer', async (t) => {
  const start = (folder) => {
    git(folder, 'init', '--quiet');
    git(folder, 'config', 'user.email', 'sam@example.com');
  };
  const commit = (folder, message) => git(folder, 'commit', '--allow-empty', '-m', message);
  for (let at = 0; at < 12; at++) {
    s.write(`code/${at}/plan.md`, `The plan${at}x service has a queue of its own.\n`);
    start(`code/${at}`);
    commit(`code/${at}`, 'Start');
  }
  s.write('code/plain/plan.md', 'The plainer service has no repository yet.\n');
  await s.person('source add-root code --domain work');
  await s.idle();
  s.write('code/0/.git/info/exclude', 'plan.md\n');
  t.ok(await goes('plan0x'));
  commit('code/1', 'Keep the invoices for seven years in cold storage');
  t.ok(await comes('cold storage'));

  start('code/plain');
  s.write('code/plain/more.md', 'The marker service shows that the folder was looked at.\n');
  await comes('marker service');
  await s.idle();
  commit('code/plain', 'Send the reminders from a nightly batch');
  t.ok(await comes('nightly batch'));
  commit('code/plain', 'Retry the failed reminders after an hour');
  t.ok(await comes('after an hour'));
  s.write('code/plain/.git/info/exclude', 'plan.md\n');
  t.ok(await goes('plainer'));

  git('code/plain', 'worktree', 'add', '--quiet', s.path('aside'), '-b', 'sam/digest');
  for (const subject of ['weekly digest', 'monthly summary']) {
    await s.idle();
    commit('aside', `Send a ${subject} to every team lead`);
    t.ok(await comes(subject), 'a commit in a worktree');
  }
});

t.test('commits above a source are noticed, from the first on and after git has tidied up', async (t) => {
  s.write('mono/docs/plans.md', 'The tariff service moves to its own database.\n');
  git('mono', 'init', '--quiet');
  git('mono', 'config', 'user.email', 'sam@example.com');
  await s.person('source add-root mono/docs --domain work');
  const { files, sources } = s.services.memory;
  const { id } = sources.rootOf(s.path('mono/docs'));
  const stamp = () => files.stamps(id).get(s.path('mono/docs/plans.md'));
  for (const round of ['first', 'second', 'third']) {
    s.write('mono/docs/plans.md', `The tariff service moves in the ${round} quarter.\n`);
    await comes(`${round} quarter`);
    s.services.watching.scanAll();
    await s.idle();
    const uncommitted = stamp();
    git('mono', 'add', '.');
    git('mono', 'commit', '-m', 'Plan');
    t.ok(await eventually(() => stamp() !== uncommitted), round);
    git('mono', 'gc', '--quiet');
  }
});

t.test('the ignore files of a worktree hold for a source in it, as they do in the main one', async (t) => {
  s.write('trunk/.gitignore', 'private.md\n');
  git('trunk', 'init', '--quiet');
  git('trunk', 'config', 'user.email', 'sam@example.com');
  git('trunk', 'add', '.');
  git('trunk', 'commit', '-m', 'Start');
  s.write('trunk/.git/info/exclude', 'scratch.md\n');
  for (const [worktree, source] of [
    ['side', 'side/docs'],
    ['whole', 'whole'],
  ]) {
    git('trunk', 'worktree', 'add', '--quiet', s.path(worktree));
    for (const name of ['private', 'scratch', 'open'])
      s.write(`${worktree}/docs/${name}.md`, `The ${name}${worktree} service has a port of its own.\n`);
    await s.person(`source add-root ${source} --domain work`);
    await s.idle();
    t.same(await Promise.all(['private', 'scratch', 'open'].map((name) => holds(name + worktree))), [
      false,
      false,
      true,
    ]);
  }
  s.write('trunk/.git/info/exclude', 'scratch.md\nopen.md\n');
  t.ok((await goes('openside')) && (await goes('openwhole')));
});

t.test('a stray file among the worktrees stops no reading', async (t) => {
  s.write('code/2/.git/worktrees/desktop.ini', '');
  s.write('code/2/late.md', 'The latecomer service has a queue of its own.\n');
  t.ok(await comes('latecomer'));
});

t.test('a folder that becomes a vault is contained', async (t) => {
  mkdirSync(s.path('notes/services/.obsidian'));
  t.ok(await goes('search'));
});
