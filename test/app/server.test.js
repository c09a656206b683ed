import t from 'tap';
import { http } from '../support/http.js';
import { Hosted, refusal } from '../support/in-process.js';
import { eventually, PASSPHRASE } from '../support/scratch.js';

const MINUTE = 60_000;
const dory = await Hosted.onboarded(t);
await dory.import(['We moved the API to Fastify.'], '--domain work');
await dory.import(['I dreamt of the Fastify API again.'], '--contained');
const EVERYTHING = { reveal: true };

async function newLink() {
  const { origin, hash } = new URL((await dory.person('app')).url);
  const post = (path, token, body = {}, headers = {}) =>
    http(origin + path, { body, headers: { origin, authorization: `Bearer ${token}`, ...headers } });
  return { origin, post, link: hash.slice(1) };
}

async function loggedIn() {
  const { origin, post, link } = await newLink();
  const { login } = JSON.parse((await post('/login', link)).text);
  const send = (verb, input, headers) => post(`/ask/${verb.replaceAll(' ', '/')}`, login, input, headers);
  const ask = async (verb, input) => JSON.parse((await send(verb, input)).text);
  return { origin, post, link, login, send, ask };
}

const isClosed = (origin) =>
  http(origin, { method: 'GET' }).then(
    () => false,
    ({ code }) => code === 'ECONNREFUSED',
  );

t.test('an agent that asks for the page never gets the link', async (t) => {
  const { code, error } = await dory.dory('app --prompt');
  t.equal(code, 4);
  const { approved } = await dory.person(`approve ${error.details.intent}`);
  t.match(approved[0].answer.url, /^http:\/\/127\.0\.0\.1:\d+\/#[\w-]{43}$/);
  t.notMatch(JSON.stringify(await dory.ask(`approve wait ${error.details.intent}`)), 'http');
  const posing = dory.as('cli', { route: 'app' });
  t.equal((await refusal(posing.ask('brain list', EVERYTHING))).code, 'BAD_REQUEST');
});

t.test('no link, another origin, a foreign Host and a reused link all get nothing', async (t) => {
  const { origin, post, link, login, send } = await loggedIn();
  t.match(await send('brain list', EVERYTHING), { status: 200, text: /dreamt/ });
  const refused = {
    'no token': [401, post('/ask/brain/list', '', EVERYTHING)],
    'a guess': [401, post('/login', 'a'.repeat(43))],
    'a reused link': [401, post('/login', link)],
    'a link as a login': [401, newLink().then((other) => post('/ask/brain/list', other.link, EVERYTHING))],
    'a login as a link': [401, post('/login', login)],
    'another origin': [403, send('brain list', EVERYTHING, { origin: 'http://127.0.0.1:1' })],
    'an empty origin': [403, send('brain list', EVERYTHING, { origin: '' })],
    'a foreign Host': [403, send('brain list', EVERYTHING, { host: `rebound.example.test:${new URL(origin).port}` })],
    'a foreign Host, for the page': [403, http(origin, { method: 'GET', headers: { host: 'rebound.example.test' } })],
    'another file': [404, http(`${origin}/%2e%2e/bundles/doryd.cjs`, { method: 'GET' })],
    'too much': [413, send('recall', ' ', { 'content-length': 2 << 20 })],
    'no JSON': [400, send('recall', '{')],
  };
  for (const [what, [status, response]] of Object.entries(refused)) t.has(await response, { status, text: '' }, what);
  const { headers } = await http(origin, { method: 'GET' });
  t.match(headers['content-security-policy'], /^default-src 'none'; script-src 'self';.*frame-ancestors 'none'/);
});

t.test('a login looks and narrows, and each widening needs its own proof', async (t) => {
  const { ask, send } = await loggedIn();
  const { answer } = await ask('gate preview', { question: 'Fastify API', for: 'codex', ...EVERYTHING });
  t.match(answer, { lines: [{ text: /We moved/ }], held_back: [{ text: /dreamt/, reason: 'contained' }] });
  t.match((await dory.ask('ledger list')).entries[0], { assistant: 'person', route: 'app', verb: 'gate preview' });
  t.same((await dory.ask('ledger list --answers')).entries, [], 'which is no answer to an assistant');
  t.has(await dory.ask('gate preview Fastify --for codex'), { lines: { length: 1 }, held_back: null });

  t.has((await ask('permissions set', { assistant: 'codex', sharing: [] })).answer, { sharing: [] });
  t.same((await dory.ask('gate preview Fastify --for codex')).lines, []);
  const { error } = await ask('permissions set', { assistant: 'codex', sharing: ['work'] });
  t.equal(error.code, 'HUMAN_ACTION_REQUIRED');
  const intents = [error.details.intent];
  t.ok((await ask('approver sign', { intents })).error);
  t.equal((await ask('approver sign', { intents, passphrase: 'not the one' })).error.code, 'PASSPHRASE_WRONG');
  t.match((await ask('approver sign', { intents, passphrase: PASSPHRASE })).answer.approved, [
    { verb: 'permissions set' },
  ]);

  for (const verb of ['app', 'recovery reissue'])
    t.equal((await ask(verb, {})).error.code, 'HUMAN_ACTION_REQUIRED', verb);
  for (const verb of ['daemon shutdown', 'approver enrol', 'uninstall', 'setup', 'constructor'])
    t.equal((await send(verb, {})).status, 404, verb);
});

t.test('links and logins run out, and then nothing listens', async (t) => {
  const late = await newLink();
  dory.now += 2 * MINUTE;
  const { origin, send } = await loggedIn();
  t.equal((await late.post('/login', late.link)).status, 401);
  for (let minutes = 2; minutes < 30; minutes += 2) {
    dory.now += 2 * MINUTE;
    t.equal((await send('status')).status, 200, `after ${minutes} minutes of use`);
  }
  dory.now += 2 * MINUTE;
  await send('status').then(
    ({ status }) => t.equal(status, 401),
    ({ code }) => t.match(code, /ECONN/),
  );
  await eventually(() => isClosed(origin));

  const left = await loggedIn();
  dory.now += 3 * MINUTE;
  const locking = await loggedIn();
  t.not(
    await left.send('status').then(
      ({ status }) => status,
      ({ code }) => code,
    ),
    200,
    'a page that was left',
  );
  await locking.post('/logout', locking.login).catch(() => {});
  await eventually(() => isClosed(locking.origin));
});
