import { appendFileSync, renameSync } from 'node:fs';
import t from 'tap';
import { refusal } from '../support/in-process.js';
import { eventually } from '../support/scratch.js';
import { desk, texts } from './desk.js';

const HOUR = 3_600_000;
const { dory, agent, person, write, load, heard, held, idle } = await desk(t);
const latest = async () => (await agent('log', { limit: 1 })).runs[0];
const hears = async (pattern) => texts(await heard()).filter((text) => pattern.test(text));
const holds = (pattern) => eventually(async () => (await hears(pattern)).length > 0).then(idle);

t.test('an import, a telling and a note are a run each', async (t) => {
  const many = Array.from({ length: 120 }, (_, at) => `We decided that job ${at} runs on the blue queue.`);
  const { source_id } = await load(many);
  dory.now += HOUR;
  await person('remember', { text: 'I prefer short functions.', domain: 'work' });
  await person('remember', { text: 'I prefer plain names.', domain: 'work' });
  const { runs, reach, disclosure_ref } = await agent('log');
  t.match(runs, [
    { kind: 'telling', source_kind: 'remembered', added: 1, atoms: [{ text: 'I prefer plain names.' }] },
    { kind: 'telling', added: 1 },
    { kind: 'import', source_id, added: 120, atoms: { length: 3 }, started_at: '2026-06-01T12:00:00Z' },
  ]);
  t.same([runs.length, reach.assistant], [3, 'cli']);
  t.equal((await agent('explain', { ref: disclosure_ref })).lines.length, 5, 'what it shows is on record');

  const first = await agent('log', { run: runs[2].run_id });
  const second = await agent('log', { run: runs[2].run_id, cursor: first.next_cursor });
  t.same(texts([...first.runs[0].atoms, ...second.runs[0].atoms]), many);
  t.equal(second.next_cursor, null);
  const page = await agent('log', { limit: 2 });
  t.same((await agent('log', { cursor: page.next_cursor })).runs, [runs[2]]);
  t.equal((await agent('log', { since: '2026-06-01T12:30:00Z' })).runs.length, 2);
  t.equal((await refusal(agent('log', { week: true, since: '2026-01-01' }))).code, 'CLI_USAGE');

  await dory.as('codex').ask('note add', { text: 'The build uses esbuild for the server bundle.' });
  t.match((await person('log', { reveal: true })).runs[0], { kind: 'telling', source_kind: 'notes', messages: 1 });
});

t.test('the log leaves out what the caller may not hear, and does not count it', async (t) => {
  const before = (await agent('log')).runs;
  await load(['The cottage has a green door.'], { domain: 'personal' });
  await load(['A page of the diary.'], { contained: true });
  t.same((await agent('log')).runs, before);
  const [diary] = (await person('log', { reveal: true })).runs;
  t.match(diary, { allowed: 0, atoms: [{ text: 'A page of the diary.', reason: 'contained' }] });
  t.same(await refusal(agent('log', { run: diary.run_id })), await refusal(agent('log', { run: 'run_invented' })));
  t.equal((await agent('revert', { runId: diary.run_id })).atoms, 0);

  await load(['The kiln service is in Go.', 'I was diagnosed with diabetes last week.']);
  await person('permissions set', { assistant: 'codex', topics: ['health'] });
  const { runs } = await agent('log', { limit: 1, for: 'codex' });
  t.match(runs, [{ added: 1, allowed: 1, messages: null, atoms: { length: 1, 0: { verdict: 'allowed' } } }]);
  t.match((await agent('log', { limit: 1, for: 'stranger' })).runs, [{ allowed: 0, atoms: [{ reason: 'sharing' }] }]);
});

t.test('a revert holds through imports, other settings and a restart, until the person undoes it', async (t) => {
  const file = write('otters.jsonl', ['The otter API is on port 81.', 'The otter worker is in Rust.']);
  await person('import', { file, domain: 'work' });
  const { run_id: runId } = await latest();
  const others = await hears(/^(?!The otter)/);
  t.hasStrict(await agent('revert', { runId }), {
    reverted: true,
    atoms: 2,
    undo: ['dory', 'revert', runId, '--undo'],
  });
  t.same(texts(await heard()), others);
  t.hasStrict(await latest(), { run_id: runId, reverted: true, added: 0, atoms: [] });
  t.equal((await agent('revert', { runId })).atoms, 0, 'twice is once');

  await dory.restart();
  appendFileSync(file, '{"text":"The otter deploy script runs the database migrations first."}\n');
  t.hasStrict(await person('import', { file, domain: 'work' }), { added: 1, known: 2 });
  t.hasStrict(await person('import', { file, domain: 'personal' }), { added: 0, known: 3 });
  await person('permissions set', { assistant: 'cli', sharing: ['work', 'personal'] });
  t.match(await hears(/otter/), { length: 1, 0: /deploy script/ });

  t.equal((await refusal(agent('revert', { runId, undo: true }))).class, 'human_turn_required');
  t.hasStrict(await person('revert', { runId, undo: true }), { reverted: false, atoms: 2, undo: null });
  t.equal((await hears(/otter/)).length, 3);
  await agent('permissions set', { assistant: 'cli', sharing: ['work'] });
  t.equal((await refusal(agent('revert', { runId: 'run_invented' }))).code, 'NOT_FOUND');
});

