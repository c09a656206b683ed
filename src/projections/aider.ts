import { lstatSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { parse } from 'yaml';
import { capsuleText } from '../contract/capsule-text.ts';
import { plainJson } from '../contract/plain-text.ts';
import { repositoryOf } from '../platform/repository.ts';
import type { Layout } from './layout.ts';
import {
  emptyProjected,
  hideFolderOf,
  plainFile,
  readProjected,
  removeProjected,
  writeProjected,
} from './projected-file.ts';

/** Hidden, so no folder source lists it. */
export const AIDER_FILE = '.aider.dory/memory.md';
export const AIDER_CONFIG = '.aider.conf.yml';

/** The standing capsule, in a file that is all Dory's. */
export const AIDER: Layout = {
  names: [AIDER_FILE],
  pages: ({ standing, reader, pinned }) => [{ name: AIDER_FILE, sheet: standing.capsule(reader, pinned), preface: [] }],
  text: (_page, capsule) => `${capsuleText(capsule)}\n`,
  read: readProjected,
  write: (path, _before, compose) => writeProjected(path, compose),
  empty: emptyProjected,
  remove: removeProjected,
  hide: hideFolderOf,
};

/** The path is absolute since aider counts a relative one from where it was started. */
function ownConfig(folder: string): string {
  return `# Written by \`dory projection add aider\`.\nread:\n  - ${plainJson(join(folder, AIDER_FILE))}\n`;
}

/** The `read:` in force there: the folder's own, else the repository's, else the one in the home folder. */
function filesRead(folder: string): string[] {
  for (const holder of [folder, repositoryOf(folder) ?? folder, homedir()]) {
    const config = join(holder, AIDER_CONFIG);
    try {
      const read: unknown =
        statSync(config).isFile() && parse(readFileSync(config, 'utf8'), { logLevel: 'error' }).read;
      if (read) return [read].flat().map((file) => resolve(folder, String(file)));
    } catch {
      // A config that is missing, empty or broken lists nothing.
    }
  }
  return [];
}

/** Dory edits no config of the person's, which may be shared through git, and writes none that would hide their `read:`. */
export function mayConfigure(folder: string): boolean {
  return !lstatSync(join(folder, AIDER_CONFIG), { throwIfNoEntry: false }) && filesRead(folder).length === 0;
}

export function configure(folder: string): void {
  writeFileSync(join(folder, AIDER_CONFIG), ownConfig(folder), { flag: 'wx' });
}

/** One that the person has edited since is theirs, and stays. */
export function unconfigure(folder: string, writtenIn: string): void {
  if (plainFile(join(folder, AIDER_CONFIG)) === ownConfig(writtenIn)) rmSync(join(folder, AIDER_CONFIG));
}

export function owedIn(folder: string): string[] {
  if (filesRead(folder).includes(join(folder, AIDER_FILE))) return [];
  return [`List ${AIDER_FILE} under \`read:\` in ${AIDER_CONFIG}, or start aider with \`--read ${AIDER_FILE}\`.`];
}
