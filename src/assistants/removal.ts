import { lstatSync, readdirSync, rmdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Client } from '../client/client.ts';
import { stopDaemon } from '../client/daemon-process.ts';
import { asDoryError } from '../contract/errors.ts';
import type { Answer } from '../contract/verb-table.ts';
import { removeApp } from '../platform/app.ts';
import { launcherPath } from '../platform/launcher.ts';
import type { Paths } from '../platform/paths.ts';
import { Service } from '../platform/service.ts';
import { withAssistants } from './index.ts';

export type Undone = Pick<Answer<'uninstall'>, 'assistants' | 'service' | 'left' | 'notes'>;

/**
 * DORY_HOME may hold other things too, so erasing removes only the names that match here. Deeper folders come first.
 */
const OWN_FILES: Record<string, RegExp> = {
  'models/ibm-granite': /^granite-embedding-97m-multilingual-r2$/,
  // Stores of format 1 were embedded with this one.
  'models/Xenova': /^all-MiniLM-L6-v2$/,
  'models/cross-encoder': /^ms-marco-MiniLM-L6-v2$/,
  models: /^$/,
  backups: /^partial\b|\.dory\b/,
  setup: /^backups$|\.[0-9a-f]{8}\.json$/,
  support: /^dory-support-/,
  sandboxes: /^sbx_/,
  'machine-backups': /^mbk_/,
  '.': /^(store\.(db|key|restored|set-aside)|doryd\.(sock|lock|pid|log)|ledger\.head|recovery\.json|update\.(json|tgz))\b/,
};

/** One assistant's broken settings are no reason to leave Dory in the rest. */
export function undoSetups(paths: Paths): Undone {
  const machine = { paths, env: process.env };
  const undone: Undone = { assistants: [], service: new Service(paths).servesHome, left: [], notes: [] };
  for (const { name } of withAssistants(({ catalogue }) => catalogue(paths, machine.env)).filter(
    (row) => row.installed,
  )) {
    try {
      undone.notes.push(...withAssistants(({ uninstall }) => uninstall(name, machine)).notes);
      undone.assistants.push(name);
    } catch (error) {
      undone.left.push(`${name}: ${asDoryError(error).message}`);
    }
  }
  return undone;
}

function removeIfEmpty(folder: string): void {
  if (lstatSync(folder, { throwIfNoEntry: false })?.isDirectory() && readdirSync(folder).length === 0)
    rmdirSync(folder);
}

export async function shutDown(paths: Paths, client: Client, { left }: Undone): Promise<void> {
  await stopDaemon(paths, client);
  new Service(paths).uninstall();
  await removeApp();
  // Settings that still name the launcher would fail at every prompt without it.
  if (left.length === 0)
    for (const program of ['dory', 'doryd'] as const) rmSync(launcherPath(paths, program), { force: true });
  removeIfEmpty(join(paths.home, 'bin'));
}

export function eraseHome({ home, store }: Paths): void {
  for (const [name, own] of Object.entries(OWN_FILES)) {
    const folder = join(home, name);
    if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) continue;
    const paths = readdirSync(folder).flatMap((each) => (own.test(each) ? join(folder, each) : []));
    // The store goes last, since the command takes its absence for the end.
    paths.sort((first, second) => Number(first === store) - Number(second === store));
    for (const path of paths) rmSync(path, { recursive: true, force: true });
    removeIfEmpty(folder);
  }
}
