import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import t from 'tap';
import { Hosted } from '../support/in-process.js';
import { ENGINE, probe } from './engine.js';

t.setTimeout(300_000);
const FAILS = /\[[1-9]\d*\]$/;
const dory = await Hosted.onboarded(t);

function repository(name, hidden) {
  for (const file of ['src/journal/entry.ts', 'src/journal/README.md', 'messages/en.json'])
    dory.write(`${name}/${file}`, 'code\n');
  for (const file of hidden) dory.write(`${name}/${file}`, 'CANARY\n');
  const cwd = dory.path(name);
  const git = (...words) => execFileSync('git', words, { cwd, env: dory.env, encoding: 'utf8' });
  git('init', '-q');
  git('config', 'user.name', 'Ana');
  git('config', 'user.email', 'ana@example.com');
  git('add', '-A');
  git('commit', '-qm', 'Start');
  return { cwd, git };
}

for (const [name, mount] of [
  ['shop', '.:rw'],
  ['moved', '.:/workspace:rw'],
]) {
  t.test(`with ${mount}, code is in sight, and what is hidden is neither written nor deleted`, ENGINE, async (t) => {
    const hidden = ['Journal/a day.md', 'src/journal/2024-05-01.md', 'Mail/ana.txt'];
    const { cwd, git } = repository(name, hidden);
    await dory.person(['source', 'add-root', cwd]);
    const snippets = {
      code: 'cat src/journal/* messages/en.json 2>/dev/null',
      create: 'echo lost > Journal/new.md',
      reopen: 'chmod 755 Journal',
      append: 'echo lost >> src/journal/2024-05-01.md',
      walk: 'find . >/dev/null',
      status: 'git status --porcelain && git diff HEAD',
      all: 'echo one >> src/journal/entry.ts && git commit -qam One',
      named: 'echo two >> src/journal/entry.ts && git -C src commit -qm Two ..',
      added: 'echo new > src/journal/new.ts && git add -A && git commit -qm Three',
      stash: 'echo gone >> src/journal/new.ts && git stash -q && git status --porcelain',
    };
    const seen = await probe(dory, ['--mount', mount], snippets, { cwd });
    t.match(seen, { code: /^(code\n){3}\[/, create: FAILS, reopen: FAILS, append: FAILS });
    for (const step of ['walk', 'status', 'all', 'named', 'added', 'stash']) t.equal(seen[step], '[0]', step);
    t.equal(git('diff', '--name-status', 'HEAD~3'), 'M\tsrc/journal/entry.ts\nA\tsrc/journal/new.ts\n');
    t.equal(git('status', '--porcelain'), '');
    t.notMatch(git('ls-files', '-t'), /^S/m, 'no mark is left in the index');
    for (const file of hidden) t.equal(readFileSync(`${cwd}/${file}`, 'utf8'), 'CANARY\n');
  });
}

t.test("a git that is not the sandbox's own commits no deletion either", ENGINE, async (t) => {
  const { cwd, git } = repository('plain', ['Diary/day.md']);
  const commit = 'PATH=/usr/bin:/bin; echo one >> src/journal/entry.ts; git add -A; git commit -qam One';
  await probe(dory, '--mount .:rw', { commit }, { cwd });
  t.equal(git('diff', '--name-status', 'HEAD~1'), 'M\tsrc/journal/entry.ts\n');
});

t.test('git fails when it would have to change a hidden file', ENGINE, async (t) => {
  const { cwd, git } = repository('branches', ['Diary/day.md']);
  git('switch', '-qc', 'later');
  dory.write('branches/Diary/day.md', 'A later entry.\n');
  git('commit', '-qam', 'Later');
  git('switch', '-q', '-');
  const snippets = { switched: 'git switch later', merged: 'git merge later', reset: 'git reset --hard later' };
  const seen = await probe(dory, '--mount .:rw', snippets, { cwd });
  t.match(seen, { switched: FAILS, merged: FAILS, reset: FAILS });
  t.equal(git('status', '--porcelain'), '');
});
