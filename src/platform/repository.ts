import { existsSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { remembering } from './remembering.ts';

/**
 * Resolves the links in a path. A path that no longer exists is only made absolute, since transcripts name folders that
 * are long gone.
 */
export function realPath(path: string): string {
  try {
    // Asking is cheaper than an exception, and most paths in an old transcript are gone.
    return existsSync(path) ? realpathSync.native(path) : resolve(path);
  } catch {
    return resolve(path);
  }
}

/** A worktree's `.git` is a file that names `<repository>/.git/worktrees/<name>`. */
function mainWorktree(folder: string): string {
  try {
    const link = /^gitdir: (.+)\/worktrees\/[^/]+$/.exec(readFileSync(join(folder, '.git'), 'utf8').trim());
    if (!link?.[1]) return folder;
    const common = realPath(resolve(folder, link[1]));
    return basename(common) === '.git' ? dirname(common) : common;
  } catch {
    return folder;
  }
}

const realHome = remembering(1, realPath);

/** The home folder is no project, even when it is a repository of dotfiles. */
export function canBeProject(folder: string): boolean {
  return folder !== '/' && folder !== realHome(homedir());
}

/** The root of the worktree that holds this path, be it the main one or not. */
export function worktreeOf(path: string): string | null {
  for (let folder = path; canBeProject(folder); folder = dirname(folder))
    if (existsSync(join(folder, '.git'))) return folder;
  return null;
}

/** The root of the repository that holds this path, the same from each of its worktrees. */
export function repositoryOf(path: string): string | null {
  const worktree = worktreeOf(path);
  return worktree && mainWorktree(worktree);
}

/** The git folder that all the worktrees of a repository share, given the one that is a worktree's own. */
export function commonDirOf(gitDir: string): string {
  return resolve(gitDir, shortText(join(gitDir, 'commondir')).trim());
}

const TRUNKS = ['main', 'master', 'trunk', 'develop', 'dev', 'HEAD'];

/** Whether all sorts of work are done on this branch, so that sharing it says nothing. */
export function isTrunk(branch: string): boolean {
  return TRUNKS.includes(branch);
}

/** Empty for anything but a short file that can be read. A pipe would hold the daemon up. */
function shortText(path: string): string {
  try {
    const stats = statSync(path);
    return stats.isFile() && stats.size < 5000 ? readFileSync(path, 'utf8') : '';
  } catch {
    return '';
  }
}

/** The branch that is checked out in the worktree that holds this path. */
export function branchAt(path: string): string | undefined {
  const folder = worktreeOf(path);
  if (folder === null) return undefined;
  const git = join(folder, '.git');
  const linked = /^gitdir: (.+)/.exec(shortText(git))?.[1];
  return /^ref: refs\/heads\/(\S+)/.exec(shortText(join(linked ? resolve(folder, linked) : git, 'HEAD')))?.[1];
}
