import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { startDaemon } from '../../src/daemon/daemon.ts';
import { doryPaths } from '../../src/platform/paths.ts';
import { eventually, Scratch } from '../support/scratch.js';

const FILE = '.aider.dory/memory.md';
const CONFIG = '.aider.conf.yml';

const s = await Scratch.onboarded(t);
const read = (folder, name = FILE) => readFileSync(join(folder, name), 'utf8');
const git = (cwd, ...words) =>
  execFileSync('git', ['-c', 'user.name=Ana', '-c', 'user.email=ana@example.com', ...words], {
    cwd,
    env: s.env,
    encoding: 'utf8',
  });
const records = async () => (await s.ask('ledger list --for aider --limit 1000')).entries;
const idOf = async (word) => (await s.ask(`brain list --text ${word}`)).atoms[0].atom_id;

function folder(name) {
  mkdirSync(s.path(name), { recursive: true });
  return s.path(name);
}

const shop = folder('shop');
git(shop, 'init', '-q');
git(shop, 'commit', '-q', '--allow-empty', '-m', 'Start');
const excluded = read(shop, '.git/info/exclude');
const tools = ['Biome', 'Caddy', 'Deno', 'Emacs', 'Fish', 'Gradle'];
await s.import(
  tools.map((tool) => `I prefer ${tool} for daily work.`),
  '--domain work',
);
await s.import(['I prefer Odalys as my dance partner.'], '--domain personal');

t.test('adding needs the person, and writes a private, recorded file that git and the sources ignore', async (t) => {
  t.equal((await s.dory('projection add aider', { cwd: shop })).code, 4);
  t.notOk(existsSync(join(shop, FILE)));
  t.match(await s.person('projection add aider', { cwd: shop }), { state: 'current', owed: { length: 0 } });
  t.match(read(shop), /<dory-memory .*Biome.*<\/dory-memory>\n$/s);
  t.notMatch(read(shop), 'Odalys');
  t.equal(statSync(join(shop, FILE)).mode & 0o777, 0o600);
  t.match(read(shop, CONFIG), `read:\n  - "${join(shop, FILE)}"`);
  t.equal(git(shop, 'status', '--porcelain'), '');

  const { atoms } = await s.ask('status');
  s.write('shop/copy.md', read(shop));
  await s.person(`source add-root ${shop} --domain work`);
  await s.idle();
  t.equal((await s.ask('status')).atoms, atoms);
  t.match(await records(), { length: 1, 0: { route: 'projection' } }, 'a file that stays the same is recorded once');
});

t.test('every kind of narrowing has reached the file when its verb returns', async (t) => {
  const acme = folder('acme');
  const { atom_id } = await s.person('remember "I prefer Helix in the editor."  --domain work', { cwd: acme });
  await s.person(`suggestion accept ${atom_id} --everywhere`);
  const source = async (text) => (await s.import([text], '--domain work')).source_id;
  const [jujutsu, kitty] = [await source('I prefer Jujutsu to git.'), await source('I prefer Kitty as a terminal.')];
  for (const [word, narrow] of [
    ['Biome', () => s.ask('rule add --name Biome')],
    ['Caddy', async () => s.ask(`sever ${await idOf('Caddy')}`)],
    ['Deno', async () => s.person(`forget ${await idOf('Deno')}`)],
    ['Emacs', async () => s.person(`correct ${await idOf('Emacs')} --domain personal`)],
    ['Fish', () => s.ask('slash never Fish --assistant aider')],
    ['Helix', () => s.ask(`project seal ${acme}`)],
    ['Jujutsu', () => s.ask(`source set ${jujutsu} --contained`)],
    ['Kitty', () => s.ask(`source remove ${kitty}`)],
    ['Gradle', () => s.ask('permissions set aider --sharing nothing')],
  ]) {
    const before = read(shop).includes(word);
    await narrow();
    t.same([before, read(shop).includes(word)], [true, false], word);
  }
});

t.test('a preview shows only what the command line may hear too', async (t) => {
  await s.person('permissions set aider --sharing work,personal');
  t.match(read(shop), 'Odalys');
  const { stdout } = await s.dory('projection preview aider --human', { cwd: shop });
  t.match(stdout, 'Gradle');
  t.notMatch(stdout, /Odalys|Fish/);
  t.match(JSON.stringify(await s.person('projection preview aider --reveal', { cwd: shop })), 'Odalys');
});

