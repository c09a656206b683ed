// Doctor's findings that come from asking the daemon.

import { existsSync } from 'node:fs';
import type { Finding } from '../../contract/answers/setup.ts';
import type { Check } from '../../contract/checks.ts';
import { anyoneRuns, asDoryError, personRuns, type Remedy } from '../../contract/errors.ts';
import { waitingText } from '../../contract/gate-words.ts';
import { counted, shellWord } from '../../contract/plain-text.ts';
import { UNKNOWN_FORMAT } from '../../contract/source-kinds.ts';
import type { Answer } from '../../contract/verb-table.ts';
import { livePid } from '../../platform/daemon-pid.ts';
import { isRelease, packageRoot, VERSION } from '../../platform/package-files.ts';
import type { Paths } from '../../platform/paths.ts';
import { ANSWER_MS, type Client, socketFault } from '../client.ts';
import { keyFindings, machineBackupFindings } from './custody.ts';
import { fault, finding, RESTART } from './finding.ts';
import { syncFindings } from './sync.ts';

type Status = Answer<'status'>;
type Parts = Answer<'health report'>['parts'];

const FETCH = anyoneRuns('install', 'model', 'fetch');
/** The remedy that builds the addon. `npm rebuild` would not, since npm 12 skips install scripts. A release is replaced. */
export const BUILD_ADDON: Remedy = isRelease
  ? personRuns('install', 'update')
  : {
      argv: ['npm', 'exec', '--call', `node-gyp rebuild --directory ${shellWord(packageRoot)}`],
      effect: 'install',
      requires_human: true,
    };
/** Why a daemon that runs cannot open its store, where the cause lies with the key. */
const KEY_FAULT = /^(STORE_LOCKED|STORE_KEY_|KEYCHAIN_)/;

export async function socketFinding(paths: Paths, client: Client): Promise<Finding> {
  const error = await socketFault(client);
  if (!error)
    return finding('daemon', 'ok', `doryd ${VERSION} is running as process ${livePid(paths.socket) ?? 'unknown'}.`);
  const found = fault('daemon', error, RESTART);
  if (existsSync(paths.store) || error.body.details.cause !== 'not_running') return found;
  return {
    ...found,
    detail: `${found.detail} Dory has no store yet.`,
    remediation: [personRuns('install', 'onboard')],
  };
}

function approverFinding({ approver, approver_enrolled_from: from }: Status): Finding {
  if (approver === 'enclave') return finding('approver', 'ok', 'Approvals take Touch ID or the login password.');
  if (approver !== 'none')
    return finding('approver', 'ok', `Approvals take the ${approver} that was enrolled from a ${from}.`);
  const detail = 'No approver is enrolled, so nothing can be connected.';
  return finding('approver', 'warning', detail, personRuns('install', 'onboard'));
}

function peerFinding({ peer_check }: Status): Finding {
  if (peer_check === 'addon')
    return finding('protection', 'ok', "The addon checks the user of each connection to doryd's socket.");
  const detail = 'The addon is not built: only file modes keep other users off the socket.';
  return finding('protection', 'warning', detail, BUILD_ADDON, RESTART);
}

function modelFinding({ model, floor, atoms_waiting }: Status): Finding {
  if (model === 'ready') return finding('model', 'ok', 'The embedding model is ready.');
  if (floor !== 'words')
    return finding(
      'model',
      model === 'missing' || (model === 'absent' && atoms_waiting > 0) ? 'broken' : 'warning',
      waitingText(model),
      FETCH,
    );
  const detail = 'There is no embedding model: recall uses keywords alone, and the sensitive-topic floor is weaker.';
  return finding('model', 'warning', detail, FETCH);
}

function indexFinding({ memory, atoms, atoms_waiting }: Status): Finding {
  if (atoms_waiting === 0) return finding('index', 'ok', `The index holds ${counted(atoms, 'atom')}.`);
  const remedy = memory === 'waiting_for_model' ? FETCH : anyoneRuns('read', 'wait', 'memory', '--until', 'idle');
  return finding(
    'index',
    'warning',
    `${atoms_waiting} of ${counted(atoms, 'atom')} cannot be said until labelled.`,
    remedy,
  );
}

