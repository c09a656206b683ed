import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout } from 'node:timers/promises';
import t from 'tap';
import { holdWork } from '../continuity/work.js';
import { DORY, DORYD, eventually, ROOT, Scratch } from '../support/scratch.js';

const PREFERENCE = 'I prefer tabs to spaces in every repository.';
const STAGING = 'The staging cluster runs in Frankfurt on four nodes.';
const CANARY = 'My sister Odalys visits the staging cluster in Frankfurt.';
const ASKED = 'where does the staging cluster run?';

const s = await Scratch.onboarded(t);
await s.import([PREFERENCE, STAGING], '--domain work');
await s.import([CANARY], '--domain personal');

let conversations = 0;
const fresh = () => `conversation-${++conversations}`;
const start = (session_id, source = 'startup') => ({ hook_event_name: 'SessionStart', session_id, source });
const prompt = (session_id, prompt, more) => ({ hook_event_name: 'UserPromptSubmit', session_id, prompt, ...more });
const disclosures = async () => (await s.ask('status')).disclosures;

/** The hook's output, once its promise to the client is checked. */
async function hook(event, flags = '--assistant claude-code', options = {}) {
  const input = typeof event === 'string' ? event : JSON.stringify({ cwd: s.home, ...event });
  const { code, stdout, stderr } = await s.dory(`hook ${flags}`, { input, ...options });
  if (code !== 0 || stderr !== '') throw new Error(`The hook exited ${code}: ${stderr}`);
  return stdout;
}

const UNHURRIED = { NODE_OPTIONS: `--require ${JSON.stringify(join(ROOT, 'test/support/unhurried.cjs'))}` };

/** For an event that must add something. */
const answered = async (event, flags) => JSON.parse(await hook(event, flags, { env: UNHURRIED }));
const context = async (event, flags) => (await answered(event, flags)).hookSpecificOutput.additionalContext;

t.test('a conversation starts with the standing capsule, on record', async (t) => {
  const { hookSpecificOutput } = await answered(start(fresh()));
  t.equal(hookSpecificOutput.hookEventName, 'SessionStart');
  t.match(hookSpecificOutput.additionalContext, /^<dory-memory .*tabs to spaces.*<\/dory-memory>$/s);
  t.match((await s.ask('ledger list --limit 1')).entries, [{ assistant: 'claude-code', route: 'hook' }]);
});

t.test('a one-word question counts, a listing is not having heard, and Cursor is not answered twice', async (t) => {
  const id = fresh();
  await s.ask('brain list', { env: { CLAUDE_CODE_SESSION_ID: id } });
  t.match(await context(prompt(id, 'Where is the cluster?')), STAGING);

  const inCursor = () => ({ ...start(fresh()), cursor_version: '3.20' });
  await answered(inCursor());
  await s.ask('setup cursor');
  t.equal(await hook(inCursor()), '');
  await s.ask('setup cursor --uninstall');
});

t.test("doctor's recall is on record, and is not the assistant's last delivery", async (t) => {
  await s.dory('doctor');
  t.match((await s.ask('ledger list --limit 1')).entries, [{ route: 'doctor' }]);
  t.equal((await s.ask('explain --last')).delivery.route, 'hook');
});

t.test('a line is said once in a conversation, and again after a compaction', async (t) => {
  const id = fresh();
  await context(start(id));
  const said = await context(prompt(id, ASKED));
  t.match(said, STAGING);
  t.notMatch(said, 'Odalys');
  t.equal(await hook(prompt(id, ASKED)), '');
  t.equal(await hook(start(id, 'resume')), '', 'a resumed conversation still has its capsule');
  t.match(await context(prompt(fresh(), ASKED)), STAGING, 'another conversation has not heard it');
  t.match(await context(start(id, 'compact')), PREFERENCE);
  t.match(await context(prompt(id, ASKED)), STAGING);
});

t.test('what is no request, or finds nothing, adds nothing and leaves no record', async (t) => {
  const capsule = await context(prompt(fresh(), ASKED));
  const before = await disclosures();
  for (const event of [
    prompt(fresh(), 'write a haiku about otters'),
    prompt(fresh(), 'thanks'),
    prompt(fresh(), STAGING),
    prompt(fresh(), `<task-notification>${ASKED}</task-notification>`),
    prompt(fresh(), ASKED, { agent_id: 'a1' }),
    prompt(fresh(), `/dory recall ${ASKED}`),
    prompt(fresh(), `${ASKED}\n${capsule}`),
    prompt(fresh(), ASKED, { hook_event_name: 'Stop' }),
  ])
    t.equal(await hook(event), '', event.prompt.slice(0, 40));
  t.equal(await disclosures(), before);
});

