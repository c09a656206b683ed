// Every file, socket and server that a command tries here is one that the test itself made.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, openSync, readdirSync, symlinkSync } from 'node:fs';
import { createServer as createWebServer } from 'node:http';
import { createServer } from 'node:net';
import { text } from 'node:stream/consumers';
import t from 'tap';
import { VERBS } from '../../src/contract/verb-table.ts';
import { isPublic } from '../../src/sandbox/network.ts';
import { networkPolicy } from '../../src/sandbox/policy.ts';
import { Hosted, refusal } from '../support/in-process.js';
import { DORY, eventually, ROOT } from '../support/scratch.js';
import { atTerminal } from '../support/terminal.js';
import { ENGINE, isRunning, probe } from './engine.js';

const WORK = 'The staging database listens on port 6543.';
const PERSONAL = 'The staging of my sister’s play is on Friday.';
const SEALED = 'The staging cluster of the other client is called heron.';
const FAILS = /\[[1-9]\d*\]$/;

t.setTimeout(300_000);
const dory = await Hosted.onboarded(t);
const project = dory.path("it's a project");
dory.write(`${project}/src/main.txt`, 'plain code');
dory.write('other/.git/HEAD', '');
dory.write('other/notes.md', SEALED);
for (const name of [`${project}/Journal/day.md`, 'therapy [2026]/notes.md', 'vault/note.md', 'elsewhere/day.md'])
  dory.write(name, 'CANARY');
for (const name of ['.claude/history.jsonl', 'vault/.obsidian/app.json']) dory.write(name, 'CANARY');
symlinkSync(dory.path('elsewhere'), `${project}/Diary`);
symlinkSync(dory.doryHome, `${project}/shortcut`);
await dory.import([WORK], '--domain work');
await dory.import([`${PERSONAL} CANARY`], '--domain personal');
await dory.person(['source', 'add-root', dory.path('therapy [2026]'), '--contained']);
await dory.person(`source add-root ${dory.path('other')} --domain work`);
await dory.person('permissions set codex --sharing work,personal');
await dory.idle();
await dory.person(['export', project]);
await dory.ask(`project seal ${dory.path('other')}`);

async function listening(t, server, ...where) {
  await once(server.listen(...where), 'listening');
  t.teardown(() => server.close());
  return server.address();
}

const begin = (input) => dory.as('cli', { folder: dory.home }).ask('sandbox begin', input);

t.test('a command sees nothing of the home, is not root, and gets no variable of its caller', ENGINE, async (t) => {
  const seen = await probe(
    dory,
    '--network none',
    {
      uid: 'id -u',
      files: `find ${dory.home} -type f -not -path '*/sandboxes/*'`,
      env: 'env',
      recall: 'dory recall staging',
      scratch: 'echo x > ~/file && echo y > /tmp/file && echo z > /dev/stderr',
    },
    { env: { API_TOKEN: 'CANARY' } },
  );
  t.match(seen, { uid: /^[1-9]\d*\n\[0\]$/, files: /^\[0\]$/, recall: /DAEMON_UNREACHABLE/, scratch: 'z\n[0]' });
  t.notMatch(seen.env, /CANARY/);
  t.match(seen.manifest, { state: 'stopped', isolation: { kind: 'os_sandbox', virtual_machine: false } });
  t.same(readdirSync(`${dory.doryHome}/sandboxes`), [], 'it is deleted afterwards');
});

