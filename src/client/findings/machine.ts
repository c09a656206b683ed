// Doctor's findings about the machine, which need no daemon.
import { spawnSync } from 'node:child_process';
import { statSync } from 'node:fs';
import type { Finding } from '../../contract/answers/setup.ts';
import { anyoneRuns, diskFull, homeReadOnly, type Remedy } from '../../contract/errors.ts';
import { diskSpace } from '../../platform/disk.ts';
import { isRelease, packageRoot, SQLITE_DRIVER } from '../../platform/package-files.ts';
import type { Paths } from '../../platform/paths.ts';
import { Service } from '../../platform/service.ts';
import { fault, finding } from './finding.ts';

const REBUILD: Remedy = { argv: ['npm', 'rebuild', '--prefix', packageRoot], effect: 'install', requires_human: true };

/**
 * Loads SQLite in a child process, since a module that was built for another Node can crash the process that loads it.
 */
export function nodeFinding(): Finding {
  if (isRelease) return finding('node', 'ok', `This release has its own runtime, Node ${process.versions.node}.`);
  const script = `new (require(${JSON.stringify(SQLITE_DRIVER)}))(':memory:').close()`;
  const { status } = spawnSync(process.execPath, ['-e', script], {
    cwd: packageRoot,
    stdio: 'ignore',
    timeout: 30_000,
  });
  const node = `Node ${process.versions.node}`;
  if (status === 0) return finding('node', 'ok', `${node} loads Dory's SQLite.`);
  const detail = `${node} cannot load Dory's SQLite, so it cannot start doryd. Was Node upgraded?`;
  return finding('node', 'broken', detail, REBUILD);
}

/** Having no service is a choice and no fault: the daemon may run detached, or under another supervisor. */
export function serviceFinding(paths: Paths): Finding {
  const { state, manager, reason } = new Service(paths).state;
  if (state === 'installed') return finding('service', 'ok', `${manager} starts doryd at login.`);
  if (state !== 'stale' && state !== 'not_loaded') return finding('service', 'ok', `There is no service. ${reason}`);
  return finding('service', 'warning', reason ?? '', anyoneRuns('install', 'repair', 'service', '--apply'));
}

export function diskFinding({ home }: Paths): Finding {
  const { state, freeBytes } = diskSpace(home);
  const remediation: Remedy[] = [{ argv: ['df', '-h', home], effect: 'read', requires_human: true }];
  if (state === 'read_only') return fault('disk', homeReadOnly('EROFS'));
  if (state === 'full') return { ...fault('disk', diskFull('ENOSPC')), remediation };
  if (freeBytes === null) return finding('disk', 'ok', 'Free space was not measured.');
  const free = `${Math.round(freeBytes / 1e6).toLocaleString('en')} MB`;
  return state === 'low'
    ? finding('disk', 'warning', `The disk has only ${free} free. Once it is full, nothing is said.`, ...remediation)
    : finding('disk', 'ok', `The disk has ${free} free.`);
}

/** Reports the home and the key file if other users can open them, and nothing otherwise. */
export function modeFindings(paths: Paths): Finding[] {
  const closing = Object.entries({ [paths.home]: '700', [paths.key]: '600' })
    .filter(([path]) => ((statSync(path, { throwIfNoEntry: false })?.mode ?? 0) & 0o077) !== 0)
    .map(([path, mode]): Remedy => ({ argv: ['chmod', mode, path], effect: 'narrow', requires_human: false }));
  if (closing.length === 0) return [];
  return [finding('protection', 'broken', 'The Dory home or the store key is open to other users.', ...closing)];
}
