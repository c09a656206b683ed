import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import t from 'tap';
import { Hosted } from '../support/in-process.js';

const s = await Hosted.onboarded(t);
await s.import(['My name is Ines Barros.', 'I prefer Biome for linting.'], '--domain work');
s.write('shop/agent/SOUL.md', 'Be brief.\n');
const cwd = s.path('shop/agent');
const git = (...words) => execFileSync('git', words, { cwd, env: s.env });
const read = (name) => readFileSync(`${cwd}/${name}`, 'utf8');
const inState = async (wanted) =>
  (await s.ask('projection status')).projections.flatMap(({ files }) =>
    files.filter(({ state }) => state === wanted).map(({ name }) => name),
  );

t.test('a file that git tracks holds no memory, whenever it came to be tracked', async (t) => {
  git('init', '-q', '..');
  git('add', 'SOUL.md');
  for (const client of ['workspace', 'aider']) await s.person(['projection', 'add', client, '--folder', cwd]);
  t.equal(read('SOUL.md'), 'Be brief.\n');
  t.match(read('USER.md'), 'Ines');

  git('add', '-f', 'USER.md', '.aider.dory/memory.md');
  t.same(await inState('tracked'), ['SOUL.md', 'USER.md', '.aider.dory/memory.md']);
  t.notMatch(read('USER.md') + read('.aider.dory/memory.md'), /Ines|Biome/);

  git('rm', '-qf', '--cached', 'USER.md');
  t.notOk((await inState('tracked')).includes('USER.md'));
  t.match(read('USER.md'), 'Ines');
});

t.test('nothing is written when git cannot tell', async (t) => {
  s.write('shop/.git/index', 'damaged');
  t.ok((await inState('failed')).includes('USER.md'));
  t.notMatch(read('USER.md'), 'Ines');
});

t.test('commits ask macOS for a full sync', async (t) => {
  t.equal(s.services.store.sql('PRAGMA fullfsync').pluck().get(), 1);
});
