// The daemon starts this once the person has approved an update and the backup is made. It outlives that daemon.
import { spawnSync } from 'node:child_process';
import { constants, copyFileSync, existsSync, mkdtempSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { basename, delimiter, dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { CLI } from '../contract/assistants.ts';
import { asDoryError, systemCode } from '../contract/errors.ts';
import { packageRoot } from '../platform/package-files.ts';
import { doryPaths } from '../platform/paths.ts';
import { approvedTarball, readUpdate, type UpdateRecord, writeUpdate } from '../platform/update-record.ts';
import { thisCaller } from './caller.ts';
import { Client } from './client.ts';
import { startDaemon, stopDaemon } from './daemon-process.ts';

/** Installing may take this long because, on Node 20, it compiles SQLite. */
const INSTALL_MS = 30 * 60_000;
const START_MS = 5 * 60_000;

const paths = doryPaths();
const client = new Client(paths.socket, thisCaller(CLI, 'cli'));

function note(news: Partial<UpdateRecord>): void {
  writeUpdate(paths, { ...readUpdate(paths), ...news });
}

/** Runs a program. Returns null if it succeeds, and otherwise the end of its standard error. */
function run(program: string, args: string[], timeout: number): string | null {
  // A service's PATH has neither this Node nor its npm.
  const env = { ...process.env, PATH: [dirname(process.execPath), process.env.PATH].join(delimiter) };
  const { status, stderr, error } = spawnSync(program, args, { env, timeout, encoding: 'utf8', maxBuffer: 1 << 28 });
  if (status === 0) return null;
  return error ? `${basename(program)}: ${systemCode(error)}` : stderr.trim().slice(-1000) || `exit code ${status}`;
}

function dory(root: string, ...args: string[]): { code?: string; message: string } | undefined {
  const complaint = run(process.execPath, [join(root, 'bin', 'dory.cjs'), ...args], START_MS);
  if (complaint === null) return undefined;
  return JSON.parse(/^\{"error":.*\}$/.exec(complaint)?.[0] ?? '{}').error ?? { message: complaint };
}

/**
 * Why the new build does not work, or undefined if it starts and reads the store. Migrating a large store takes long,
 * so starting is retried.
 */
function faultOfNewBuild(): string | undefined {
  const until = performance.now() + INSTALL_MS;
  let error = dory(packageRoot, 'daemon', 'start');
  while (error?.code === 'DAEMON_NOT_READY' && performance.now() < until) error = dory(packageRoot, 'daemon', 'start');
  error ??= dory(packageRoot, 'ledger', 'verify');
  // These are not the new build's fault: it waits for `dory unlock` or the Keychain, or the ledger was broken before.
  return ['STORE_LOCKED', 'KEYCHAIN_UNAVAILABLE', 'LEDGER_BROKEN'].includes(error?.code ?? '')
    ? undefined
    : error?.message;
}

type UpdateResult = Pick<UpdateRecord, 'state' | 'detail'>;

/** Installs the new build beside the running one, which goes on answering. Returns what went wrong, if anything did. */
function stage(source: string, work: string, staged: string): string | undefined {
  return (
    run('npm', ['install', '--global', '--loglevel=error', '--prefix', work, '--', source], INSTALL_MS) ??
    (existsSync(join(staged, 'bin', 'doryd.cjs')) ? dory(staged, '--version')?.message : 'The package is not Dory.')
  );
}

async function replace(staged: string, work: string): Promise<UpdateResult> {
  const previous = join(work, 'previous');
  const { version } = JSON.parse(readFileSync(join(staged, 'package.json'), 'utf8')) as { version: string };
  note({ stage: 'restart', to_version: version });
  await stopDaemon(paths, client);
  // The store is copied as it is now, since the backup misses what came in during the install. The copy needs no key to
  // be put back.
  const files = [paths.store, `${paths.store}-wal`, paths.ledgerHead];
  for (const file of files.filter(existsSync)) copyFileSync(file, `${file}.before-update`, constants.COPYFILE_FICLONE);
  // Only a finished update or rollback removes the earlier build and store. After any other end they are the only way
  // back.
  const settled = (outcome: UpdateResult): UpdateResult => {
    for (const file of files) rmSync(`${file}.before-update`, { force: true });
    rmSync(previous, { recursive: true, force: true });
    return outcome;
  };
  try {
    renameSync(packageRoot, previous);
    renameSync(staged, packageRoot);
    const complaint = faultOfNewBuild();
    if (!complaint) return settled({ state: 'done', detail: null });

    await stopDaemon(paths, client);
    renameSync(packageRoot, staged);
    renameSync(previous, packageRoot);
    await startDaemon(paths, client).catch(async () => {
      // The new build migrated the store, or damaged it.
      await stopDaemon(paths, client);
      for (const file of [...files, `${paths.store}-shm`]) {
        if (existsSync(`${file}.before-update`)) renameSync(`${file}.before-update`, file);
        else rmSync(file, { force: true });
      }
      await startDaemon(paths, client);
    });
    return settled({ state: 'rolled_back', detail: complaint });
  } finally {
    if (!existsSync(packageRoot)) renameSync(previous, packageRoot);
  }
}

async function main(): Promise<UpdateResult> {
  // The daemon closes standard input once it has written the update's record.
  await text(process.stdin);
  // The work folder is on the package's own file system, so that each move is one rename.
  const work = mkdtempSync(join(dirname(packageRoot), '.dory-update-'));
  try {
    const source = readUpdate(paths).package as string;
    const staged = join(work, 'lib', 'node_modules', 'dory');
    const complaint = stage(source.startsWith('/') ? approvedTarball(paths) : source, work, staged);
    return complaint ? { state: 'failed', detail: complaint } : await replace(staged, work);
  } finally {
    if (!existsSync(join(work, 'previous'))) rmSync(work, { recursive: true, force: true });
    rmSync(approvedTarball(paths), { force: true });
  }
}

main().then(note, async (error: unknown) => {
  await startDaemon(paths, client).catch(() => {});
  note({
    state: 'failed',
    detail: `${asDoryError(error).message} (${systemCode(error)}) An earlier build that was moved lies beside ${packageRoot}.`,
  });
});
