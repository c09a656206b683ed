import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, utimesSync } from 'node:fs';
import t from 'tap';
import { readDocument } from '../../src/sources/document.ts';
import { Hosted } from '../support/in-process.js';
import { hold, personOf } from './client-records.js';

const dory = await Hosted.onboarded(t);
const person = personOf(dory);
const SAVED = new Date('2026-05-30T12:00:00Z');

function repository(name) {
  dory.write(`${name}/.keep`, '');
  const run = (args, date) =>
    execFileSync('git', ['-c', 'user.name=Ana', '-c', 'user.email=ana@example.com', ...args], {
      cwd: dory.path(name),
      env: { PATH: process.env.PATH, HOME: dory.home, ...(date && { GIT_AUTHOR_DATE: date }) },
      stdio: 'pipe',
    });
  run(['init', '-b', 'main']);
  const commit = (year, files = {}) => {
    for (const [file, text] of Object.entries(files)) dory.write(`${name}/${file}`, text);
    run(['add', '.']);
    run(['commit', '-m', 'Write'], `${year}-03-02T12:00:00Z`);
  };
  return { git: (...args) => run(args), commit };
}

async function yearsOf(folder, file) {
  const path = dory.path(folder, file);
  utimesSync(path, SAVED, SAVED);
  const { items } = await readDocument(dory.path(folder), path, (text) => text);
  return items.map(({ at }) => new Date(at).getUTCFullYear());
}

t.test('each paragraph has the date of its commit, and uncommitted words that of the file', async (t) => {
  const { git, commit } = repository('shop');
  const old = '# Plan\n\nThe API uses Express,\nand has done so from the start.\n';
  commit(2023, { 'old name.md': `${old}\nWe use Redis.\n` });
  commit(2024, { 'old name.md': `${old}\nWe use Kafka.\n` });
  git('mv', 'old name.md', 'plän.md');
  commit(2025);
  git('clone', '.', '../clone');
  git('worktree', 'add', '../tree');
  dory.write('shop/plän.md', `${old}\nWe use Kafka.\n\nWe use Redis.\n`);
  t.same(await yearsOf('shop', 'plän.md'), [2023, 2024, 2026]);
  for (const copy of ['clone', 'tree']) t.same(await yearsOf(copy, 'plän.md'), [2023, 2024]);
});

t.test('a branch switch, or a file checked out from another branch, keeps its dates', async (t) => {
  const { git, commit } = repository('branches');
  commit(2022, { 'a.md': 'First.\n' });
  git('switch', '-c', 'side');
  commit(2024, { 'a.md': 'First.\n\nSecond.\n' });
  t.same(await yearsOf('branches', 'a.md'), [2022, 2024]);
  git('switch', 'main');
  t.same(await yearsOf('branches', 'a.md'), [2022]);
  git('checkout', 'side', '--', 'a.md');
  t.same(await yearsOf('branches', 'a.md'), [2022, 2024]);
});

t.test("a repository's config runs no program and changes no date", async (t) => {
  const { git, commit } = repository('configured');
  commit(2024, { 'a.md': 'First.\n', '.gitattributes': '*.md diff=own filter=own\n' });
  const program = dory.write('program', `#!/bin/sh\ntouch '${dory.path('ran')}'\n`);
  chmodSync(program, 0o755);
  for (const key of 'diff.external diff.own.textconv diff.own.command filter.own.clean core.pager core.fsmonitor gpg.program'.split(
    ' ',
  ))
    git('config', key, program);
  for (const key of ['log.showSignature', 'diff.noprefix', 'diff.own.binary']) git('config', key, 'true');
  dory.write('configured/a.md', 'First.\n\nSecond.\n');
  t.same(await yearsOf('configured', 'a.md'), [2024, 2026]);
  t.notOk(existsSync(dory.path('ran')));
});

t.test('neither an old commit nor a date in the future supersedes a prompt', async (t) => {
  const { commit } = repository('api');
  commit(2024, {
    'stack.md': 'The API uses Express.\n',
    'next.md': '---\ndate: 2062-01-01\n---\nWe moved the API to Koa.\n',
  });
  const prompt = 'We moved the API to Fastify.';
  hold(dory, 'claude-code', { id: 'one', cwd: dory.path('api') }, [{ prompt }]);
  await person.connect('claude-code');
  await person.approved('source add-root', { folder: dory.path('api'), domain: 'work' });
  const statusOf = async (words) => (await person.all()).find(({ text }) => text === words).status;
  t.equal(await statusOf('The API uses Express.'), 'superseded');
  t.equal(await statusOf(prompt), 'current');
  dory.now = Date.parse('2063-01-01');
  t.equal(await statusOf(prompt), 'superseded');
});
