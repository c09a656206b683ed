import { chmodSync, mkdirSync, rmdirSync } from 'node:fs';
import { join } from 'node:path';
import type { FileReport } from '../contract/answers/setup.ts';
import { RULES_START } from '../contract/capsule-text.ts';
import { launcherPath, launcherText } from '../platform/launcher.ts';
import { isWithin, type Paths } from '../platform/paths.ts';
import type { Config } from './configs/config.ts';
import { isExecutable, missingFolders, readText, touching, unusable, writeTarget, writeText } from './configs/files.ts';
import { type InstalledConfig, type Rewrite, rewrite } from './configs/rewrite.ts';
import { type Receipt, receiptPath } from './receipts.ts';

/** How one receipt's files get to what is wanted. Making it writes nothing. */
export interface SetupPlan {
  rewrites: Rewrite[];
  /** The receipt as it will be afterwards. One without configs is deleted. */
  receipt: Receipt;
}

export function differs({ before, after }: Rewrite): boolean {
  return before !== after;
}

/** People link one instruction file or skills folder into several assistants. Its text stays until the last has gone. */
function rewriteShared(wanted: Config | undefined, last: InstalledConfig | undefined, others: Receipt[]): Rewrite {
  const { path, format } = (wanted ?? last) as Config;
  const shared = others
    .flatMap(({ configs }) => configs)
    .find((other) => other.format === format && writeTarget(other.path) === writeTarget(path));
  if (!shared || format === 'json' || format === 'toml') return rewrite(wanted, last);
  const planned = rewrite(wanted, last ?? { ...shared, path });
  const namesAnother = format === 'whole' && planned.before?.includes(RULES_START);
  return !wanted || namesAnother ? { ...planned, after: planned.before } : planned;
}

export function plan(last: Receipt, wanted: Config[], receipts: Receipt[]): SetupPlan {
  const others = receipts.filter(({ name, folder }) => name !== last.name || folder !== last.folder);
  const paths = new Set([...wanted, ...last.configs].map(({ path }) => path));
  const rewrites = [...paths].map((path) =>
    rewriteShared(
      wanted.find((config) => config.path === path),
      last.configs.find((config) => config.path === path),
      others,
    ),
  );
  const targets = wanted.map(({ path }) => writeTarget(path));
  // A folder made for another assistant, such as ~/.config, is removed by whichever leaves it last.
  const inherited = others
    .flatMap(({ folders }) => folders)
    .filter((folder) => targets.some((target) => isWithin(target, folder)));
  const folders = [...new Set([...last.folders, ...inherited, ...targets.flatMap(missingFolders)])];
  return { rewrites, receipt: { ...last, folders, configs: rewrites.flatMap(({ written }) => written ?? []) } };
}

/** The launcher as it is and as the running Dory would write it. One that cannot be run counts as missing. */
export function launcherRewrite(paths: Paths): Rewrite {
  const path = launcherPath(paths);
  const before = isExecutable(path) ? readText(path) : null;
  return { path, before, after: launcherText(paths), parts: ['launcher'], displaces: false, written: null };
}

type Write = Pick<Rewrite, 'path' | 'before' | 'after'>;

export function reportOf({ path, before, after, parts }: Rewrite, backup: string | null = null): FileReport {
  const change = before === after ? 'none' : before === null ? 'create' : after === null ? 'delete' : 'edit';
  return { path, change, parts, backup };
}

/** Removes those of the folders that are empty, the deepest first. */
function removeFolders(folders: string[]): void {
  for (const folder of folders.toSorted((one, other) => other.length - one.length)) {
    try {
      rmdirSync(folder);
    } catch {}
  }
}

/** Makes every write or none: after a failure, the files already written are put back. */
function writeAll(writes: Write[]): void {
  const done: Write[] = [];
  try {
    for (const write of writes) {
      const [path, now] = [writeTarget(write.path), readText(write.path)];
      if (now === write.after) continue;
      // A running assistant rewrites its own settings.
      if (now !== write.before) throw unusable(write.path, 'changed while Dory was editing it; run this again');
      touching(write.path, () => writeText(path, write.after));
      done.unshift({ ...write, path });
    }
  } catch (error) {
    for (const { path, before } of done) writeText(path, before);
    throw error;
  }
}

/** Settings often hold API keys, so only the person can read the copy, and only the latest is kept. */
function backUp(folder: string, { path, before, after }: Rewrite): string | null {
  if (before === null || before === after) return null;
  const backup = join(folder, path);
  touching(backup, () => writeText(backup, before));
  return backup;
}

export function installLauncher({ path, after }: Rewrite, paths: Paths): void {
  touching(path, () => {
    mkdirSync(paths.home, { recursive: true, mode: 0o700 });
    writeText(path, after, 0o700);
    chmodSync(path, 0o700);
  });
}

export function apply(plans: SetupPlan[], paths: Paths): FileReport[] {
  const rewrites = plans.flatMap((each) => each.rewrites);
  const backups = join(paths.home, 'setup', 'backups');
  const reports = rewrites.map((each) => reportOf(each, backUp(backups, each)));
  const receipts = plans.map(({ receipt }): Write => {
    const path = receiptPath(paths, receipt);
    return { path, before: readText(path), after: receipt.configs.length > 0 ? JSON.stringify(receipt) : null };
  });
  try {
    // In this order a crash leaves no edit without its receipt.
    writeAll([
      ...receipts.filter(({ after }) => after !== null),
      ...rewrites.filter(differs),
      ...receipts.filter(({ after }) => after === null),
    ]);
  } finally {
    removeFolders(plans.flatMap(({ receipt }) => receipt.folders));
  }
  return reports;
}
