import { spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { accessSync, constants, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { DoryError } from '../contract/errors.ts';
import type { Answer, Input } from '../contract/verb-table.ts';
import { installRoot, isRelease, packageRoot, VERSION } from './package-files.ts';
import type { Paths } from './paths.ts';
import { commandOf } from './programs.ts';
import { readSmallFile } from './small-file.ts';
import { approvedTarball, NO_UPDATE, readUpdate, writeUpdate } from './update-record.ts';

const LARGEST_TARBALL_MIB = 200;

/** The options for a process that must outlast the daemon. */
export function detachedFrom({ home, models }: Paths): { cwd: string; detached: true; env: NodeJS.ProcessEnv } {
  return { cwd: '/', detached: true, env: { ...process.env, DORY_HOME: home, DORY_MODELS: models } };
}

/** Something in a Linux release's folder that did not come with it, as after unpacking it straight into ~/.local. */
export function strangerInRelease(): string | undefined {
  if (!isRelease || process.platform === 'darwin') return undefined;
  const own = new Set(readFileSync(join(packageRoot, 'FILES'), 'utf8').split('\n'));
  const folders = [''];
  for (const folder of folders) {
    for (const entry of readdirSync(join(installRoot, folder), { withFileTypes: true })) {
      const path = join(folder, entry.name);
      if (!own.has(path)) return join(installRoot, path);
      if (entry.isDirectory()) folders.push(path);
    }
  }
  return undefined;
}

export function requireReplaceable(paths: Paths): void {
  const refuse = (why: string): DoryError => new DoryError('OPERATION_REFUSED', why);
  if (readUpdate(paths).state === 'running') throw refuse('An update is under way. `dory update status` follows it.');
  if (!isRelease && basename(dirname(installRoot)) !== 'node_modules')
    throw refuse(`npm did not install this Dory: it runs from ${installRoot}. Update it as you built it.`);
  const stranger = strangerInRelease();
  if (stranger)
    throw refuse(
      `An update replaces all of ${installRoot}, and ${stranger} is not Dory's. Give Dory a folder of its own.`,
    );
  try {
    accessSync(dirname(installRoot), constants.W_OK);
  } catch {
    throw refuse(`This user cannot write to ${dirname(installRoot)}. Update Dory as you installed it.`);
  }
}

/** Never a bare name: the package called `dory` on the npm registry is someone else's. */
export function packageOf(paths: Paths, { from = readUpdate(paths).package ?? '' }: Input<'update'>): string {
  if (/^\/.*\.(tgz|tar\.gz)$/i.test(from) || (!isRelease && /^git\+(https|ssh|file):\/\/\S+$/i.test(from))) return from;
  const taken = isRelease
    ? 'the archive of a release (.tar.gz)'
    : 'a tarball (.tgz) or a URL that begins with git+https, git+ssh or git+file';
  throw new DoryError('CLI_USAGE', `--from takes ${taken}.`);
}

export function readTarball(path: string): { bytes: Buffer; digest: string } {
  const bytes = readSmallFile(
    path,
    LARGEST_TARBALL_MIB,
    (why) => new DoryError('OPERATION_REFUSED', `${path} ${why}.`),
  );
  return { bytes, digest: createHash('sha256').update(bytes).digest('hex') };
}

/** Copies the tarball into the home, where the asker cannot swap it before it is installed. */
export function keepApprovedTarball(paths: Paths, path: string, approvedDigest: string): void {
  const { bytes, digest } = readTarball(path);
  if (digest !== approvedDigest) throw new DoryError('INTENT_CHANGED', 'The tarball has changed. Ask again.');
  writeFileSync(approvedTarball(paths), bytes);
}

export async function startUpdater(paths: Paths, source: string, backup_id: string): Promise<Answer<'update'>> {
  const updater = spawn(...commandOf('updater'), {
    ...detachedFrom(paths),
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  await once(updater, 'spawn');
  const begun = { state: 'running', stage: 'install', from_version: VERSION, backup_id } as const;
  const record = { ...NO_UPDATE, ...begun, package: source, pid: updater.pid as number };
  writeUpdate(paths, record);
  updater.stdin.end();
  updater.unref();
  return record;
}
