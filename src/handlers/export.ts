import { accessSync, constants, lstatSync, statSync } from 'node:fs';
import { open, rename, rm } from 'node:fs/promises';
import { homedir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { DoryError, systemCode } from '../contract/errors.ts';
import { plainJson } from '../contract/plain-text.ts';
import type { Answer } from '../contract/verb-table.ts';
import type { Core, Services } from '../daemon/services.ts';
import { isWithin } from '../platform/paths.ts';
import { realPath } from '../platform/repository.ts';
import { EXPORT_VERSION } from '../sources/imports/dory-export.ts';
import { newId } from '../store/ids.ts';
import { exportPages, lineOf } from '../transfer/exporting.ts';
import { noteExport } from '../transfer/written.ts';
import type { Call, Handlers } from './handler.ts';

const DEFAULT_NAME = 'dory-export.jsonl';

/** The file to write. A link in its own place is never followed: it counts as a file that is there. */
function target({ paths }: Core, { input }: Call<'export'>): { path: string; exists: boolean } {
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
  services: Services,
  { audience, cancel }: Call<'export'>,
  path: string,
): Promise<Pick<Answer<'export'>, 'atoms' | 'bytes'>> {
  const file = await open(path, 'wx', 0o600);
  let [records, atoms] = [0, 0];
  try {
    for (const page of exportPages(services, audience)) {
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

export const EXPORT_HANDLERS: Handlers<'export'> = {
  export: {
    propose(core, call) {
      const { path, exists } = target(core, call);
      return {
        summary: [
          `Write all that Dory knows, with nothing withheld, to ${plainJson(path)}${exists ? ', replacing the file there' : ''}.`,
          'It is not encrypted. Any program that runs as you can read it, assistants included.',
        ],
      };
    },

    async run(services, call) {
      const { path, exists } = target(services, call);
      // An earlier export stays until the new one is whole.
      const written = exists ? join(dirname(path), `.${newId('exp')}`) : path;
      noteExport(services.store, path);
      const size = await write(services, call, written);
      if (exists) await rename(written, path);
      services.log.note('exported', size);
      return { path, version: EXPORT_VERSION, ...size };
    },
  },
};
