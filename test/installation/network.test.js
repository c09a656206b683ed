import { execFileSync } from 'node:child_process';
import { X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import { connect } from 'node:net';
import t from 'tap';
import { readProfile, usesProxy } from '../../src/lanes/network/profile.ts';
import { Scratch } from '../support/scratch.js';

// No name under .test resolves: only the proxy below knows this hub.
const s = await Scratch.onboarded(t, { env: { HF_ENDPOINT: 'https://hub.example.test' } });
const [key, cert] = [s.path('hub.key'), s.path('root.pem')];
const subject = ['-subj', '/CN=Example Root', '-addext', 'subjectAltName=DNS:hub.example.test'];
const newKey = ['-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:P-256', '-nodes', '-keyout', key];
execFileSync('openssl', ['req', '-x509', ...newKey, '-out', cert, ...subject], { stdio: 'ignore' });

const asked = [];
const hub = createTlsServer({ key: readFileSync(key), cert: readFileSync(cert) }, (request, response) => {
  asked.push(request.url);
  response.writeHead(404, { connection: 'close' }).end();
});
const proxy = createServer().on('connect', (request, socket) => {
  socket.on('error', () => {});
  if (request.headers['proxy-authorization'] !== `Basic ${btoa('sam:osprey-42')}`)
    return socket.end('HTTP/1.1 407 No\r\n\r\n');
  socket.write('HTTP/1.1 200 OK\r\n\r\n');
  socket.pipe(connect(hub.address().port, '127.0.0.1').on('error', () => {})).pipe(socket);
});
for (const server of [hub, proxy]) await once(server.listen(0, '127.0.0.1').unref(), 'listening');
const address = `127.0.0.1:${proxy.address().port}`;
const whole = { proxy: `http://sam:osprey-42@${address}`, ca_files: ['root.pem'] };
const profile = (fields) => s.write('profile.json', JSON.stringify(fields));
const probe = async () => (await s.ask('network corporate status --active')).probes[0];

t.test('an agent may plan, and only the person applies the exact profile', async (t) => {
  const planned = await s.dory(`network corporate plan --file ${profile(whole)}`);
  t.match(planned.json, {
    state: 'planned',
    authorities: [{ subject: 'CN=Example Root' }],
    probes: [{ route: 'proxy' }],
  });
  const { code, error, stderr } = await s.dory('network corporate apply --file profile.json');
  t.equal(code, 4);
  t.notMatch(planned.stdout + stderr + JSON.stringify(await s.ask('approve list')), 'osprey');
  profile({ ...whole, proxy: `http://sam:other@${address}` });
  await t.rejects(s.person(`approve ${error.details.intent}`), /INTENT_CHANGED/);
  t.match(await s.ask('network corporate status'), { state: 'disabled', probes: [{ route: 'direct' }] });
  t.same(asked, []);
});

t.test('a probe names a refused login and an unknown authority', async (t) => {
  await s.person(`network corporate apply --file ${profile({ proxy: address })}`);
  t.has(await probe(), { result: 'failed', cause: 'PROXY_407' });
  await s.person(`network corporate apply --file ${profile({ proxy: whole.proxy })}`);
  t.has(await probe(), { result: 'failed', cause: 'DEPTH_ZERO_SELF_SIGNED_CERT' });
});

t.test('downloads go through the proxy after a restart, with nothing in the environment', async (t) => {
  await s.person(`network corporate apply --file ${profile(whole)}`);
  await s.ask('daemon restart');
  t.has(await probe(), { result: 'reached', route: 'proxy' });
  t.match(await s.dory('model fetch'), { error: { details: { cause: 'refused' } } });
  t.match(asked.at(-1), '/resolve/');
  t.same(s.filesHolding('osprey-42'), []);
  t.equal((await s.dory('network corporate disable')).code, 4);
  t.has(await s.person('network corporate disable'), { state: 'disabled', proxy: null });
});

t.test('a profile as people save it', async (t) => {
  const clean = readProfile(
    profile({ proxy: 'http://proxy.test:8080', no_proxy: ['a.test', 'b.test'], ca_files: [cert] }),
  );
  s.write('root.cer', new X509Certificate(readFileSync(cert)).raw);
  const typed =
    '\ufeff// From IT\r\n{"Proxy": " proxy.test:8080", "NO_PROXY": ".A.test; *.b.test", "ca_files": "root.cer",}\r\n';
  t.same(readProfile(s.write('typed.json', typed)), clean);
  const hosts = ['hub.test', 'nota.test', 'a.test', 'x.b.test', 'localhost:11434', '127.0.0.1', '[::1]:1234'];
  t.same(
    hosts.filter((host) => usesProxy(clean, new URL(`http://${host}`))),
    ['hub.test', 'nota.test'],
  );
  for (const [fields, cause] of [
    [{ proxy: 'socks5://proxy.test' }, /SOCKS/],
    [{ proxy: address, no_proxy: '10.0.0.0/8' }, /Ranges/],
    [{ 'my diary': 1 }, /^A profile has no fields but proxy, no_proxy, ca_files.$/],
    [{ ca_files: ['hub.key'] }, /File 1 .* no certificate/],
    [{ ca_files: ['gone.pem'] }, /ENOENT/],
    [{ ca_files: ['.'] }, /must be a file/],
    [[], /not one JSON object/],
    [{}, /neither/],
  ])
    t.throws(() => readProfile(profile(fields)), { message: cause });
});