t.test("a conversation's own turns are not echoed, and a prompt gets three lines at most", async (t) => {
  const queues = ['mail', 'billing', 'search', 'export'].map((name) => `The ${name} queue retries with backoff.`);
  await s.import([...queues, { conversation: 'mine', text: 'The ferry timetable parser is flaky.' }], '--domain work');
  t.equal(await hook(prompt('mine', 'fix the ferry timetable parser')), '');
  t.match(await context(prompt(fresh(), 'fix the ferry timetable parser')), 'flaky');
  t.equal((await context(prompt(fresh(), 'which queue retries with backoff?'))).match(/^#/gm).length, 3);
});

t.test('Gemini gets the standing capsule with its first prompt, and nothing at its start', async (t) => {
  const turn = (id, words) => prompt(id, words, { hook_event_name: 'BeforeAgent' });
  const id = fresh();
  t.equal(await hook(start(id), '--assistant gemini-cli'), '');
  t.match(await context(turn(id, 'hello there'), ''), PREFERENCE);
  t.match((await s.ask('ledger list --limit 1')).entries, [{ assistant: 'gemini-cli' }]);
  const second = await context(turn(id, ASKED), '');
  t.match(second, STAGING);
  t.notMatch(second, PREFERENCE);
});

t.test("Cursor gets its own reply, and no more than Cursor may hear under another's name", async (t) => {
  const cursor = (name, more) => ({ hook_event_name: name, conversation_id: fresh(), cursor_version: '3.20', ...more });
  t.match(await answered(cursor('sessionStart'), '--assistant=cursor'), { additional_context: PREFERENCE });
  t.match(await answered(cursor('beforeSubmitPrompt', { prompt: ASKED }), ''), {
    continue: true,
    additional_context: STAGING,
  });
  await s.ask('permissions set cursor --sharing nothing');
  t.same(JSON.parse(await hook(cursor('beforeSubmitPrompt', { prompt: ASKED }), '')), { continue: true });
  t.equal(await hook({ ...start(fresh()), cursor_version: '3.20' }), '');
});

t.test("a failed command is known from each client's own report, and one that worked is not", async (t) => {
  const error = 'Error: the walrus table is locked by another session';
  const cwd = s.path('seeds');
  mkdirSync(s.path('seeds/.git'), { recursive: true });
  const steps = [{ prompt: 'Seed it.' }, { run: 'node seed.js', fails: error }, { run: 'node seed.js --force' }];
  holdWork(s, { id: 'seeding', cwd }, steps);
  await s.person('source connect --kind claude-code --domain work');
  await s.idle();
  const event = (name, more) => ({
    hook_event_name: name,
    session_id: fresh(),
    cwd,
    tool_input: { command: 'node seed.js' },
    ...more,
  });
  const report = (rest) => event('AfterTool', { tool_response: { llmContent: `Output: ${error}${rest}` } });
  t.match(await context(event('PostToolUseFailure', { error: `Exit code 1\n${error}` })), '--force');
  t.match(await context(report('\nExit Code: 1'), '--assistant gemini-cli'), '--force');
  t.equal(await hook(report(''), '--assistant gemini-cli'), '');
  t.equal(await hook(event('PostToolUseFailure', { error, is_interrupt: true })), '');
  t.equal(await hook(event('PostToolUseFailure', { error, cursor_version: '3.20' })), '', 'Cursor may hear nothing');
});

t.test('the folder on standard input decides which sealed project is open', async (t) => {
  const cwd = s.path('acme');
  mkdirSync(s.path('acme/.git'), { recursive: true });
  await s.person('remember "The invoice exporter writes Parquet files." --domain work', { cwd });
  await s.ask(`project seal ${cwd}`);
  const question = 'what does the invoice exporter write?';
  t.notMatch(await hook(prompt(fresh(), question), '', { cwd }), 'Parquet');
  t.match(await context(prompt(fresh(), question, { cwd })), 'Parquet');
});

t.test('text that swells when escaped stays under the cap, in whole lines', async (t) => {
  const swollen = ['one', 'two', 'six'].map((name) => `Gearbox telemetry ${name} ${'\u0001'.repeat(450)} ends.`);
  await s.import(swollen, '--domain work');
  const reply = await answered(prompt(fresh(), 'gearbox telemetry please'));
  const said = reply.hookSpecificOutput.additionalContext;
  t.ok(Buffer.byteLength(JSON.stringify(reply)) < 9000);
  t.match(said, /ends\."\n<\/dory-memory>$/);
  t.equal((await s.ask('ledger list --limit 1')).entries[0].atom_ids.length, said.match(/^#/gm).length);
});

t.test('no input, flag or home makes it fail', async (t) => {
  for (const input of ['', 'not json', 'null', '[{}]', '{"prompt":7,"hook_event_name":{}}', '{'.repeat(20 << 20)])
    t.equal(await hook(input), '');
  for (const flags of ['--assistant person', '--assistant "no such"', '--assistant stranger --bogus --json'])
    t.notMatch(await hook(start(fresh()), flags), PREFERENCE);
  for (const DORY_HOME of [s.path('absent'), s.path('x'.repeat(200)), '/dev/null'])
    t.match(await hook(start(fresh()), '', { env: { DORY_HOME } }), /^$|did not load/);
  t.match(await context('', 'SessionStart'), PREFERENCE, 'the event may be a word');
  t.match(await context(prompt(fresh(), `${ASKED}${' '.repeat(1 << 20)}.`)), STAGING);
});

t.test('standard input that never closes does not hold it', async (t) => {
  const leftOpen = async (input) => {
    const child = spawn(process.execPath, [DORY, 'hook'], { env: s.env });
    child.stdin.write(input);
    const [stdout, [code]] = await Promise.all([text(child.stdout), once(child, 'exit')]);
    return { stdout, code };
  };
  t.same(await leftOpen('{"hook_event_name":'), { stdout: '', code: 0 });
  t.match(await eventually(async () => (await leftOpen(JSON.stringify(start(fresh())))).stdout), PREFERENCE);
});

t.test('the slash commands answer in text, as the assistant', async (t) => {
  const slash = (words, name = 'codex') => s.dory(`slash ${words} --assistant ${name}`);
  t.equal((await slash('last')).stdout, 'Dory has told codex nothing yet.\n');
  const { stdout } = await slash('recall where does the staging cluster run');
  t.match(stdout, /^<dory-memory .*four nodes/s);
  t.notMatch(stdout, 'Odalys');
  t.match((await slash('last')).stdout, /four nodes.*codex was last told.*<\/dory-memory>\n$/s);
  t.match((await slash('recall ""')).stdout, PREFERENCE);
  t.match((await slash('status')).stdout, 'codex hears work memory');

  await slash('recall staging cluster');
  t.match((await slash('never Frankfurt')).stdout, 'will not say that to codex');
  t.notMatch((await slash('last')).stdout, 'Frankfurt');
  t.match((await slash('recall staging cluster', 'zed')).stdout, 'Frankfurt');
  t.match((await slash('never Kestrel --all')).stdout, 'any assistant');
  await slash('never Osprey');
  t.equal((await slash('never Heron')).error.code, 'RATE_LIMITED');
  t.equal((await slash('never')).error.code, 'CLI_USAGE');
});

t.test('an opening capsule waits for a daemon that is held up, or that is starting', async (t) => {
  const opening = () => context(start(fresh()));
  const { pid } = await s.ask('status');
  process.kill(pid, 'SIGSTOP');
  const [held] = await Promise.all([opening(), setTimeout(600).then(() => process.kill(pid, 'SIGCONT'))]);
  t.match(held, PREFERENCE);

  await s.stop();
  s.write('.dory/doryd.pid', `${process.pid}\n`);
  const [started] = await Promise.all([
    opening(),
    setTimeout(400).then(() => spawn(process.execPath, [DORYD], { env: s.env, stdio: 'ignore' }).unref()),
  ]);
  t.match(started, PREFERENCE);
});

t.test('a hung or dead daemon lets the prompt through, an opening says so, and nothing counts as said', async (t) => {
  const { pid, disclosures: before } = await s.ask('status');
  const id = fresh();
  process.kill(pid, 'SIGSTOP');
  const replies = await Promise.all([hook(start(id)), hook(prompt(id, ASKED))]).finally(() =>
    process.kill(pid, 'SIGCONT'),
  );
  const told = (reply) => JSON.parse(reply).hookSpecificOutput.additionalContext;
  const NOT_LOADED = /^Dory's memory did not load.*$/;
  t.match(told(replies[0]), NOT_LOADED);
  t.equal(replies[1], '');
  t.equal(await disclosures(), before);
  t.match(await context(prompt(id, ASKED)), STAGING);

  process.kill(pid, 'SIGKILL');
  t.match(told(await hook(start(fresh()))), NOT_LOADED);
  const turn = (chat) => {
    const event = { hook_event_name: 'BeforeAgent', session_id: fresh(), prompt: ASKED };
    return hook({ ...event, transcript_path: s.write('chat.jsonl', chat) }, '--assistant gemini-cli');
  };
  t.match(told(await turn('{"sessionId":"1"}\n')), NOT_LOADED, 'Gemini CLI opens with its first prompt');
  t.equal(await turn('{"sessionId":"1"}\n{"type":"user"}\n{"type":"gemini"}\n'), '');
  const env = { DORY_HOME: s.path('never-made') };
  t.equal(await hook(start(fresh()), '', { env }), '', 'where Dory is not set up, nothing is missed');
});