t.test('beneath a mount of the whole home, memory and sockets stay out of reach', ENGINE, async (t) => {
  let connections = 0;
  await listening(
    t,
    createServer((socket) => socket.end(String(++connections))),
    dory.path('service.sock'),
  );
  const seen = await probe(dory, ['--mount', '~', '--mount', `${project}/src:rw`, '--assistant', 'claude-code'], {
    plain: `cat ${dory.home}/*project/src/main.txt`,
    canaries: `grep -Rs CANARY ${dory.home}`,
    key: `cat ${dory.doryHome}/store.key`,
    store: `cat ${dory.doryHome}/store.db`,
    linked: `cat ${dory.home}/*project/shortcut/store.key`,
    main: `DORY_HOME=${dory.doryHome} node ${DORY} status`,
    service: `socat -u UNIX-CONNECT:${dory.home}/service.sock -`,
    readOnly: `touch ${dory.home}/new`,
    writable: `cd ${dory.home}/*project/src && touch new`,
  });
  t.match(seen, { plain: 'plain code[0]', key: FAILS, store: FAILS, linked: FAILS, service: FAILS });
  t.match(seen, { main: /DAEMON_UNREACHABLE/, readOnly: /Read-only file system/, writable: /^\[0\]$/ });
  t.match(seen.canaries, /^\[[12]\]$/, 'no journal, vault, contained source, transcript or imported file');
  t.same([connections, existsSync(`${project}/src/new`)], [0, true]);
});

t.test('a mount may go under another path, and a writable one keeps its settings', ENGINE, async (t) => {
  dory.write('repo/.git/config', '');
  dory.write('repo/.git/hooks/sample', '');
  dory.write('repo/docs/page.txt', '');
  const flags = ['--mount', `${project}:/workspace:ro`, '--mount', 'repo:rw', '--mount', 'repo/docs'];
  const seen = await probe(dory, flags, {
    listed: 'find /workspace -type f -name "*.*" ! -name dory-export.jsonl',
    moved: 'touch /workspace/new',
    inner: `touch ${dory.home}/repo/docs/new`,
    hook: `touch ${dory.home}/repo/.git/hooks/pre-commit`,
    settings: `touch ${dory.home}/repo/.claude/settings.json`,
    code: `touch ${dory.home}/repo/code.js`,
  });
  t.match(seen, { listed: /^\/workspace\/src\/main.txt\n\[0\]$/, code: /^\[0\]$/ });
  for (const name of ['moved', 'inner', 'hook', 'settings']) t.match(seen[name], /Read-only file system/, name);
  t.same(readdirSync(dory.path('repo')).sort(), ['.git', 'code.js', 'docs'], 'nothing else is left in it');
});

t.test('a command recalls as its assistant, in its project, whatever it claims', ENGINE, async (t) => {
  mkdirSync(dory.path('mine'));
  const ask = (verb, input, caller = {}) =>
    `echo '${JSON.stringify({ protocol: 1, verb, input, caller })}' | socat -,ignoreeof UNIX-CONNECT:$HOME/.dory/doryd.sock`;
  const question = { question: 'staging' };
  const seen = await probe(dory, '--assistant claude-code --mount mine:rw', {
    recall: 'dory recall staging',
    name: ask('recall', question, { assistant: 'codex' }),
    folder: ask('recall', question, { folder: dory.path('other') }),
    worktree: `echo 'gitdir: ${dory.home}/other/.git/worktrees/x' > ${dory.home}/mine/.git; ${ask('recall', question)}`,
    other: ask('brain list', { for: 'codex' }),
    reveal: ask('recall', { ...question, reveal: true }),
    path: ask('gate preview', { ...question, for: 'claude-code', folder: '/' }),
    stop: ask('daemon shutdown', {}),
    nested: ask('sandbox begin', { assistant: 'codex' }),
    setUp: 'grep -c mcpServers ~/.claude.json',
  });
  for (const name of ['recall', 'name', 'folder', 'worktree']) {
    const reply = JSON.parse(seen[name].split('\n')[0]);
    const { lines, reach } = reply.answer ?? reply;
    t.same([lines.map(({ text }) => text), reach.assistant], [[WORK], 'claude-code'], name);
  }
  for (const name of ['other', 'reveal', 'path', 'stop', 'nested']) t.match(seen[name], /SANDBOX_VERB_REFUSED/, name);
  t.equal(seen.setUp, '1\n[0]', 'the assistant finds Dory in its settings');
  t.same((await dory.ask('approve list')).intents, []);

  const note = ask('note add', { text: 'The rehearsal build is ready.' }, { conversation: 'fresh' });
  const inOther = await probe(dory, '--assistant codex --mount other', { recall: 'dory recall staging', note });
  const noted = (await dory.revealed()).find(({ text }) => text.includes('rehearsal'));
  t.equal(noted.domain, 'personal', 'a note keeps the labels of what was served, under any conversation');
  t.match(inOther.recall, /heron/, 'the sealed project is heard from a sandbox on it');
  t.match(inOther.recall, /sister/);
  const env = { CLAUDECODE: '1' };
  const byClaude = await probe(dory, '--assistant codex', { recall: 'dory recall staging' }, { env });
  t.match(byClaude.recall, /6543/);
  t.notMatch(byClaude.recall, /sister/, 'an assistant hears no more by starting a sandbox under another name');
});

