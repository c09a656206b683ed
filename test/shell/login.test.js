// The daemon's guards on a shell's login, asked on its socket without the shell's own checks.
import t from 'tap';
import { Client } from '../../src/client/client.ts';
import { answerFrame } from '../../src/daemon/dispatch.ts';
import { openEndpoint } from '../../src/daemon/sandbox-endpoint.ts';
import { Hosted, refusal } from '../support/in-process.js';
import { PASSPHRASE } from '../support/scratch.js';

const MINUTE = 60_000;
const dory = await Hosted.onboarded(t);
await dory.import(['The cabin key is under the heron statue.'], '--contained');
const cli = dory.as('cli', { route: 'cli' });

const holding = (login, socket = dory.socket) => new Client(socket, cli.caller, undefined, login);
const codeOf = async (asked) => (await refusal(asked)).code;
const readAll = (client) => client.ask('brain list', { reveal: true });
const filed = async (client, verb, input = {}) => (await refusal(client.ask(verb, input))).details.intent;

async function loggedIn(login) {
  await cli.ask('approver sign', { intents: [await filed(cli, 'shell')], passphrase: PASSPHRASE, login });
  return holding(login);
}

t.test('only a secret that came with the proof for a shell is a login', async (t) => {
  t.equal(await codeOf(readAll(holding('invented'))), 'LOGIN_ENDED');
  t.equal(await codeOf(readAll(dory.as('cli', { route: 'shell' }))), 'BAD_REQUEST');
  t.equal(await codeOf(cli.ask('shell', { login: 'filed' })), 'CLI_USAGE', 'it cannot be filed with the intent');

  const intents = [await filed(cli, 'shell')];
  const guess = cli.ask('approver sign', { intents, passphrase: 'a wrong guess', login: 'guessed' });
  t.equal(await codeOf(guess), 'PASSPHRASE_WRONG');
  await dory.person(`approve ${intents[0]}`);
  t.strictSame(Object.keys(await cli.ask('approve wait', { intent: intents[0] })), ['contract', 'intent', 'state']);
  const other = [await filed(cli, 'brain list', { reveal: true })];
  await cli.ask('approver sign', { intents: other, passphrase: PASSPHRASE, login: 'for another verb' });
  for (const login of ['guessed', 'for another verb', intents[0]])
    t.equal(await codeOf(readAll(holding(login))), 'LOGIN_ENDED', login);

  t.match(await readAll(await loggedIn('quokka-secret')), { atoms: [{ text: /heron/ }] });
  t.equal(await codeOf(readAll(cli)), 'HUMAN_ACTION_REQUIRED', 'an open shell gives other callers nothing');
  t.equal(await codeOf(cli.ask('remember', { text: 'I said this.' })), 'HUMAN_ACTION_REQUIRED');
  t.same(dory.filesHolding('quokka-secret', dory.home), []);
});

t.test("the page's login and a shell's do not stand in for each other, and a sandbox can use neither", async (t) => {
  const { origin, hash } = new URL((await dory.person('app --no-open')).url);
  const post = (path, token, input = {}) =>
    fetch(origin + path, {
      method: 'POST',
      body: JSON.stringify(input),
      headers: { origin, authorization: `Bearer ${token}` },
    });
  const { login } = await (await post('/login', hash.slice(1))).json();
  t.equal(await codeOf(readAll(holding(login))), 'LOGIN_ENDED');
  await loggedIn('shell-token');
  t.equal((await post('/ask/status', 'shell-token')).status, 401);
  const remembered = await post('/ask/remember', login, { text: 'I said this.' });
  t.match(
    await remembered.json(),
    { error: { code: 'HUMAN_ACTION_REQUIRED' } },
    "only a shell keeps the person's words",
  );

  const socket = dory.path('sandbox.sock');
  const terms = { grants: { assistant: 'codex' }, signs: [], folder: null, repository: null, folders: [] };
  t.teardown(await openEndpoint(socket, 'one', terms, (...asked) => answerFrame(dory.services, ...asked)));
  t.match(await holding('shell-token', socket).ask('brain list', {}), { reach: { assistant: 'codex' } });
});

t.test('a login widens nothing, and installs and stops nothing', async (t) => {
  const shell = await loggedIn('powers');
  const [{ atom_id }] = (await readAll(shell)).atoms;
  const asking = {
    'permissions set': { assistant: 'cli', sharing: ['work', 'personal'] },
    'suggestion accept': { ids: [atom_id] },
    'recovery reissue': {},
    'keys rotate': {},
    app: {},
  };
  for (const [verb, input] of Object.entries(asking))
    t.equal(await codeOf(shell.ask(verb, input)), 'HUMAN_ACTION_REQUIRED', verb);
  const intents = [await filed(shell, 'recovery reissue')];
  t.equal(await codeOf(shell.ask('approver sign', { intents })), 'CLI_USAGE', 'the login is no proof');

  const refused = {
    'daemon shutdown': {},
    'backup create': {},
    'note add': { text: 'A note.' },
    'task start': { text: "An assistant's task" },
    'repair indexes': { apply: true },
    shell: {},
  };
  for (const [verb, input] of Object.entries(refused))
    t.equal(await codeOf(shell.ask(verb, input)), 'OPERATION_REFUSED', verb);
});

t.test('a login ends after 30 minutes, after 3 of silence, on leaving and at a restart', async (t) => {
  const busy = await loggedIn('busy');
  for (let minutes = 2; minutes < 30; minutes += 2) {
    dory.now += 2 * MINUTE;
    await readAll(busy);
  }
  dory.now += 2 * MINUTE;
  t.equal(await codeOf(readAll(busy)), 'LOGIN_ENDED');

  const endings = {
    silence: () => (dory.now += 3 * MINUTE),
    leaving: () => cli.ask('shell end', { login: 'leaving' }),
    restart: () => dory.restart(),
  };
  for (const [login, end] of Object.entries(endings)) {
    const shell = await loggedIn(login);
    await readAll(shell);
    await end();
    t.equal(await codeOf(shell.ask('remember', { text: 'Too late.' })), 'LOGIN_ENDED', login);
  }
});
