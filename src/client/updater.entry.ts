// The daemon starts this once the person has approved an update and the backup is made. It outlives that daemon.
import { constants, copyFileSync, existsSync, mkdtempSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout } from 'node:timers/promises';
import { CLI } from '../contract/assistants.ts';
import { asDoryError, isKeychainWait, systemCode } from '../contract/errors.ts';
import type { Answer } from '../contract/verb-table.ts';
import { installRoot, isRelease, packageRoot } from '../platform/package-files.ts';
import { doryPaths } from '../platform/paths.ts';
import { approvedTarball, readUpdate, type UpdateRecord, writeUpdate } from '../platform/update-record.ts';
import { thisCaller } from './caller.ts';
import { Client } from './client.ts';
import { startDaemon, stopDaemon } from './daemon-process.ts';
import { dory, INSTALL_MS, stage } from './staging.ts';

const RETRY_MS = 500;

const paths = doryPaths();
const client = new Client(paths.socket, thisCaller(CLI, 'cli'));

function note(news: Partial<UpdateRecord>): void {
  writeUpdate(paths, { ...readUpdate(paths), ...news });
}

/** What the running build can do. The new one must be able to do as much. */
interface Abilities {
  keys: Answer<'keys status'>;
  approver: Answer<'approver status'>;
  hasAddon: boolean;
}

async function hasAddon(): Promise<boolean> {
  return (await client.ask('status', {})).peer_check === 'addon';
}

function isStillOpening(error: ReturnType<typeof dory>): boolean {
  return error?.code === 'DAEMON_NOT_READY' || isKeychainWait(error ?? {});
}

/**
 * Starts the build that is in place, and says why it does not open the store. Migrating a large store takes long, and so
 * may a Keychain prompt, so both are waited for.
 */
async function faultOfOpening({ keys }: Abilities): Promise<string | undefined> {
  const until = performance.now() + INSTALL_MS;
  const attempt = (): ReturnType<typeof dory> =>
    dory(installRoot, 'daemon', 'start') ?? dory(installRoot, 'ledger', 'verify');
  let error = attempt();
  for (; isStillOpening(error) && performance.now() < until; error = attempt()) await setTimeout(RETRY_MS);
  // The store waits for `dory unlock` after every start, or the ledger was broken before.
  const isAsBefore =
    error?.code === 'LEDGER_BROKEN' || (error?.code === 'STORE_LOCKED' && keys.protection === 'presence');
  return isAsBefore ? undefined : error?.message;
}

/** What the new build cannot do that the old one could. A locked daemon answers only `keys status`. */
async function lostAbility(before: Abilities): Promise<string | undefined> {
  const keys = await client.ask('keys status', {});
  const isOpen = keys.state === 'open';
  const { enclave_obstacle } = isOpen ? await client.ask('approver status', {}) : keys;
  const usedEnclave = before.approver.approver === 'enclave' || before.keys.unlocked_by === 'enclave';
  if (usedEnclave && !before.approver.enclave_obstacle && enclave_obstacle)
    return `It cannot use Touch ID. ${enclave_obstacle}`;
  // npm may rightly install without the addon, but a release always has one.
  if (isRelease && isOpen && before.hasAddon && !(await hasAddon())) return 'It cannot load its addon.';
  return undefined;
}

type UpdateResult = Pick<UpdateRecord, 'state' | 'detail'>;

async function replace(staged: string, work: string): Promise<UpdateResult> {
  const previous = join(work, 'previous');
  const manifest = join(staged, relative(installRoot, packageRoot), 'package.json');
  const { version } = JSON.parse(readFileSync(manifest, 'utf8')) as { version: string };
  const before = {
    keys: await client.ask('keys status', {}),
    approver: await client.ask('approver status', {}),
    hasAddon: await hasAddon(),
  };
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
    renameSync(installRoot, previous);
    renameSync(staged, installRoot);
    const complaint =
      (await faultOfOpening(before)) ??
      (await lostAbility(before).catch((error: unknown) => asDoryError(error).message));
    if (!complaint) return settled({ state: 'done', detail: null });

    await stopDaemon(paths, client);
    renameSync(installRoot, staged);
    renameSync(previous, installRoot);
    if (await faultOfOpening(before)) {
      // The new build migrated the store, or damaged it.
      await stopDaemon(paths, client);
      for (const file of [...files, `${paths.store}-shm`]) {
        if (existsSync(`${file}.before-update`)) renameSync(`${file}.before-update`, file);
        else rmSync(file, { force: true });
      }
      await startDaemon(paths, client);
    }
    return settled({ state: 'rolled_back', detail: complaint });
  } finally {
    if (!existsSync(installRoot)) renameSync(previous, installRoot);
  }
}

async function main(): Promise<UpdateResult> {
  // The daemon closes standard input once it has written the update's record.
  await text(process.stdin);
  // The work folder is on the package's own file system, so that each move is one rename.
  const work = mkdtempSync(join(dirname(installRoot), '.dory-update-'));
  try {
    const source = readUpdate(paths).package as string;
    const { staged, complaint } = stage(source.startsWith('/') ? approvedTarball(paths) : source, work);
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
    detail: `${asDoryError(error).message} (${systemCode(error)}) An earlier build that was moved lies beside ${installRoot}.`,
  });
});