t.test('a sever and a revert are undone apart, and reverting a correction brings nothing back', async (t) => {
  await load(['The lynx queue holds 5 jobs.', 'The lynx cache holds 6 keys.']);
  const { run_id: runId, atoms } = await latest();
  const [queue, cache] = ['queue', 'cache'].map((word) => atoms.find(({ text }) => text.includes(word)).atom_id);
  await agent('sever', { atomId: queue });
  await agent('revert', { runId });
  await agent('sever', { atomId: cache });
  await person('correct', { atomId: queue, undo: true });
  t.same(await hears(/lynx/), []);
  await person('revert', { runId, undo: true });
  t.same(await hears(/lynx/), ['The lynx queue holds 5 jobs.']);
  await person('correct', { atomId: cache, undo: true });
  t.equal((await hears(/lynx/)).length, 2);

  await person('correct', { atomId: queue, text: 'The lynx queue holds 50 jobs.' });
  const correction = await latest();
  t.match(correction, { kind: 'correction', added: 1 });
  await agent('revert', { runId: correction.run_id });
  t.same(await hears(/lynx/), ['The lynx cache holds 6 keys.']);
});

t.test('what a forget leaves of a passage stays in its run', async (t) => {
  await load(['The marten build takes nine minutes. The marten deploy takes two.']);
  const { run_id: runId } = await latest();
  await load(['The marten build takes nine minutes.']);
  await person('forget', { atomId: (await latest()).atoms[0].atom_id });
  t.same(await hears(/marten/), ['The marten deploy takes two.']);
  await agent('revert', { runId });
  t.same(await hears(/marten/), []);
});

t.test('a reverted document stays so when its file goes and comes back', async (t) => {
  const path = dory.write('docs/voles.md', 'The vole service listens on port 82.');
  await person('source add-root', { folder: dory.path('docs'), domain: 'work' });
  await holds(/vole/);
  const first = await latest();
  dory.write('docs/stoats.md', 'The stoat service listens on port 83.');
  await holds(/stoat/);
  t.match(await latest(), { kind: 'reading', added: 1, atoms: [{ text: /stoat/ }] });

  await agent('revert', { runId: first.run_id });
  const voles = async () => texts(await held()).filter((text) => text.includes('vole')).length;
  const rescanned = () => dory.services.reading.scan(first.source_id) ?? idle();
  renameSync(path, dory.path('voles.md'));
  await rescanned();
  t.equal(await voles(), 0);
  renameSync(dory.path('voles.md'), path);
  await rescanned();
  t.same([await voles(), await hears(/vole/)], [1, []]);
  await person('revert', { runId: first.run_id, undo: true });
  t.equal((await hears(/vole/)).length, 1);
});

t.test('lines that arrive one at a time share a run for an hour', async (t) => {
  const file = write('live.jsonl', ['The weasel history begins here.']);
  const { source_id } = await person('import', { file, domain: 'work', watch: true });
  for (const [at, minutes] of [1, 20, 20, 30].entries()) {
    dory.now += minutes * 60_000;
    appendFileSync(file, `{"text":"The weasel shard ${at} is up."}\n`);
    await holds(new RegExp(`shard ${at}`));
  }
  const runs = (await agent('log')).runs.filter((run) => run.source_id === source_id);
  t.same(
    runs.map(({ kind, added }) => `${kind} ${added}`),
    ['conversations 1', 'conversations 3', 'import 1'],
  );
});

t.test('digest, yield and the week count what was read, kept and said', async (t) => {
  dory.now += 8 * 24 * HOUR;
  const { source_id } = await load(['The gannet index is rebuilt nightly.', 'The puffin feed is parsed hourly.']);
  for (const _ of [1, 2]) await dory.as('codex').ask('recall', { question: 'gannet index' });
  await person('recall', { question: 'puffin feed', reveal: true });
  await agent('brain list');
  await refusal(agent('remember', { text: 'Waiting for the person.' }));
  const digest = { runs: 1, read: 2, kept: 2, said: 1, answers: { codex: 2 }, tokens_spent: 0, waiting: 1 };
  t.hasStrict(await dory.ask('digest'), digest);
  t.same(
    (await dory.ask('yield')).sources.find((row) => row.source_id === source_id),
    { source_id, kind: 'import', messages_read: 2, atoms_kept: 2, atoms_said: 1, tokens_spent: 0 },
  );
  t.match(await dory.ask('log --week'), { runs: { length: 1 }, days: [{ runs: 1, added: 2 }] });
  const { stdout } = await dory.dory('log --week --human');
  t.match(stdout, /^DAY +RUNS +ATOMS\n.* 1 +2\n\nrun_\w+ .* import: .*\n +atm_\w+ +\w+ +The gannet index/);
  t.match(stdout, /--reveal shows you all\.\n$/);
  dory.now += 25 * HOUR;
  t.hasStrict(await agent('digest'), { runs: 0, read: 0, kept: 0, said: 0, waiting: 0 });
});
