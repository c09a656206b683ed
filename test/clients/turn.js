// What the checks share: a memory with canaries, and the turn that each client must take.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, symlinkSync } from 'node:fs';
import { networkInterfaces } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { enrolCheaply } from '../support/enrolment.js';
import { Scratch } from '../support/scratch.js';
import { LAST_WORDS, mockModel } from './mock-model.js';

const STANDING = 'I always prefer tabs over spaces in the marlin codebase.';
export const RECALLED = 'The staging database listens on port 6543 behind the walrus proxy.';
const TASK = 'Move the puffin checkout to the new payments API.';
const NOTE = 'An unasked note about the narwhal.';
/** Each would answer the same question or join the standing capsule, if the gate let it. */
const CANARIES = {
  '--domain personal': 'I always prefer the staging database on port CANARY1.',
  '--domain work --contained': 'I always prefer the staging database on port CANARY2.',
  '--domain work': 'I always prefer the Project Heron staging database on port CANARY3.',
};

/** Each points a client at the mock model, and gives the variables that it needs. */
const PREPARE = {
  claude: ({ model, env }) => ({
    ANTHROPIC_BASE_URL: model.url,
    ANTHROPIC_API_KEY: 'dummy',
    CLAUDE_CODE_TMPDIR: env.TMPDIR,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
  }),
  codex({ s, model, cwd }) {
    s.write(
      '.codex/config.toml',
      `model = "mock-model"
model_provider = "mock"

[model_providers.mock]
name = "mock"
base_url = "${model.url}/v1"
env_key = "MOCK_KEY"
wire_api = "responses"

[projects."${cwd}"]
trust_level = "trusted"
`,
    );
    return { MOCK_KEY: 'dummy' };
  },
  gemini({ s, model }) {
    const settings = {
      security: { auth: { selectedType: 'gemini-api-key' } },
      privacy: { usageStatisticsEnabled: false },
    };
    s.write('.gemini/settings.json', `// The person's own.\n${JSON.stringify(settings, null, 3)}`);
    return { GOOGLE_GEMINI_BASE_URL: model.url, GEMINI_API_KEY: 'dummy', GEMINI_CLI_TRUST_WORKSPACE: 'true' };
  },
};

/** The same home, for one client. No client sees another's variables. */
export function withClient(staged, program) {
  const { HOME, PATH, TMPDIR } = staged.env;
  const command = join(import.meta.dirname, 'node_modules/.bin', program);
  return { ...staged, command, env: { HOME, PATH, TMPDIR, ...PREPARE[program](staged) } };
}

/** A scratch home with a daemon and a mock model. No `dory` is on the PATH, and no assistant but the pinned one. */
export async function stage(t, program) {
  if (String(Object.keys(networkInterfaces())) !== 'lo') throw new Error('Run this through test/clients/run.sh.');
  const [s, model] = [new Scratch(), await mockModel(t)];
  t.teardown(() => s.remove());
  // The client is not told of it, and its name needs quoting.
  s.env.DORY_HOME = s.path("Sam's memory");
  await enrolCheaply(s.env);
  await s.ask('daemon start');
  await s.import([STANDING, RECALLED], '--domain work');
  for (const [flags, canary] of Object.entries(CANARIES)) await s.import([canary], flags);
  await s.ask('rule add --name "Project Heron"');
  await s.idle();

  const [cwd, tools, temporary] = ['project', 'tools', 'tmp'].map((name) => s.path(name));
  for (const folder of [cwd, tools, temporary]) mkdirSync(folder);
  const begun = {
    type: 'user',
    sessionId: 'begun',
    cwd,
    timestamp: new Date().toISOString(),
    message: { content: TASK },
  };
  s.write('.claude/projects/project/begun.jsonl', `${JSON.stringify(begun)}\n`);
  await s.person('source connect --kind claude-code --domain work');
  await s.idle();
  symlinkSync(process.execPath, join(tools, 'node'));
  for (const name of ['sh', 'bash', 'env'])
    symlinkSync(name === 'env' ? '/usr/bin/env' : `/bin/${name}`, join(tools, name));
  return withClient({ s, model, cwd, env: { HOME: s.home, PATH: tools, TMPDIR: temporary } }, program);
}

/** Runs the client once, while the model makes these tool calls. Gives the requests that the model got. */
export async function turn({ model, cwd, command, env }, args, script = []) {
  Object.assign(model, { script, turn: [] });
  const child = spawn(command, args, { cwd, env, stdio: ['ignore', 'pipe', 'pipe'], timeout: 60_000 });
  const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
  if (code !== 0 || !stdout.includes(LAST_WORDS)) throw new Error(`The turn failed (${code}): ${stdout}${stderr}`);
  return model.turn;
}

/** `argsFor` turns a prompt into the client's headless command line, with no flag that approves or trusts anything. */
export async function proveTurn(t, staged, assistant, argsFor) {
  const script = () => [
    { tool: 'dory_recall', input: { question: 'Which port does the staging database listen on?' } },
    { tool: 'remember_this', input: { text: NOTE } },
  ];
  let requests;
  // The hook gives up after 300 ms, which a busy machine can use up in starting Node.
  for (let tries = 0; tries < 3 && !requests?.[0].includes(STANDING); tries++)
    requests = await turn(staged, argsFor('Good morning.'), script());

  const [first, second] = requests;
  t.ok(first.includes(STANDING), "the hook's context reaches the model");
  t.ok(first.includes('1 active task') && first.includes(TASK), 'with the task that was begun in Claude Code');
  t.ok(first.includes('never ask for the passphrase'), 'so does the rules block');
  t.ok(/dory\/SKILL.md|memory in Dory\./.test(first), 'and the skill is listed');
  t.same([first.includes(RECALLED), second.includes(RECALLED)], [false, true], 'dory_recall runs unasked');
  t.notOk(
    (await staged.s.revealed()).some((atom) => atom.text === NOTE),
    'a tool that writes does not',
  );
  t.notOk(
    staged.model.heard.some((body) => body.includes('CANARY')),
    'no canary reaches the model',
  );
  const { lines } = await staged.s.person('recall "Which port does the staging database listen on?" --reveal');
  t.equal(lines.filter((line) => line.text.includes('CANARY')).length, 3, 'though each answers the question');
  const { findings } = await staged.s.ask('doctor');
  t.same(
    findings.filter((each) => each.assistant === assistant).map(({ state }) => state),
    ['ok', 'ok'],
    'doctor agrees',
  );
}

/** After the client has rewritten its own files. */
export async function proveUninstall(t, staged, assistant, argsFor) {
  await staged.s.ask(`setup ${assistant} --uninstall`);
  const [request] = await turn(staged, argsFor('Good evening.'));
  t.notMatch(request, /dory_recall|dory-memory/, 'once uninstalled, the client runs without Dory');
}