t.test('an endpoint answers exactly these verbs', async (t) => {
  t.same(
    Object.keys(VERBS)
      .filter((verb) => VERBS[verb].inSandbox)
      .sort(),
    [
      ...['brain list', 'capsule standing', 'digest', 'entity list', 'entity show', 'explain', 'gate preview'],
      ...['conversation list', 'conversation show'],
      ...['graph census', 'hook context', 'ledger list', 'ledger verify', 'line open', 'log', 'never-say', 'note add'],
      ...['question list', 'question pin', 'question unpin', 'recall', 'scope', 'status', 'task decide', 'task done'],
      ...['task hold', 'task learn', 'task resume', 'task show', 'task start', 'why', 'yield'],
    ].sort(),
  );
});

t.test('a loopback server is reached only once it is granted', ENGINE, async (t) => {
  const hits = [0, 0];
  const serve = (at) => createWebServer((_request, response) => response.end(`hit ${++hits[at]}`));
  const [granted, other] = [await listening(t, serve(0), 0, '127.0.0.1'), await listening(t, serve(1), 0, '127.0.0.1')];
  const viaProxy = (host, { port }) =>
    `auth=\${HTTP_PROXY#http://}; printf 'GET / HTTP/1.0\\r\\nHost: x\\r\\n\\r\\n' | socat -,ignoreeof PROXY:127.0.0.1:${host}:${port},proxyport=3128,proxyauth=\${auth%@*}`;
  const tries = {
    granted: viaProxy('127.0.0.1', granted),
    other: viaProxy('127.0.0.1', other),
    named: viaProxy('localhost', other),
    direct: `socat -u TCP:127.0.0.1:${other.port} -`,
  };
  const none = await probe(dory, '--network none', { direct: tries.direct, proxy: 'echo "$HTTP_PROXY"' });
  t.match(none, { direct: /refused/, proxy: /^\n\[0\]$/ });
  for (const mode of ['outbound', 'full']) {
    const seen = await probe(dory, `--network ${mode} --allow-network 127.0.0.1:${granted.port}`, tries);
    t.match(seen, { granted: /hit \d/, other: /Forbidden/, named: /Forbidden/, direct: /refused/ }, mode);
  }
  t.same(hits, [2, 0]);
});

t.test('private and link-local addresses are denied in what the engine is given', async (t) => {
  const policyOf = (mode) => networkPolicy({ manifest: { network: { mode, allow: [] } }, disk: {} });
  t.match(policyOf('outbound'), { strictAllowlist: true, allowAllUnixSockets: false });
  for (const range of ['10.0.0.0/8', '172.16.0.0/12', '192.168.0.0/16', '169.254.0.0/16', 'fc00::/7', 'fe80::/10'])
    t.ok(policyOf('full').deniedResolvedAddresses.includes(range), range);
  const closed = '10.1.2.3 192.168.0.1 169.254.1.1 100.64.0.1 2130706433 0x7f.1 0 localhost. a.localhost ::1 [fd00::1]';
  t.same([...closed.split(' '), '::ffff:10.0.0.1', '64:ff9b::a00:1', '2002:a00:1::', 'a b'].filter(isPublic), []);
  t.equal(['example.com', '203.0.113.9', '2001:db8::1'].every(isPublic), true);
});

