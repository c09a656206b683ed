import { chmodSync, mkdirSync, rmdirSync } from 'node:fs';
import { join } from 'node:path';
import type { FileReport } from '../contract/answers/setup.ts';
import type { Paths } from '../platform/paths.ts';
import { readText, touching, unusable, writeTarget, writeText } from './configs/files.ts';
import type { Rewrite } from './configs/rewrite.ts';
import { differs, type SetupPlan } from './plan.ts';
import { receiptPath } from './receipts.ts';

type Write = Pick<Rewrite, 'path' | 'before' | 'after'>;

export function reportOf({ path, before, after, parts }: Rewrite, backup: string | null = null): FileReport {
  const change = before === after ? 'none' : before === null ? 'create' : after === null ? 'delete' : 'edit';
  return { path, change, parts, backup };
}

/** Those that are empty, the deepest first. */
function removeFolders(folders: string[]): void {
  for (const folder of folders.toSorted((one, other) => other.length - one.length)) {
    try {
      rmdirSync(folder);
    } catch {}
  }
}

/** All of them, or none. */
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
