import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import t from 'tap';
import { Files } from '../../src/memory/files.ts';
import { applicationsFolder } from '../../src/platform/assistant-folders.ts';
import { privacyAdvice, refusalOf } from '../../src/platform/refusals.ts';
import { Store } from '../../src/store/store.ts';
import { Hosted, refusal } from '../support/in-process.js';
import { Scratch } from '../support/scratch.js';
import { hold, personOf } from './client-records.js';

const dory = await Hosted.onboarded(t);
const person = personOf(dory);

t.test('pausing stops the reading, disabling also the saying, and only the person resumes', async (t) => {
  const say = (id) => hold(dory, 'codex', { id }, [{ prompt: `Typed ${id}.` }]);
  say('first');
  const { source_id: sourceId } = await person.connect('codex');
  const state = async (verb) => (await person.cli.ask(`source ${verb}`, { sourceId })).state;
  await person.idle();
  t.equal(await state('pause'), 'paused');
  say('second');
  await dory.restart();
  t.same(await person.heard(), ['Typed first.']);
  t.same([await state('disable'), await state('pause')], ['disabled', 'disabled']);
  t.same(await person.heard(), []);
  t.match(await refusal(state('resume')), { code: 'HUMAN_ACTION_REQUIRED' });
  t.same(await person.heard(), []);
  await person.approved('source resume', { sourceId });
  t.same(await person.heard(), ['Typed first.', 'Typed second.']);
  t.same([await state('remove'), await state('disable')], ['removed', 'removed']);
});

t.test('only what is read can be paused, and only Notion takes a token', async (t) => {
  await person.approved('remember', { text: 'I prefer tabs.' });
  const { source_id: sourceId } = (await person.cli.ask('source status', {})).sources.at(-1);
  for (const verb of ['source pause', 'source authorize'])
    t.match(await refusal(person.cli.ask(verb, { sourceId })), { code: 'SOURCE_NOT_APPLICABLE' });
});

t.test("status gives progress and reasons, and dates only within the caller's reach", async (t) => {
  const held = (id, at, cwd) => hold(dory, 'claude-code', { id, at, cwd }, [{ prompt: `Typed ${id}.` }]);
  held('early', '2025-01-05T12:00:00Z', dory.path('Journal'));
  held('middle', '2026-02-01T12:00:00Z', dory.home);
  fs.appendFileSync(held('late', '2026-03-01T12:00:00Z', dory.home), 'not json\n');
  const { source_id } = await person.connect('claude-code');
  const status = await person.status(source_id);
  t.match(status, { progress: { read: 3, total: 3 }, covers: { from: /^2026-02-01/, to: /^2026-03-01/ } });
  t.same(status.problems, []);
  t.match((await person.approved('source status', { reveal: true })).sources.at(-1), {
    covers: { from: /^2025-01-05/ },
    problems: [{ file: /late\.jsonl$/, line: 2 }],
  });
  const { stdout } = await dory.dory('source status --human');
  t.match(stdout, /2026-02-01 to 2026-03-01[\s\S]*\n {2}Skipped 1 as not_json: It is not valid JSON/);
});

t.test('a folder that the privacy settings of macOS block is refused as that', async (t) => {
  const blocked = Object.assign(new Error(), { code: 'EPERM' });
  t.equal(refusalOf(blocked, 'linux').cause, 'forbidden');
  t.teardown(syncBuiltinESMExports);
  t.intercept(process, 'platform', { value: 'darwin' });
  t.capture(fs, 'opendirSync', () => {
    throw blocked;
  });
  syncBuiltinESMExports();
  t.match(await refusal(person.cli.ask('source add-root', { folder: dory.home })), {
    message: /is blocked by macOS/,
    hint: `allow node (${fs.realpathSync(process.execPath)}) under`,
  });
  t.match(privacyAdvice(true), 'allow Dory.app under');
  t.notMatch(privacyAdvice(true), 'node');
});

t.test('a file that iCloud has evicted is blocked, and is tried again at the next start', async (t) => {
  const code = 'Unknown system error -11';
  const evicted = refusalOf({ code }, 'darwin');
  t.match(evicted, { cause: 'blocked', message: /iCloud.*dory daemon install/ });

  const store = new Store('unused', null);
  t.teardown(() => store.close());
  store.sql('PRAGMA foreign_keys = OFF').run();
  const files = new Files(store);
  const problems = { now: evicted, earlier: refusalOf({ code }, 'linux'), other: refusalOf({ code: 'EIO' }) };
  for (const [path, problem] of Object.entries(problems))
    files.save('notes', { path, stamp: '1', bookmark: null, problems: [problem] });
  files.retryBlocked();
  t.same(store.sql('SELECT path FROM files WHERE stamp IS NULL ORDER BY path').pluck().all(), ['earlier', 'now']);
});

t.test('discovery is for the person, and names what lies in the usual places', async (t) => {
  const home = await Scratch.onboarded(t);
  const env = { CODEX_HOME: home.path('codex') };
  hold(home, 'codex', { id: 'c' }, [{ prompt: 'Typed.' }]);
  for (const name of [
    '.claude/projects/p/s.jsonl',
    '.claude/projects/p/s/subagents/agent.jsonl',
    'Documents/Notes/Ana’s vault/.obsidian/app.json',
    'far/away/down/vault/.obsidian/app.json',
    'Downloads/data-2026-03-02-batch-0000.zip',
    'Downloads/export/conversations.json',
    'Downloads/holiday.zip',
  ])
    home.write(name, '');
  const vaults = { a: { path: home.path('far/away/down/vault') } };
  home.write(`${applicationsFolder(home.env)}/obsidian/obsidian.json`, JSON.stringify({ vaults }));
  const { source_id } = await home.person('source connect --kind claude-code');

  const asked = await home.dory('source discover');
  t.same([asked.code, asked.stdout], [4, '']);
  const { found } = await home.person('source discover', { env });
  t.same(
    found.map(({ argv, conversations, source_id }) => [
      argv.join(' ').replace(home.home, '~'),
      conversations,
      source_id,
    ]),
    [
      ['dory source connect --kind claude-code --path ~/.claude', 1, source_id],
      ['dory source connect --kind codex --path ~/codex', 1, null],
      ['dory source add-root ~/far/away/down/vault', null, null],
      ['dory import ~/Downloads/data-2026-03-02-batch-0000.zip', null, null],
      ['dory import ~/Downloads/export', null, null],
      ['dory source add-root ~/Documents/Notes/Ana’s vault', null, null],
    ],
  );
  const { kinds } = await home.ask('source registry');
  t.same(
    kinds.map(({ kind }) => kind),
    ['claude-code', 'codex', 'gemini-cli', 'cursor', 'notion', 'folder', 'import'],
  );
});