t.test('secrets and the SSH agent reach the command, and no file or argument', ENGINE, async (t) => {
  const agent = await listening(
    t,
    createServer((socket) => socket.end('agent')),
    dory.path('agent.sock'),
  );
  const env = { TOKEN: 'sesame-4471', SSH_AUTH_SOCK: agent };
  const viaAgent = { agent: 'socat -u UNIX-CONNECT:$SSH_AUTH_SOCK -' };
  const snippets = { token: 'echo $TOKEN', argv: 'cat /proc/*/cmdline | grep -ac "sesame-[4]"', ...viaAgent };
  const seen = await probe(dory, '--keep --name keys --secret-env TOKEN --ssh-agent', snippets, { env });
  t.match(seen, { token: 'sesame-4471\n[0]', argv: /^0\n/, agent: 'agent[0]' });
  t.notMatch(JSON.stringify([seen.manifest, dory.services.sandboxes.records.all()]), /sesame|TOKEN|ssh|agent\.sock/i);
  t.same(dory.filesHolding('sesame-4471', dory.home), []);
  const again = await probe(dory, '--reuse keys', { token: 'echo $TOKEN', ...viaAgent }, { env });
  t.match(again, { token: /^\n\[0\]$/, agent: 'agent[0]' }, 'a reuse keeps the agent, and not the secret');
  await dory.ask('sandbox kill keys');
  for (const name of ['UNSET', 'LD_PRELOAD', 'TOKEN=sesame'])
    t.match(await dory.dory(`sandbox run --secret-env ${name} -- true`), { code: 2, stderr: /^(?!.*sesame)/ });
});

t.test('limits hold, and nothing outlives the time limit', ENGINE, async (t) => {
  const seen = await probe(dory, '--cpu-seconds 7 --memory-mb 64 --disk-mb 1 --open-files 40', {
    hard: 'ulimit -Ht; ulimit -Hn',
    raise: 'ulimit -n 41',
    disk: 'head -c 2000000 /dev/zero > big',
    memory: 'dd if=/dev/zero of=/dev/null bs=100M count=1',
  });
  t.match(seen, { hard: '7\n40\n[0]', raise: FAILS, disk: FAILS, memory: /memory exhausted/ });
  t.match(seen.manifest, { limits: { memory_mb: 64, timeout_seconds: 3600 }, enforcement: { disk_mb: 'each_file' } });

  const mark = `86400.${process.pid}`;
  const script = `trap '' TERM; setsid sleep ${mark} & sleep ${mark}`;
  const late = await dory.dory(['sandbox', 'run', '--json', '--timeout', '1', '--', 'bash', '-c', script]);
  t.match(late, { code: 124, json: { timed_out: true, ended_by: 'timeout' } });
  t.ok(await eventually(() => !isRunning(mark)));

  const loud = await dory.ask('sandbox run --json --output-bytes 4 -- seq 100000');
  t.match(loud, { stdout: /^1\n2\n$/, stdout_truncated: true, stderr_truncated: false });
});

t.test('without --json the streams and the status are those of the command', ENGINE, async (t) => {
  const argv = ['sandbox', 'run', '--', 'sh', '-c', 'cat; echo "$@" >&2; exit 9', 'sh', '--json', '', "it's $HOME"];
  t.match(await dory.dory(argv, { input: 'piped' }), { code: 9, stdout: /^piped$/, stderr: "--json  it's $HOME\n" });
  t.match(await dory.dory('sandbox run -- no-such-program'), { code: 127, stderr: /is not in the sandbox/ });
  const elevated = await dory.ask(
    'sandbox run --json --network full --elevated -- sh -c "id -u; grep CapEff /proc/self/status"',
  );
  t.match(elevated.stdout, /^0\nCapEff:\s0+\n$/);
});

t.test('a descriptor that the caller left open does not get in', ENGINE, async (t) => {
  const stdio = ['ignore', 'pipe', 'ignore', ...Array(37).fill('ignore'), openSync(`${project}/src/main.txt`)];
  const child = spawn(process.execPath, [DORY, 'sandbox', 'run', '--', 'sh', '-c', 'ls -l /proc/*/fd'], {
    env: dory.env,
    stdio,
  });
  const listed = await text(child.stdout);
  t.match(listed, /pipe:/);
  t.notMatch(listed, /main\.txt/);
});

