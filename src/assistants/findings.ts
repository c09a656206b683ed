import { spawnSync } from 'node:child_process';
import { statSync } from 'node:fs';
import { thisCaller } from '../client/caller.ts';
import { Client } from '../client/client.ts';
import type { Finding } from '../contract/answers/setup.ts';
import { CLI } from '../contract/assistants.ts';
import { anyoneRuns, asDoryError, personRuns, type Remedy } from '../contract/errors.ts';
import type { Answer } from '../contract/verb-table.ts';
import { packageRoot } from '../platform/package-files.ts';
import type { Paths } from '../platform/paths.ts';
import { SQLITE_DRIVER } from '../platform/sqlite-driver.ts';
import { VERSION } from '../platform/version.ts';
import { shellWord } from './launcher.ts';

type Status = Answer<'status'>;

const ANSWER_MS = 5000;
const RESTART = personRuns('install', 'daemon', 'restart');
const REBUILD: Remedy = { argv: ['npm', 'rebuild', '--prefix', packageRoot], effect: 'install', requires_human: true };
/** npm 12 runs this, where it would skip the install script that `npm rebuild` needs. */
const BUILD_ADDON: Remedy = {
  ...REBUILD,
  argv: ['npm', 'exec', '--call', `node-gyp rebuild --directory ${shellWord(packageRoot)}`],
};

export function finding(
  check: Finding['check'],
  state: Finding['state'],
  detail: string,
  ...remediation: Remedy[]
): Finding {
  return { check, assistant: null, state, detail, elapsed_ms: null, remediation };
}

/** In a process of its own, since a module that was built for another Node can crash the one that loads it. */
export function nodeFinding(): Finding {
  const script = `new (require(${JSON.stringify(SQLITE_DRIVER)}))(':memory:').close()`;
  const { status } = spawnSync(process.execPath, ['-e', script], {
    cwd: packageRoot,
    stdio: 'ignore',
    timeout: 30_000,
  });
  const node = `Node ${process.versions.node}`;
  return status === 0
    ? finding('node', 'ok', `${node} loads Dory's SQLite.`)
    : finding(
        'node',
        'broken',
        `${node} cannot load Dory's SQLite, so it cannot start doryd. Was Node upgraded?`,
        REBUILD,
      );
}

function approverFinding({ approver, approver_enrolled_from }: Status): Finding {
  if (approver === 'none')
    return finding(
      'approver',
      'warning',
      'None is enrolled, so nothing can be connected.',
      personRuns('install', 'onboard'),
    );
  return finding(
    'approver',
    'ok',
    `Approvals take the ${approver} that was enrolled from a ${approver_enrolled_from}.`,
  );
}

function modelFinding({ model }: Status): Finding {
  const fetch = anyoneRuns('install', 'model', 'fetch');
  if (model === 'ready') return finding('model', 'ok', 'The embedding model is ready.');
  if (model === 'missing')
    return finding('model', 'broken', 'The embedding model is gone or damaged, so new memory waits unsaid.', fetch);
  const lack = model === 'absent' ? 'There is no embedding model' : 'The embedding model is still downloading';
  return finding(
    'model',
    'warning',
    `${lack}: recall uses keywords alone, and the sensitive-topic floor is weaker.`,
    fetch,
  );
}

function protectionFindings({ peer_check }: Status, paths: Paths): Finding[] {
  const chmod = (mode: string, path: string): Remedy => ({
    argv: ['chmod', mode, path],
    effect: 'narrow',
    requires_human: false,
  });
  const isOpen = (path: string): boolean => ((statSync(path, { throwIfNoEntry: false })?.mode ?? 0) & 0o077) !== 0;
  const closing = [
    ...(isOpen(paths.home) ? [chmod('700', paths.home)] : []),
    ...(isOpen(paths.key) ? [chmod('600', paths.key)] : []),
  ];
  return [
    closing.length > 0
      ? finding('protection', 'broken', 'The Dory home or the store key is open to other users.', ...closing)
      : finding('protection', 'ok', 'The store key is in a 0600 file, which any program of yours can read.'),
    peer_check === 'addon'
      ? finding('protection', 'ok', "The addon checks the user of each connection to doryd's socket.")
      : finding(
          'protection',
          'warning',
          'The addon is not built: only file modes keep other users off the socket.',
          BUILD_ADDON,
          RESTART,
        ),
  ];
}

/** The daemon's own finding comes first. */
export async function daemonFindings(paths: Paths): Promise<[Finding, ...Finding[]]> {
  try {
    const status = await new Client(paths.socket, thisCaller(CLI, 'cli')).ask('status', {}, ANSWER_MS);
    const running = `doryd ${status.version} is running as process ${status.pid}`;
    return [
      status.version === VERSION
        ? finding('daemon', 'ok', `${running}.`)
        : finding('daemon', 'warning', `${running}, and ${VERSION} is installed.`, RESTART),
      approverFinding(status),
      modelFinding(status),
      ...protectionFindings(status, paths),
    ];
  } catch (error) {
    const { message, remediation } = asDoryError(error).body;
    if (!statSync(paths.store, { throwIfNoEntry: false }))
      return [finding('daemon', 'broken', `${message} Dory has no store yet.`, personRuns('install', 'onboard'))];
    return [finding('daemon', 'broken', message, ...(remediation.length > 0 ? remediation : [RESTART]))];
  }
}
