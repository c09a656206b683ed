import { existsSync, readdirSync, rmdirSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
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

/** DORY_HOME may name a folder that holds other things too, so only these go. */
const OWN_FILES = /^(?:(?:store|doryd|ledger|update|recovery|keys?)\.[\w.-]+|backups|models|setup|support)$/;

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
  if (existsSync(folder) && readdirSync(folder).length === 0) rmdirSync(folder);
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
  // The store goes last, since the command takes its absence for the end.
  const own = readdirSync(home)
    .map((name) => join(home, name))
    .filter((path) => OWN_FILES.test(basename(path)));
  for (const path of [...own.filter((each) => each !== store), store]) rmSync(path, { recursive: true, force: true });
  removeIfEmpty(home);
}