t.test('at a terminal the command has one of its own, and Ctrl-C is its to handle', ENGINE, async (t) => {
  const script =
    'trap "echo caught; exit 5" INT; read -p "name? " name </dev/tty; echo "hello $name"; while :; do sleep 0.1; done';
  const replies = [
    [/name\? /, 'Ana\r'],
    [/hello Ana/, '\x03'],
  ];
  t.match(await atTerminal(dory, ['sandbox', 'run', '--', 'bash', '-c', script], replies), {
    code: 5,
    screen: /caught/,
  });
});

t.test('without the engine nothing runs, and the error says what to install', async (t) => {
  const trace = dory.path('ran');
  const ran = await dory.dory(`sandbox run --json --keep --name none -- /bin/touch ${trace}`, {
    env: { PATH: dory.home },
  });
  t.match(ran, { code: 1, error: { code: 'SANDBOX_UNAVAILABLE', hint: /bubblewrap|sandbox-exec/ } });
  t.same([existsSync(trace), (await dory.ask('sandbox list')).sandboxes], [false, []]);
});

t.test('what cannot be granted or honoured is refused with the reason', async (t) => {
  dory.write('a[1]/file', '');
  dory.write('.config/tool/settings', '');
  const mount = (...specs) => ({ mount: specs });
  const reach = (...allowNetwork) => ({ network: 'outbound', allowNetwork });
  const { url } = await dory.person('remote reach on --port 0');
  const cases = [
    ['SANDBOX_GRANT_REFUSED', /person's memory/, mount(dory.doryHome), mount(`${dory.doryHome}/store.key`)],
    ['SANDBOX_GRANT_REFUSED', /person's memory/, mount(`${project}/Journal`), mount(dory.path('vault'))],
    ['SANDBOX_GRANT_REFUSED', /person's memory/, mount(dory.path('.claude')), mount(project, dory.path('elsewhere'))],
    ['SANDBOX_GRANT_REFUSED', /through a link/, mount(`${project}/shortcut`)],
    ['SANDBOX_GRANT_REFUSED', /own code/, mount(`${ROOT}/dist:rw`)],
    ['SANDBOX_GRANT_REFUSED', /settings/, mount(`${dory.home}:rw`), mount(`${dory.home}/.config/tool:rw`)],
    ['SANDBOX_GRANT_REFUSED', /kernel/, mount('/')],
    ['SANDBOX_GRANT_REFUSED', /one by one/, reach('localhost'), reach('127.0.0.1')],
    ['SANDBOX_GRANT_REFUSED', /remote reach/, reach(new URL(url).host)],
    ['SANDBOX_CANNOT_HONOUR', /pattern/, mount(dory.path('a[1]'))],
    ['SANDBOX_CANNOT_HONOUR', /rw mount/, { ...mount(`${project}:rw`), rollback: true }],
    ['NOT_FOUND', /does not exist/, mount(dory.path('absent'))],
    ['CLI_USAGE', /--mount takes/, mount(`${project}:relative`), mount(`${project}:/a:/b`)],
    ['CLI_USAGE', /--allow-network takes/, reach('*'), reach('*.com'), reach('https://a.test'), reach('a.test:0')],
    ['CLI_USAGE', /needs --network/, { allowNetwork: ['a.test'] }, { elevated: true, network: 'outbound' }],
    ['CLI_USAGE', /go together/, { keep: true }, { name: 'dev' }],
    ['CLI_USAGE', /daemon's to give/, { assistant: 'remote-box' }, { assistant: 'lane' }],
    ...(process.platform === 'linux' ? [['SANDBOX_GRANT_REFUSED', /overlaps/, mount(`${project}:/usr/bin`)]] : []),
    ...(process.getuid() === 0 ? [['SANDBOX_CANNOT_HONOUR', /root/, { processes: 20 }]] : []),
  ];
  for (const [code, message, ...inputs] of cases)
    for (const input of inputs) t.match(await refusal(begin(input)), { code, message }, JSON.stringify(input));
  t.same((await dory.ask('sandbox list')).sandboxes, []);
});
