import { accessSync, constants, lstatSync, statSync } from 'node:fs';
import { open, rename, rm } from 'node:fs/promises';
import { homedir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { DoryError, systemCode } from '../contract/errors.ts';
import { plainJson } from '../contract/plain-text.ts';
import type { Answer, Input } from '../contract/verb-table.ts';
import type { Audience } from '../gate/audience.ts';
import { isWithin, type Paths } from '../platform/paths.ts';
import { realPath } from '../platform/repository.ts';
import { newId } from '../store/ids.ts';
import type { Store } from '../store/store.ts';
import { type ExportingParts, exportPages, lineOf } from './exporting.ts';

const SETTING = 'exports written';

/** Where exports were written, so that no sandbox is shown one. */
export function exportsWritten(store: Store): string[] {
  return store.setting<string[]>(SETTING) ?? [];
}

const DEFAULT_NAME = 'dory-export.jsonl';

/** The file to write. A link in its own place is never followed: it counts as a file that is there. */
export function exportTarget(paths: Paths, input: Input<'export'>): { path: string; exists: boolean } {
  // Not the working folder, which an assistant reads and git may commit.
  const given = input.file ?? homedir();
  const folder = statSync(given, { throwIfNoEntry: false })?.isDirectory();
  const path = folder ? join(realPath(given), DEFAULT_NAME) : join(realPath(dirname(given)), basename(given));
  const refuse = (why: string): never => {
    throw new DoryError('EXPORT_UNWRITABLE', `${plainJson(path)} ${why}.`);
  };
  if (isWithin(path, realPath(paths.home))) refuse("lies in Dory's own home, where nothing may be readable");
  try {
    accessSync(dirname(path), constants.W_OK);
  } catch (error) {
    refuse(
      /^ENO/.test(systemCode(error))
        ? 'lies in a folder that does not exist'
        : `cannot be written (${systemCode(error)})`,
    );
  }
  const there = lstatSync(path, { throwIfNoEntry: false });
  if (there && !there.isFile() && !there.isSymbolicLink()) refuse('is not a file');
  if (there && !input.force) refuse('exists. Choose another name, or replace it with --force');
  return { path, exists: there !== undefined };
}

async function write(
  parts: ExportingParts,
  audience: Audience,
  path: string,
  cancel: AbortSignal,
): Promise<Pick<Answer<'export'>, 'atoms' | 'bytes'>> {
  const file = await open(path, 'wx', 0o600);
  let [records, atoms] = [0, 0];
  try {
    for await (const page of exportPages(parts, audience)) {
      await file.appendFile(page.lines.map((line) => `${line}\n`).join(''));
      [records, atoms] = [records + page.lines.length, atoms + page.atoms];
      if (cancel.aborted) throw new DoryError('OPERATION_REFUSED', 'The export was stopped, and its file removed.');
    }
    await file.appendFile(`${lineOf(['end', { records }])}\n`);
    await file.sync();
    return { atoms, bytes: (await file.stat()).size };
  } catch (error) {
    await rm(path, { force: true });
    throw error;
  } finally {
    await file.close();
  }
}

/** An earlier export at the path stays until the new one is whole. */
export async function writeExport(
  parts: ExportingParts,
  audience: Audience,
  { path, exists }: { path: string; exists: boolean },
  cancel: AbortSignal,
): Promise<Pick<Answer<'export'>, 'atoms' | 'bytes'>> {
  const written = exists ? join(dirname(path), `.${newId('exp')}`) : path;
  parts.store.setSetting(SETTING, [...new Set([...exportsWritten(parts.store), path])]);
  const size = await write(parts, audience, written, cancel);
  if (exists) await rename(written, path);
  return size;
}
