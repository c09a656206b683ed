import { lstatSync, readFileSync, statSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import ignore, { type Ignore } from 'ignore';
import { isWithin } from '../../platform/paths.ts';
import { commonDirOf, repositoryOf, worktreeOf } from '../../platform/repository.ts';
import { Unreadable } from '../message.ts';
import { checkoutAt } from './checkout.ts';

export const IGNORE_FILES = ['.gitignore', '.doryignore'];

export interface IgnoreFile {
  folder: string;
  rules: Ignore;
  forDory: boolean;
}

/**
 * An ignore file that cannot be read throws, which skips its folder: reading on would take in what the file was meant
 * to keep out.
 */
function ignoreFile(folder: string, name: string): IgnoreFile[] {
  const path = join(folder, name);
  const entry = lstatSync(path, { throwIfNoEntry: false });
  if (!entry?.isFile() && !entry?.isSymbolicLink()) return [];
  if (!statSync(path, { throwIfNoEntry: false })?.isFile())
    throw new Unreadable('link', `Its ${name} is a link that leads to no file.`);
  const text = new TextDecoder().decode(readFileSync(path));
  if (text.includes('\0')) throw new Unreadable('not_utf8', `Its ${name} is UTF-16. Save that file as UTF-8.`);
  const lines = text.normalize().split(/\r\n?|\n/);
  if (lines.some((line) => !line.startsWith('#') && line.includes('\ufffd')))
    throw new Unreadable('not_utf8', `A pattern in its ${name} is not UTF-8. Save that file as UTF-8.`);
  return [{ folder, rules: ignore().add(lines), forDory: name === '.doryignore' }];
}

/** The way to git's own ignore file, from a folder at which a checkout begins. A worktree shares its repository's. */
function excludesOf(folder: string): string[] {
  const marker = join(folder, '.git');
  const entry = lstatSync(marker, { throwIfNoEntry: false });
  const gitDir = entry && (entry.isDirectory() ? marker : checkoutAt(folder)?.gitDir);
  return gitDir ? [relative(folder, join(commonDirOf(gitDir), 'info/exclude'))] : [];
}

/**
 * Adds a folder's own ignore files to those above it. The last rule that matches decides, and any .doryignore comes
 * after git's.
 */
export function withRulesOf(folder: string, above: readonly IgnoreFile[]): IgnoreFile[] {
  const own = [...excludesOf(folder), ...IGNORE_FILES].flatMap((name) => ignoreFile(folder, name));
  return [...above, ...own].sort((first, second) => Number(first.forDory) - Number(second.forDory));
}

export function isIgnored(path: string, isFolder: boolean, files: readonly IgnoreFile[]): boolean {
  return files.reduce((verdict, { folder, rules }) => {
    const { ignored, unignored } = rules.test(relative(folder, path).normalize() + (isFolder ? '/' : ''));
    return ignored || (verdict && !unignored);
  }, false);
}

/** The folders of the repository around a connected one, the outermost first. */
export function foldersAbove(root: string): string[] {
  // A worktree may lie inside the main one, whose rules then hold too.
  const repository = [repositoryOf(root), worktreeOf(root)].find((top) => top && isWithin(root, top));
  const folders: string[] = [];
  for (let folder = dirname(root); repository && isWithin(folder, repository); folder = dirname(folder))
    folders.unshift(folder);
  return folders;
}

/** The rules of those folders, but for any that ignore the connected one: the person chose it. */
export function rulesAbove(root: string): IgnoreFile[] {
  return foldersAbove(root)
    .reduce<IgnoreFile[]>((above, folder) => withRulesOf(folder, above), [])
    .filter((file) => !isIgnored(root, true, [file]));
}