t.test('it follows a document as that is written and deleted', async (t) => {
  const notes = s.write('shop/notes.md', 'We decided to use Litestream for backups.\n');
  t.ok(await eventually(() => read(shop).includes('Litestream')));
  rmSync(notes);
  t.ok(await eventually(() => !read(shop).includes('Litestream')));
});

t.test("a worktree keeps it out of git too, and the person's config is theirs to edit", async (t) => {
  git(shop, 'worktree', 'add', '-q', s.path('branch'));
  const cwd = folder('branch/odd [name]');
  s.write(join(cwd, CONFIG), '# Mine.\nread: STYLE.md\n');
  t.match((await s.person('projection add aider', { cwd })).owed, [/read:/]);
  t.equal(git(cwd, 'status', '--porcelain', '-uall').trim(), `?? "odd [name]/${CONFIG}"`);
  s.write(join(cwd, CONFIG), `read: [STYLE.md, ${FILE}]\n`);
  t.same((await s.ask('projection status')).projections[1].owed, []);

  t.match((await s.ask('projection remove aider', { cwd })).removed, { length: 1 });
  t.same(
    [existsSync(join(cwd, FILE)), existsSync(join(cwd, CONFIG)), existsSync(join(shop, FILE))],
    [false, true, true],
  );
});

t.test('a repository that is made later ignores it too, and it is removed where its folder has moved to', async (t) => {
  await s.person('projection add aider', { cwd: folder('young') });
  renameSync(s.path('young'), s.path('grown'));
  const cwd = s.path('grown');
  git(cwd, 'init', '-q');
  git(cwd, 'add', '-A');
  t.notMatch(git(cwd, 'ls-files'), 'memory.md');
  t.match((await s.ask('projection remove aider', { cwd })).removed, { length: 1, 0: { path: join(cwd, FILE) } });
  t.same([existsSync(join(cwd, '.aider.dory')), existsSync(join(cwd, CONFIG))], [false, false]);
});

t.test('it overwrites no file and follows no link that Dory did not write', async (t) => {
  const cwd = folder('plain');
  const add = async (where) => (await s.dory(`projection add aider --folder ${where}`)).error.code;
  const mine = s.write(join(cwd, FILE), 'Mine.\n');
  t.equal(await add(cwd), 'OPERATION_REFUSED');
  symlinkSync(s.path('nowhere'), join(folder('dangling'), '.aider.dory'));
  t.equal(await add(s.path('dangling')), 'OPERATION_REFUSED');
  t.equal(await add(s.doryHome), 'SOURCE_UNREADABLE');

  symlinkSync(mine, join(folder('linked/.git/info'), 'exclude'));
  await t.rejects(s.person('projection add aider', { cwd: s.path('linked') }), /OPERATION_REFUSED/);
  t.notOk(existsSync(s.path('linked', FILE)));

  rmSync(join(shop, FILE));
  symlinkSync(mine, join(shop, FILE));
  await s.ask('rule add --name Odalys');
  t.match((await s.ask('projection status')).projections, { length: 1, 0: { state: 'foreign' } });
  t.equal(read(cwd), 'Mine.\n');
  rmSync(join(shop, FILE));
});

t.test('a start mends the file, and it loses its lines even when no record can be written', async (t) => {
  await s.ask('daemon stop');
  const daemon = await startDaemon(doryPaths(s.env), Date.now);
  t.teardown(() => daemon.stop());
  t.match(read(shop), 'Gradle');

  const { store } = daemon.services;
  store.sql("CREATE TEMP TRIGGER full BEFORE INSERT ON ledger BEGIN SELECT raise(FAIL, 'full'); END").run();
  await s.ask('rule add --name Gradle');
  t.notMatch(read(shop), 'prefer');
  t.match((await s.ask('projection status')).projections, [{ state: 'failed' }]);
  store.sql('DROP TRIGGER full').run();
  t.match((await s.ask('projection status')).projections, [{ state: 'current' }]);
  t.match(read(shop), 'Emacs');

  await s.ask('projection remove aider');
  t.notOk(existsSync(join(shop, FILE)) || existsSync(join(shop, CONFIG)), 'removal leaves the repository as it was');
  t.equal(read(shop, '.git/info/exclude'), excluded);
});
