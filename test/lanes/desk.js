// A daemon in this process with the person at hand, and a model server whose every reply a test decides.
import { EventEmitter, once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { Hosted, refusal } from '../support/in-process.js';
import { PASSPHRASE } from '../support/scratch.js';

export async function desk(t) {
  const dory = await Hosted.onboarded(t);
  let files = 0;
  const agent = (verb, input = {}) => dory.as('cli', { route: 'cli' }).ask(verb, input);
  const sign = async (intent, secrets) =>
    (await agent('approver sign', { intents: [intent], passphrase: PASSPHRASE, secrets })).approved[0].answer;
  const file = async (verb, input) => {
    const error = await refusal(agent(verb, input));
    if (error.code !== 'HUMAN_ACTION_REQUIRED') throw Object.assign(new Error(error.message), { body: error });
    return (await agent('approve list', { intent: error.details.intent })).intents[0];
  };
  const person = async (verb, input, ...secrets) => sign((await file(verb, input)).intent, secrets);
  const write = (name, messages) =>
    dory.write(name, messages.map((each) => `${JSON.stringify(each.text ? each : { text: each })}\n`).join(''));
  return {
    dory,
    agent,
    file,
    sign,
    person,
    write,
    load: (messages, flags = { domain: 'work' }) =>
      person('import', { file: write(`in/${++files}.jsonl`, messages), ...flags }),
    heard: async () => (await agent('brain list', { limit: 1000 })).atoms.reverse(),
    held: async () => (await person('brain list', { limit: 1000, reveal: true })).atoms.reverse(),
    idle: () => agent('wait memory', { until: 'idle', timeout: 120 }),
  };
}

export const texts = (atoms) => atoms.map(({ text }) => text);

/** A reply in the OpenAI format that costs 100 tokens. */
export function completion(content, more = {}) {
  const message = { role: 'assistant', content: typeof content === 'string' ? content : JSON.stringify(content) };
  const usage = { prompt_tokens: 80, completion_tokens: 20 };
  return { body: { choices: [{ message, finish_reason: 'stop' }], usage, ...more } };
}

/** `reply(call, response)` gives `{ status, headers, body }`, or nothing to leave the call open. */
export async function modelServer(t) {
  const mock = Object.assign(new EventEmitter(), { calls: [], listings: [], models: ['tiny'] });
  const server = createServer(async (request, response) => {
    const raw = await text(request).catch(() => null);
    if (raw === null) return;
    const call = { path: request.url, headers: request.headers, raw, body: raw && JSON.parse(raw) };
    const listing = request.method === 'GET';
    (listing ? mock.listings : mock.calls).push(call);
    const reply = listing
      ? (mock.listing ?? { body: { data: mock.models.map((id) => ({ id })) } })
      : await mock.reply(call, response);
    if (!listing) mock.emit('call', call);
    if (!reply) return;
    const { status = 200, headers, body = {} } = reply;
    response.writeHead(status, { connection: 'close', ...headers });
    response.end(typeof body === 'string' ? body : JSON.stringify(body));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  mock.url = `http://127.0.0.1:${server.address().port}`;
  mock.close = () => server.close().closeAllConnections();
  t.teardown(mock.close);
  return mock;
}
