import { appendFileSync, constants, existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { DoryError } from '../contract/errors.ts';
import { realPath } from '../platform/repository.ts';
import { plainFile, withFile } from './projected-file.ts';

/** A worktree's or a submodule's `.git` is a file that names its git folder. */
export function gitFolder(dotGit: string): string {
  if (statSync(dotGit).isDirectory()) return dotGit;
  return resolve(dirname(dotGit), readFileSync(dotGit, 'utf8').replace('gitdir:', '').trim());
}

/** Worktrees share one exclude file. */
function commonFolder(dotGit: string): string {
  const own = gitFolder(dotGit);
  if (own === dotGit) return dotGit;
  return resolve(own, plainFile(join(own, 'commondir'))?.trim() ?? '.');
}

/** The exclude file that governs a folder, and the folder as a pattern there. A home of dotfiles counts too. */
function excludeFor(folder: string): { file: string; prefix: string } | null {
  let top = folder;
  for (; !existsSync(join(top, '.git')); top = dirname(top)) if (top === '/') return null;
  const common = commonFolder(join(top, '.git'));
  if (!existsSync(common)) return null;
  const prefix = join('/', relative(top, folder), '/')
    .replace(/[\\*?[]/g, '\\$&')
    .replace(/[\r\n]/g, '?');
  return { file: join(realPath(common), 'info', 'exclude'), prefix };
}

function linesFor(id: string, prefix: string, name: string): string {
  return `\n# Dory's projection ${id}\n${prefix}${name}\n`;
}

function contentOf(file: string): string | null | undefined {
  return realPath(dirname(file)) === dirname(file) ? plainFile(file) : null;
}

/** Has git ignore this name in the folder, if it lies in a repository. Throws if that cannot be done. */
export function exclude(id: string, folder: string, name: string): void {
  const found = excludeFor(folder);
  if (!found) return;
  const lines = linesFor(id, found.prefix, name);
  const content = contentOf(found.file);
  if (content === null)
    throw new DoryError('OPERATION_REFUSED', "The repository's info/exclude is a link, which Dory will not follow.");
  if (content?.includes(lines)) return;
  mkdirSync(dirname(found.file), { recursive: true });
  withFile(found.file, constants.O_WRONLY | constants.O_CREAT | constants.O_APPEND, (fd) => appendFileSync(fd, lines));
}

/** Takes out exactly what `exclude` added. */
export function unexclude(id: string, folder: string, name: string): void {
  const found = excludeFor(folder);
  if (!found) return;
  const lines = linesFor(id, found.prefix, name);
  const content = contentOf(found.file);
  if (!content?.includes(lines)) return;
  withFile(found.file, constants.O_WRONLY | constants.O_TRUNC, (fd) => writeFileSync(fd, content.replace(lines, '')));
}
