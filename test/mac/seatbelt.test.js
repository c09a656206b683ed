// The real engine's command for macOS, run by a stand-in for sandbox-exec that keeps the profile and enforces nothing.
import { chmodSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import t from 'tap';
import { LIMITS } from '../../src/contract/sandbox-words.ts';
import { doryPaths } from '../../src/platform/paths.ts';
import { signal } from '../../src/platform/processes.ts';
import { Scratch } from '../support/scratch.js';

t.intercept(process, 'platform', { value: 'darwin' });
const { ConfinedRun } = await import('../../src/sandbox/confined-run.ts');
const { confined, stopEngine } = await import('../../src/sandbox/engine.ts');
const { diskOf } = await import('../../src/sandbox/places.ts');

const scratch = new Scratch();
const disk = diskOf(doryPaths(scratch.env), 'sbx_test');
mkdirSync(disk.home, { recursive: true });
const standIn = scratch.write(
  'sandbox-exec',
  `#!/bin/sh\npwd -P >"${scratch.path('folder')}"; printf %s "$2" >"${scratch.path('profile')}"; shift 2; exec "$@"\n`,
);
chmodSync(standIn, 0o700);
t.teardown(() => stopEngine().finally(() => rmSync(scratch.home, { recursive: true })));

async function run(script, limits = {}) {
  const plan = {
    command: ['bash', '-c', script],
    manifest: {
      sandbox_id: 'sbx_test',
      mounts: [],
      network: { mode: 'none', allow: [] },
      limits: { ...Object.fromEntries(LIMITS.map((limit) => [limit, null])), ...limits },
    },
    ...{ disk, workingFolder: null, hidden: [], streams: 'captured', env: scratch.env },
    ...{ secrets: {}, sshSocket: null, ttlLeftMs: null },
  };
  return new ConfinedRun(plan, (await confined(plan)).replace('/usr/bin/sandbox-exec', standIn)).result();
}

/** The rules of the last run's profile, as nested lists. */
function rules() {
  const open = [[]];
  for (const token of readFileSync(scratch.path('profile'), 'utf8').match(/;.*|"(\\.|[^"\\])*"|[()]|[^\s()]+/g)) {
    if (token === '(') open.unshift([]);
    else if (token === ')') open[1].push(open.shift());
    else if (!token.startsWith(';')) open[0].push(token);
  }
  return open[0];
}

function matches([kind, ...parts], path) {
  if (kind === 'require-all') return parts.every((part) => matches(part, path));
  if (kind === 'require-any') return parts.some((part) => matches(part, path));
  if (kind === 'require-not') return !matches(parts[0], path);
  if (!['regex', 'literal', 'subpath'].includes(kind)) return false;
  const text = JSON.parse(parts[0]);
  if (kind === 'regex') return new RegExp(text).test(path);
  return path === text || (kind === 'subpath' && path.startsWith(`${text}/`));
}

/** Whether the last rule that names the operation and matches the path allows it, which is how Seatbelt decides. */
function allows(operation, path) {
  const last = rules().findLast((rule) => {
    const filters = rule.filter(Array.isArray);
    const isNamed = rule.some((name) => typeof name === 'string' && operation.startsWith(name.replace('*', '')));
    return isNamed && (filters.length === 0 || filters.some((filter) => matches(filter, path)));
  });
  return last?.[0] === 'allow';
}

await t.test("the shells start in a folder that they may read, and Apple's tools have temporary files", async (t) => {
  const { stdout, stderr } = await run('echo "$xcrun_db"; echo "$TMPPREFIX"');
  t.same([stdout.text, stderr.text], [`${disk.home}/.tmp/xcrun_db\n${disk.home}/.tmp/zsh\n`, '']);
  t.equal(readFileSync(scratch.path('folder'), 'utf8'), '/\n');
  t.ok(allows('file-read-data', '/'));
  t.ok(allows('file-write-create', `${disk.home}/.tmp/xcrun_db-Q5a5z5VJ`));
});

await t.test('bash may keep a here-document in /var/tmp, and the rest of that folder stays closed', async (t) => {
  t.ok(allows('file-write-data', '/private/var/tmp'), 'bash first asks whether the folder is writable');
  t.notOk(allows('file-read-data', '/private/var/tmp'), 'it cannot be listed');
  for (const operation of ['file-write-create', 'file-write-data', 'file-read-data', 'file-write-unlink']) {
    t.ok(allows(operation, '/private/var/tmp/sh-thd-1798715721'), operation);
    for (const path of ['/private/var/tmp/other', '/private/var/tmp/sh-thd-1/inside', '/private/tmp/sh-thd-1'])
      t.notOk(allows(operation, path), `${operation} ${path}`);
  }
});

await t.test('a time-out ends well when only zombies are left in the group', async (t) => {
  const kill = process.kill.bind(process);
  const refusal = Object.assign(new Error(), { code: 'EPERM' });
  t.capture(process, 'kill', (pid, name) => {
    try {
      if (pid < 0) kill(pid, name);
    } catch {}
    throw refusal;
  });
  t.match(await run('sleep 30', { timeout_seconds: 0.05 }), { exitCode: 124, endedBy: 'timeout' });
  t.throws(() => signal(process.pid, 0), refusal, 'for a single process it is still an error');
});
