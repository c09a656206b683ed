import { spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  appendFileSync,
  chmodSync,
  existsSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { createInterface } from 'node:readline';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import t from 'tap';
import { followEvents } from '../../src/client/waiting.ts';
import { ANSWER_SCHEMAS } from '../../src/contract/answers/index.ts';
import { COMMANDS } from '../../src/contract/verb-table.ts';
import { BURST, MOST_AT_ONCE, MOST_NAMES, PER_SECOND, RateLimits } from '../../src/daemon/rate-limits.ts';
import { DAY } from '../../src/platform/clock.ts';
import { Log } from '../../src/platform/log.ts';
import { indexTerms } from '../../src/text/terms.ts';
import { Hosted, refusal } from '../support/in-process.js';
import { DORY, eventually, Scratch } from '../support/scratch.js';

const CANARY = /zq[a-z]+zq/i;
const dory = await Hosted.onboarded(t);
const cli = dory.as('cli', { route: 'cli' });
const ask = (verb, input = {}) => cli.ask(verb, input);
await dory.import(['We moved the API to Fastify, said zqopenzq.', 'The cache is Redis.'], '--domain work');
dory.write('zqfolderzq/zqfilezq.md', '# zqtitlezq\n\nI was diagnosed with zqillnesszq and diabetes.');
const { source_id: sourceId } = await dory.person('source add-root zqfolderzq --contained');

t.test('the agent guide is this build, and its recovery loop runs', async (t) => {
  const guide = await dory.ask('agent guide --json');
  t.match(guide, { schema: 'dev.dory.agent.guide', version: 1, exit_codes: { daemon_unreachable: 3, transient: 5 } });
  t.same(
    guide.commands.map(({ name }) => name),
    COMMANDS,
  );
  t.equal(guide.mcp_tools.length, 13);
  for (const { argv } of guide.recovery_loop) t.equal((await dory.dory(argv.slice(1))).code, 0, argv.join(' '));
  t.match(await dory.dory('wait container web --until running'), { code: 2, error: { message: /no containers/ } });
  const { findings } = await dory.ask('doctor --json --only socket,api,docker');
  t.match(findings, { length: 2, 0: { check: 'daemon' }, 1: { detail: /no containers/ } });
});

t.test('readiness goes through its stages in order, and says who mends each', async (t) => {
  const { ready, state, stages } = await dory.ask('readiness');
  t.same([ready, state], [true, 'degraded']);
  t.equal(stages.map(({ name }) => name).join(), 'service,socket,key,store,index,model,sources,assistants');
  t.match(stages[5], { state: 'degraded', owner: 'agent', remediation: [{ argv: ['dory', 'model', 'fetch'] }] });

  const fresh = new Scratch();
  t.teardown(() => rmSync(fresh.home, { recursive: true }));
  const { json } = await fresh.dory('readiness');
  t.match(json.stages[1], { state: 'blocked', owner: 'person', remediation: [{ argv: ['dory', 'onboard'] }] });
  t.same(readdirSync(fresh.home), []);
});

t.test('a wait for a source ends when it gets there', async (t) => {
  t.match(await ask('wait source', { sourceId }), { target: 'source', until: 'idle', reached: true });
  t.match(await refusal(ask('wait source', { sourceId: 'src_none' })), { code: 'NOT_FOUND' });
  const { source_id: other } = await dory.import(['The queue is Kafka.'], '--domain work');
  const goal = { sourceId: other, until: 'removed' };
  t.match(await refusal(ask('wait source', { ...goal, timeout: 0 })), {
    code: 'WAIT_TIMEOUT',
    details: { state: 'active' },
  });
  const waiting = ask('wait source', { ...goal, timeout: 600 });
  await ask('source remove', { sourceId: other });
  t.match(await waiting, { reached: true });
});

t.test('a broken keyword index is found, and made again only with --apply', async (t) => {
  const redis = async () => (await ask('recall', { question: 'Redis' })).lines.length;
  t.match(await ask('repair indexes'), { needed: false, actions: [] });
  const { store, index } = dory.services;
  store.write((tx) => {
    index.erased(tx, 2, indexTerms('The cache is Redis.'));
    index.added(tx, 9999, ['stray']);
  });
  t.match(await ask('repair indexes'), { needed: true, applied: false, found: /wrong for 2 atoms/ });
  t.equal(await redis(), 0);
  const { error } = await dory.dory('doctor --only index --active');
  t.match(await dory.ask(error.remediation[0].argv.slice(1)), { applied: true });
  t.equal(await redis(), 1);
  t.match(await ask('repair indexes'), { needed: false });
});

t.test('a lost vector is embedded again, and one without an atom is deleted', async (t) => {
  const hosted = await Hosted.onboarded(t, { model: true });
  const repair = (apply) => hosted.as('cli').ask('repair indexes', { apply });
  await hosted.import(['The cache is Redis.'], '--domain work');
  const { store, index } = hosted.services;
  const vector = index.vectors.vectorOf(1);
  store.write((tx) => {
    index.vectors.remove(tx, 1);
    index.vectors.add(tx, 99, vector);
  });
  t.match(await repair(true), { found: /missing for 1 atom\. There is no atom for 1 vector/, actions: { length: 2 } });
  await hosted.as('cli').ask('wait memory', { timeout: 600 });
  t.match([await repair(false), index.vectors.vectorOf(1)?.length], [{ needed: false }, vector.length]);
});

t.test('events --follow prints each event as a line, and carries on over a restart', async (t) => {
  const { next_after } = await ask('events', { limit: 1 });
  const args = [DORY, 'events', '--follow', '--after', String(next_after - 1)];
  const child = spawn(process.execPath, args, { env: dory.env, stdio: ['ignore', 'pipe', 'inherit'] });
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  const seen = [];
  const upTo = async (name) => {
    do seen.push(ANSWER_SCHEMAS['dev.dory.event/1'].parse(JSON.parse((await lines.next()).value)));
    while (name && seen.at(-1).event !== name);
    return seen.at(-1);
  };
  await upTo();
  await ask('rule add', { name: 'Zqnamezq' });
  t.match(await upTo('verb done'), { facts: { verb: 'rule add', effect: 'narrow' } });
  await dory.restart();
  await upTo('started');
  t.same(
    seen.map(({ seq }) => seq),
    seen.map((_, at) => next_after + at),
    'none is lost or repeated',
  );
  const ended = once(child, 'exit');
  await once(child.stdout.destroy(), 'close');
  dory.services.log.note('one more');
  t.same(await ended, [0, null], 'it ends when its reader does');
});

t.test('a reader that falls behind holds nothing up, and is told what it missed', async (t) => {
  const stream = followEvents(cli, { limit: 1 }, new AbortController().signal);
  const { value: first } = await stream.next();
  for (let n = 0; n < 1500; n++) dory.services.log.note('burst', { n });
  t.match((await ask('metrics')).queues, { requests: 1 });
  const [gap, oldest] = [(await stream.next()).value, (await stream.next()).value];
  t.match(gap, { event: 'events missed', facts: { missed: oldest.seq - first.seq - 1 } });
  t.ok(gap.facts.missed >= 500);
});

t.test('the log rotates, keeps four files, and survives a line that was cut short', async (t) => {
  const path = dory.path('other.log');
  const log = new Log(path, Date.now);
  const padding = Array(2000).fill('x'.repeat(40));
  for (let n = 0; n < 80; n++) log.note('long', { padding });
  t.same(
    ['', '.1', '.2', '.3', '.4'].map((end) => existsSync(path + end) && statSync(path + end).size < 1.2e6),
    [true, true, true, true, false],
  );
  appendFileSync(path, '{"seq":81,"at":"20');
  log.note('after the cut');
  t.match(new Log(path, Date.now).recent.at(-1), { seq: 81, event: 'after the cut' });
});

t.test('nothing that is for operators holds memory, a path, a topic or the id of an atom', async (t) => {
  const { lines } = await ask('recall', { question: 'zqquestionzq Fastify' });
  await refusal(ask('why', { atomId: 'zqidzq' }));
  const { log } = dory.services;
  log.note('careless', { text: 'He said zqopenzq.', path: dory.home, ids: [lines[0].atom_id], topic: 'health', n: 1 });
  t.strictSame((await ask('events')).events.find(({ event }) => event === 'careless').facts, { ids: [], n: 1 });
  log.failure('thrown', new Error('zqmessagezq.js:1'));

  const metrics = await dory.ask('metrics');
  t.match(metrics, { sizes: { atoms: 4 }, errors: { NOT_FOUND: 1 }, watchers: { sources: 1 } });
  t.match(
    metrics.latency.find(({ verb }) => verb === 'recall'),
    { count: 1 },
  );
  t.ok(metrics.descriptors.open > 3 && metrics.descriptors.open < metrics.descriptors.limit);
  const { path, sections } = await dory.ask('support bundle --active');
  const bundle = readFileSync(path, 'utf8');
  t.same([sections.length, statSync(path).mode & 0o777], [7, 0o600]);
  t.match(JSON.parse(bundle), { status: { atoms: 4 }, health: { parts: { clock: 'ok' } } });
  t.ok(JSON.parse(bundle).doctor.some(({ check, state }) => check === 'ledger' && state === 'ok'));
  const answers = [metrics, await ask('health report'), await ask('events', { limit: 1000 })];
  for (const text of [bundle, JSON.stringify(answers), readFileSync(dory.services.paths.log, 'utf8')]) {
    t.notMatch(text, CANARY);
    t.notMatch(text, /\/tmp\/|atm_/);
  }
  t.match(await dory.dory(`support bundle --output ${path}`), { code: 1, error: { message: /EEXIST/ } });
});

t.test('compat asks each assistant for its version, and keeps only the number', async (t) => {
  for (const [name, says] of Object.entries({ claude: '2.999.0 (zqbuildzq)', codex: 'codex-cli 0.9.0', gemini: '' }))
    chmodSync(dory.write(`programs/${name}`, `#!/bin/sh\necho '${says}'\n`), 0o755);
  const { ok, components } = await dory.ask('compat', { env: { PATH: dory.path('programs') } });
  t.match([ok, components[0]], [true, { name: 'node', state: 'supported', found: process.versions.node }]);
  t.same(
    components.filter(({ kind }) => kind === 'assistant').map(({ name, state, found }) => [name, state, found]),
    [
      ['claude-code', 'supported', '2.999.0'],
      ['codex', 'untested', '0.9.0'],
      ['gemini-cli', 'untested', null],
    ],
  );
});

t.test('a caller with too much open is told when to retry, and no other is held up', async (t) => {
  const { rateLimits: allowances } = dory.services;
  const releases = Array.from({ length: MOST_AT_ONCE }, () => allowances.admit('cli'));
  t.match(await dory.dory('status'), {
    code: 5,
    error: { code: 'RATE_LIMITED', retryable: true, retry_after_ms: 250 },
  });
  await t.resolves(dory.as('codex').ask('status', {}));
  await t.resolves(ask('daemon status'));
  for (const release of releases) release();
  await Promise.all(Array.from({ length: 50 }, () => ask('recall', { question: 'Redis' })));
  t.equal(allowances.open, 0);
});

t.test('an allowance refills with time, and invented names cannot use up memory', async (t) => {
  let elapsed = 0;
  const allowances = new RateLimits(() => elapsed);
  for (let n = 0; n < BURST; n++) allowances.admit('codex')();
  t.throws(() => allowances.admit('codex'), { body: { code: 'RATE_LIMITED', retry_after_ms: 1 } });
  elapsed += 1;
  allowances.admit('codex')();

  const invent = (count) => {
    for (let n = 0; n < count; n++) allowances.admit(`name-${elapsed}-${n}`)();
  };
  t.throws(() => invent(BURST + MOST_NAMES), { body: { code: 'RATE_LIMITED' } }, 'they share one allowance');
  allowances.admit('cursor')();
  t.ok(allowances.names <= MOST_NAMES + 2);
  elapsed += (BURST / PER_SECOND) * 1000;
  invent(1);
  t.equal(allowances.names, 1, 'and are forgotten once it is whole again');
});

t.test('doctor names the protection, and warns of a card that is not confirmed and a backup that is old', async (t) => {
  const hosted = await Hosted.onboarded(t);
  const found = async (flags) =>
    (await hosted.dory(`doctor ${flags}`)).json.findings.map(({ state, detail }) => `${state}: ${detail}`).join('\n');
  await hosted.import(['The cache is Redis.'], '--domain work');
  t.match(await found('--only key'), /^ok: The store key is in a 0600 file.*warning: There is no recovery card/s);
  await hosted.person('recovery reissue');
  t.match(await found('--only recovery'), /^warning: The newest recovery card is not confirmed/);

  const { path } = await hosted.as('cli').ask('backup create', {});
  t.match(await found('--only backup --active'), /^ok: .*\nok: The newest backup opens/);
  writeFileSync(path, readFileSync(path).fill(0, 50_000, 60_000));
  hosted.now += 30 * DAY;
  t.match(await found('--only backup --active'), /^warning: The newest backup is 30 days old.\nbroken: /);

  await hosted.person('keys protect presence');
  await hosted.restart();
  t.match(await found('--only protection'), /^ok: The store key is under presence protection/);
  t.match((await hosted.dory('readiness')).json.stages, {
    1: { name: 'socket', state: 'ready' },
    2: { state: 'blocked', code: 'STORE_LOCKED', owner: 'person', remediation: [{ argv: ['dory', 'unlock'] }] },
    3: { state: 'waiting' },
  });
  t.match(await hosted.dory('wait daemon --until ready --timeout 0'), { error: { details: { state: 'locked' } } });

  rmSync(hosted.services.paths.key);
  await hosted.restart();
  const { stages } = (await hosted.dory('readiness')).json;
  t.match(stages, { 1: { state: 'ready' }, 2: { state: 'blocked', code: 'STORE_KEY_MISSING', owner: 'person' } });
});

t.test('the control server offers the tools that read to a real client', async (t) => {
  const client = new Client({ name: 'test-client', version: '1.0.0' });
  const args = [DORY, 'mcp', 'control', '--read-only'];
  await client.connect(new StdioClientTransport({ command: process.execPath, args, env: dory.env }));
  t.teardown(() => client.close());
  const call = async (name, given = {}, options = {}) => {
    const { content, isError } = await client.callTool({ name: `dory.${name}`, arguments: given }, options);
    const body = JSON.parse(content[0].text);
    return isError ? body : ANSWER_SCHEMAS[body.contract].parse(body);
  };
  const { tools } = await client.listTools();
  t.same(
    tools.map(({ name, annotations }) => annotations.readOnlyHint && name.replace('dory.', '')),
    ['agent_guide', 'doctor', 'compat', 'engine_status', 'machine_list', 'wait', 'events'],
  );
  t.match(await call('agent_guide'), { schema: 'dev.dory.agent.guide' });
  t.match(await call('doctor', { only: 'ledger', active: true }), { ok: true, findings: [{ check: 'ledger' }] });
  t.match(await call('compat'), { ok: true });
  t.match(await call('engine_status'), { atoms: 4 });
  t.match(await call('wait', { target: 'engine', until: 'running', timeout: 60 }), { reached: true });
  t.match(await call('events', { limit: 2 }), { events: { length: 2 } });
  t.match(await call('wait', { target: 'memory', until: 'stopped' }), { error: { code: 'CLI_USAGE' } });
  t.match(await call('events', { follow: true }), { error: { code: 'CLI_USAGE' } });
  t.match(await call('machine_exec'), { error: { code: 'OPERATION_REFUSED', message: /--read-only/ } });
  await t.rejects(call('nothing'), { code: -32602, message: /tools are dory.agent_guide/ });
  await t.rejects(call('container_list'), { code: -32602, message: /containers/ });

  const abort = new AbortController();
  const waiting = call(
    'wait',
    { target: 'source', sourceId, until: 'removed', timeout: 600 },
    { signal: abort.signal },
  );
  await eventually(() => dory.services.rateLimits.open === 1);
  abort.abort();
  await t.rejects(waiting);
  t.ok(await eventually(() => dory.services.rateLimits.open === 0), 'a cancelled wait is let go in the daemon too');
});