function sourcesFinding({ sources, actions_offered: [offered] }: Status, parts: Parts): Finding {
  if (parts.sources === 'ok' && offered) {
    const detail = 'Dory can also remember the commands, edits and commits in your transcripts. --no-actions declines.';
    return finding('sources', 'warning', detail, personRuns('widen', 'source', 'set', offered, '--actions'));
  }
  if (parts.sources === 'ok') return finding('sources', 'ok', `Dory reads ${counted(sources, 'source')}.`);
  if (parts.sources === UNKNOWN_FORMAT) {
    const detail = 'A transcript is in a format that this Dory does not know. See which one, and upgrade Dory.';
    return finding('sources', 'warning', detail, personRuns('read', 'source', 'status', '--reveal'));
  }
  return finding('sources', 'warning', 'A source cannot be read whole.', personRuns('read', 'source', 'status'));
}

async function clockFinding(client: Client): Promise<Finding> {
  const { needed, found } = await client.ask('repair clock', {}, ANSWER_MS);
  if (!needed) return finding('clock', 'ok', found);
  const detail = `${found} Recall goes on, and new statements are refused. Set the clock right or, if it is, accept it.`;
  const accept = personRuns('install', 'repair', 'clock', '--apply');
  return { ...finding('clock', 'broken', detail, accept), code: 'CLOCK_SET_BACK' };
}

function limitFindings({ descriptors, watchers }: Parts): Finding[] {
  const raise: Remedy = {
    argv: ['sudo', 'sysctl', 'fs.inotify.max_user_watches=1048576'],
    effect: 'install',
    requires_human: true,
  };
  return [
    descriptors === 'ok'
      ? finding('descriptors', 'ok', 'doryd is well inside its limit of open files.')
      : finding('descriptors', 'warning', 'doryd is near its limit of open files.', RESTART),
    watchers === 'ok'
      ? finding('watchers', 'ok', 'doryd has room to watch more folders.')
      : finding(
          'watchers',
          'warning',
          'doryd is near the limit of watched folders, past which it misses changes.',
          raise,
        ),
  ];
}

/** The findings for a daemon that answers. If its store is closed, there is one finding, which says why. */
export async function daemonFindings(client: Client): Promise<Finding[]> {
  try {
    const status = await client.ask('status', {}, ANSWER_MS);
    const { parts } = await client.ask('health report', {}, ANSWER_MS);
    return [
      peerFinding(status),
      approverFinding(status),
      finding('store', 'ok', `The store is open, in format ${status.store_format}.`),
      ...keyFindings(await client.ask('keys status', {}, ANSWER_MS)),
      ...machineBackupFindings(await client.ask('machine backup status', {}, ANSWER_MS)),
      await clockFinding(client),
      indexFinding(status),
      modelFinding(status),
      sourcesFinding(status, parts),
      ...syncFindings(await client.ask('sync status', {}, ANSWER_MS)),
      ...limitFindings(parts),
    ];
  } catch (error) {
    return [fault(KEY_FAULT.test(asDoryError(error).code) ? 'protection' : 'store', error, RESTART)];
  }
}

// The checks of `dory doctor --active`, which read everything and so take longer the more Dory holds.

const ACTIVE: Partial<Record<Check, (client: Client) => Promise<Finding | null>>> = {
  async ledger(client) {
    const { entries } = await client.ask('ledger verify', {}, 0);
    return finding('ledger', 'ok', `The ledger verifies, to entry ${entries}.`);
  },
  async backup(client) {
    const [newest] = (await client.ask('backup list', {})).backups;
    if (!newest) return null;
    const create = anyoneRuns('install', 'backup', 'create');
    return client.ask('backup verify', { backup: newest.backup_id }).then(
      ({ ok }) =>
        ok
          ? finding('backup', 'ok', 'The newest backup opens, and every page of it reads.')
          : finding('backup', 'broken', 'The newest backup cannot be opened and read whole.', create),
      (error: unknown) => fault('backup', error, create),
    );
  },
  async index(client) {
    const { needed, found } = await client.ask('repair indexes', {});
    if (!needed) return finding('index', 'ok', found);
    return finding('index', 'broken', found, anyoneRuns('install', 'repair', 'indexes', '--apply'));
  },
};

export async function activeFindings(client: Client, checks: readonly Check[]): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const check of checks) {
    const help = personRuns('read', 'support', 'bundle');
    const found = await ACTIVE[check]?.(client).catch((error: unknown) => fault(check, error, help));
    if (found) findings.push(found);
  }
  return findings;
}
