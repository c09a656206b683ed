import { RULES_START } from '../contract/capsule-text.ts';
import { isWithin } from '../platform/paths.ts';
import type { Config } from './configs/config.ts';
import { missingFolders, writeTarget } from './configs/files.ts';
import { type InstalledConfig, type Rewrite, rewrite } from './configs/rewrite.ts';
import type { Receipt } from './receipts.ts';

/** How one receipt's files get to what is wanted. Making it writes nothing. */
export interface SetupPlan {
  rewrites: Rewrite[];
  /** As it will be afterwards. Without configs, it is deleted. */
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
