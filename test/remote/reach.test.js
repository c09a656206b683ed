import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { Client as FirstClient } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import t from 'tap';
import { http } from '../support/http.js';
import { Hosted, refusal } from '../support/in-process.js';
import { remoteClient } from '../support/remote.js';
import { eventually } from '../support/scratch.js';

const dory = await Hosted.onboarded(t);
const cli = dory.as('cli', { route: 'cli' });
await dory.import(['We moved the API to Fastify.'], '--domain work');
await dory.import(['My sister Ana prefers Fastify too.'], '--domain personal');
const PING = { jsonrpc: '2.0', id: 1, method: 'ping' };
const JSON_RPC = { 'content-type': 'application/json', accept: 'application/json, text/event-stream' };
const ping = async ({ url, token }, headers, body = PING) =>
  (await http(url, { body, headers: { ...JSON_RPC, authorization: `Bearer ${token}`, ...headers } })).status;
const create = (flags) => dory.person(`remote credential create ${flags}`);

/** A connection that has proved its credential and has not yet sent its body. */
async function halfSent({ url, token }) {
  const before = (await cli.ask('remote reach status', {})).connections;
  const socket = connect(new URL(url).port, '127.0.0.1').on('error', () => {});
  const headers = `Authorization: Bearer ${token}\r\nContent-Type: application/json\r\nContent-Length: 99`;
  socket.resume().write(`POST /mcp HTTP/1.1\r\nHost: localhost\r\n${headers}\r\n\r\n`);
  await eventually(async () => (await cli.ask('remote reach status', {})).connections > before);
  return { socket, closed: new Promise((resolve) => socket.once('close', resolve)) };
}

t.test('it is off until the person turns it on, and then on loopback', async (t) => {
  t.has(await dory.ask('remote reach status'), { state: 'off', url: null });
  t.equal((await dory.dory('remote reach on --port 0')).code, 4);
  t.equal((await dory.dory('remote credential create devbox')).code, 4);
  t.equal((await dory.dory('remote reach on --address devbox')).code, 2);
  t.equal((await dory.dory('remote reach on --host https://devbox')).code, 2);
  const { url } = await dory.person('remote reach on --port 0 --host Laptop.example.test');
  t.match(url, /^http:\/\/127\.0\.0\.1:\d+\/mcp$/);

  const taken = createServer().listen(0, '127.0.0.1').unref();
  await once(taken, 'listening');
  await t.rejects(dory.person(`remote reach on --port ${taken.address().port}`), /EADDRINUSE/);
  t.has(await dory.ask('remote reach status'), { state: 'on', url }, 'a port that is taken changes nothing');
  await dory.restart();
  t.equal(await eventually(() => ping({ url }).catch(() => null)), 401, 'it outlasts a restart');
});

t.test('a credential is an assistant of its own, shown once and stored hashed', async (t) => {
  const [work, mute] = [await create('devbox --sharing work'), await create('guest')];
  const stored = JSON.stringify(dory.services.store.sql('SELECT * FROM remote_credentials').all());
  t.notMatch(stored + JSON.stringify(await dory.ask('remote credential list')), work.token.slice(8));
  await t.rejects(create('devbox'), /has a credential already/);

  // Held connections would count below, so each client is closed with its own subtest.
  for (const mode of ['legacy', 'auto']) {
    await t.test(`the SDK's client, negotiating ${mode}`, async (t) => {
      const client = await remoteClient(t, work, { versionNegotiation: { mode } });
      t.same(
        (await client.listTools()).tools.map(({ name }) => name),
        ['dory_recall', 'dory_open', 'remember_this', 'dory_never_say'],
      );
      const { text, handles } = await client.call('dory_recall', { question: 'Fastify' });
      t.same([/We moved the API/.test(text), /Ana/.test(text)], [true, false]);
      t.match((await client.call('dory_open', { ref: handles[0] })).text, 'We moved the API');
      const other = await remoteClient(t, mute);
      t.same((await other.call('dory_recall', { question: 'Fastify' })).handles, []);
    });
  }
  const first = new FirstClient({ name: 'first', version: '1' });
  const requestInit = { headers: { authorization: `Bearer ${work.token}` } };
  await first.connect(new StreamableHTTPClientTransport(new URL(work.url), { requestInit }));
  t.match((await first.callTool({ name: 'dory_recall', arguments: { question: 'Fastify' } })).content[0].text, 'API');
  await first.close();

  const [entry] = (await dory.ask('ledger list --for remote-devbox')).entries;
  t.match(entry, { route: 'remote', verb: 'recall', atom_ids: { length: 1 } });
  t.equal((await refusal(dory.as('remote-devbox').ask('recall', { question: 'Fastify' }))).code, 'BAD_REQUEST');
});

t.test('a wrong token, host or origin, or too large a body, gets nothing', async (t) => {
  const made = await create('strict --sharing work --days 1');
  t.equal(await ping(made), 200);
  t.equal(await ping(made, { host: 'laptop.example.test' }), 200);
  t.equal(await ping({ ...made, token: `${made.token}x` }), 401);
  t.equal(await ping(made, { authorization: '' }), 401);
  t.equal(await ping(made, { host: 'rebound.example.test' }), 403);
  t.equal(await ping(made, { origin: 'https://page.example.test' }), 403);
  t.equal(await ping(made, { origin: 'null' }), 403);
  t.equal(await ping(made, {}, '{"jsonrpc":'), 400);
  t.equal(await ping(made, { 'content-length': 2 << 20 }, ' '), 413);
  t.equal(await ping({ ...made, url: made.url.replace('mcp', 'ask/recall') }), 404);
  dory.now += 24 * 3600_000;
  t.equal(await ping(made), 401);
  t.match((await dory.ask('remote credential list')).credentials.at(-1), { state: 'expired' });
});

t.test('revoking, or turning reach off, ends open connections at once', async (t) => {
  await dory.restart();
  const [lost, kept] = [await create('lost --sharing work'), await create('kept --sharing work')];
  const [first, second] = [await halfSent(lost), await halfSent(kept)];
  t.has(await dory.ask(`remote credential revoke ${lost.credential_id}`), { state: 'revoked' });
  await first.closed;
  t.same([await ping(lost), await ping(kept), second.socket.destroyed], [401, 200, false]);
  t.equal((await dory.dory('remote credential revoke crd_none')).error.code, 'NOT_FOUND');

  t.has(await dory.ask('remote reach off'), { state: 'off', connections: 0 });
  await second.closed;
  await t.rejects(ping(kept), { code: 'ECONNREFUSED' });
});
