// The daemon starts this once the person has approved an update and the backup is made. It outlives that daemon.
import { spawnSync } from 'node:child_process';
import { constants, copyFileSync, existsSync, mkdtempSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { basename, delimiter, dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { CLI } from '../contract/assistants.ts';
import { asDoryError, type ErrorBody, systemCode } from '../contract/errors.ts';
import { packageRoot } from '../platform/package-files.ts';
import { doryPaths } from '../platform/paths.ts';
import { readUpdate, type UpdateRecord, writeUpdate } from '../platform/update-record.ts';
import { thisCaller } from './caller.ts';
import { Client } from './client.ts';
import { startDaemon, stopDaemon } from './daemon-process.ts';

/** Node 20 compiles SQLite. */
const INSTALL_MS = 30 * 60_000;
const START_MS = 5 * 60_000;

const paths = doryPaths();
const client = new Client(paths.socket, thisCaller(CLI, 'cli'));

function note(news: Partial<UpdateRecord>): void {
  writeUpdate(paths, { ...readUpdate(paths), ...news });
}

/** Null if it succeeds, and otherwise the end of what it complained of. */
function run(program: string, args: string[], timeout: number): string | null {
  // A service's PATH has neither this Node nor its npm.
  const env = { ...process.env, PATH: [dirname(process.execPath), process.env.PATH].join(delimiter) };
  const { status, stderr, error } = spawnSync(program, args, { env, timeout, encoding: 'utf8', maxBuffer: 1 << 28 });
  if (status === 0) return null;
  return error ? `${basename(program)}: ${systemCode(error)}` : stderr.trim().slice(-1000) || `exit code ${status}`;
}

function dory(root: string, ...args: string[]): string | null {
  const complaint = run(process.execPath, [join(root, 'bin', 'dory.cjs'), ...args], START_MS);
  const error = JSON.parse(/^\{"error":.*\}$/.exec(complaint ?? '')?.[0] ?? '{}').error as ErrorBody | undefined;
  // Neither is the new build's fault: it waits for `dory unlock`, or it read a ledger that was broken before.
  return error?.code === 'STORE_LOCKED' || error?.code === 'LEDGER_BROKEN' ? null : (error?.message ?? complaint);
}

type Outcome = Pick<UpdateRecord, 'state' | 'detail'>;

/** Beside the running build, which answers all the while. Null if the new one is there and starts. */
function stage(source: string, work: string, staged: string): string | null {
  return (
    run('npm', ['install', '--global', '--loglevel=error', '--prefix', work, '--', source], INSTALL_MS) ??
    (existsSync(join(staged, 'bin', 'doryd.cjs')) ? dory(staged, '--version') : 'The package is not Dory.')
  );
}

async function replace(staged: string, work: string): Promise<Outcome> {
  const previous = join(work, 'previous');
  const { version } = JSON.parse(readFileSync(join(staged, 'package.json'), 'utf8')) as { version: string };
  note({ stage: 'restart', to_version: version });
  await stopDaemon(paths, client);
  // Exact, unlike the backup, which misses what came in during the install. It needs no key to be put back.
  const files = [paths.store, `${paths.store}-wal`, paths.ledgerHead];
  for (const file of files.filter(existsSync)) copyFileSync(file, `${file}.before-update`, constants.COPYFILE_FICLONE);
  try {
    renameSync(packageRoot, previous);
    renameSync(staged, packageRoot);
    const complaint = dory(packageRoot, 'daemon', 'start') ?? dory(packageRoot, 'ledger', 'verify');
    if (!complaint) return { state: 'done', detail: null };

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
    return { state: 'rolled_back', detail: complaint };
  } finally {
    if (!existsSync(packageRoot)) renameSync(previous, packageRoot);
    for (const file of files) rmSync(`${file}.before-update`, { force: true });
  }
}

async function main(): Promise<Outcome> {
  // The daemon closes this once the record is written.
  await text(process.stdin);
  // On the package's own file system, so that each move is one rename.
  const work = mkdtempSync(join(dirname(packageRoot), '.dory-update-'));
  try {
    const staged = join(work, 'lib', 'node_modules', 'dory');
    const complaint = stage(readUpdate(paths).package as string, work, staged);
    return complaint ? { state: 'failed', detail: complaint } : await replace(staged, work);
  } finally {
    if (existsSync(packageRoot)) rmSync(work, { recursive: true, force: true });
  }
}

main().then(note, async (error: unknown) => {
  await startDaemon(paths, client).catch(() => {});
  note({ state: 'failed', detail: `${asDoryError(error).message} (${systemCode(error)})` });
});
