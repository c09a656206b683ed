import type { Paths } from '../platform/paths.ts';
import { folderVariablesIn, type SupportedSite } from './adapter.ts';
import { ADAPTERS, SUPPORTED, siteOf } from './catalogue.ts';
import type { Config } from './configs/config.ts';
import { readText } from './configs/files.ts';
import { emptyMemo } from './configs/rewrite.ts';
import { type Receipt, readReceipts } from './receipts.ts';

export interface Machine {
  paths: Paths;
  env: NodeJS.ProcessEnv;
}

export function siteOfReceipt({ name, places, folder }: Receipt, paths: Paths): SupportedSite {
  return { ...siteOf(name, places, paths), folder };
}

export function configsOf(site: SupportedSite): Config[] {
  return ADAPTERS[site.name].configs(site);
}

function namesLauncher({ path }: Config, launcher: string): boolean {
  try {
    return readText(path)?.includes(JSON.stringify(launcher)) ?? false;
  } catch {
    return false;
  }
}

/** Stands in for a receipt that was lost with the Dory home, if the settings still name this home's launcher. */
function reconstructed(site: SupportedSite): Receipt[] {
  const { name, folder, places, launcher } = site;
  const wanted = configsOf(site);
  if (!wanted.some((config) => namesLauncher(config, launcher))) return [];
  const configs = wanted.map((config) => ({
    ...config,
    memo: config.format === 'block' ? { ...emptyMemo(), blank: null } : emptyMemo(),
  }));
  return [{ name, folder, places, folders: [], configs }];
}

/** A receipt for each place in which this Dory home is set up. */
export function installations({ paths, env }: Machine): Receipt[] {
  const recorded = readReceipts(paths);
  const unrecorded = SUPPORTED.filter((name) => !recorded.some((receipt) => receipt.name === name));
  return [...recorded, ...unrecorded.flatMap((name) => reconstructed(siteOf(name, folderVariablesIn(env), paths)))];
}
