import { type BigIntStats, readFileSync, statSync } from 'node:fs';
import { dirname, isAbsolute, join, resolve } from 'node:path';
import type { FolderMarks } from '../contract/wire.ts';
import { git } from './git.ts';
import { remembering } from './remembering.ts';
import { canBeProject, realPath } from './repository.ts';

/** A request waits for this, so a history too long to walk in that time is known by its remotes alone. */
const LONGEST_WALK_MS = 2000;
const LONGEST_SEARCH_MS = 250;
const REMOTE = /^\s*\[remote "([^"]+)"\][^[]*?^\s*url\s*=\s*"?([^"\n]+?)"?\s*$/gim;

function statOf(path: string): BigIntStats | undefined {
  try {
    return statSync(path, { bigint: true, throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

function textOf(path: string): string {
  return statOf(path)?.isFile() ? readFileOrNothing(path) : '';
}

function readFileOrNothing(path: string): string {
  try {
    return readFileSync(path, 'utf8');
  } catch {
    return '';
  }
}

/** Without a time of birth, a new folder could be taken for a deleted one whose inode it got. */
function inodeOf(stats: BigIntStats | undefined): string[] {
  return stats && stats.birthtimeNs > 0n ? [`${stats.ino}:${stats.birthtimeNs}`] : [];
}

/** The git directory that a checkout shares with its worktrees. A submodule's and a worktree's `.git` is a file that names it. */
function gitDirOf(folder: string): string | null {
  const entry = join(folder, '.git');
  const stats = statOf(entry);
  if (!stats?.isFile()) return stats ? entry : null;
  const named = /^gitdir: (.+?)(?:\/worktrees\/[^/]+)?$/.exec(textOf(entry).trim())?.[1];
  return named ? resolve(folder, named) : entry;
}

/** One spelling for every way to reach a repository. A clone of a checkout on this machine has that checkout's remotes. */
function remotesIn(folder: string, gitDir: string, hops = 3): string[] {
  const named = [...textOf(join(gitDir, 'config')).matchAll(REMOTE)];
  const mainFirst = named.toSorted(([, first], [, second]) => Number(second === 'origin') - Number(first === 'origin'));
  return mainFirst.flatMap(([, , url = '']) => {
    const [, host, path = ''] =
      /^(?!file:)(?:[\w+]+:\/\/)?(?:[^@/]*@)?([^:/.][^:/]*)(?::\d+\/|:|(?<=\/\/.*)\/)(.*)$/.exec(url) ?? [];
    if (host) return `${host}/${path.replace(/^\/+|(?:\.git)?\/*$/g, '')}`.toLowerCase();
    const local = realPath(resolve(folder, url.replace(/^file:\/\//, '').replace(/\/\.git\/?$/, '')));
    if (statOf(join(local, 'objects'))) return local;
    const theirs = hops > 0 && gitDirOf(local);
    return theirs ? remotesIn(local, theirs, hops - 1) : [];
  });
}

/** By a git directory and the state of its branches, so that git runs once for a repository that has a commit or is too large. */
const firstCommits = remembering(1000, (key): string[] => {
  const [gitDir = ''] = key.split('\0');
  const args = ['rev-list', '--max-parents=0', '--first-parent', '--ignore-missing', 'HEAD', '--branches', '--'];
  return (
    git(gitDir, args, LONGEST_WALK_MS)
      .output.match(/^[0-9a-f]{40,64}$/gm)
      ?.slice(-20) ?? []
  );
});

function commitsIn(gitDir: string, inode: string): string[] {
  if (!statOf(join(gitDir, 'objects'))) return [];
  const first = firstCommits(`${gitDir}\0${inode}`);
  const stamp = (): string =>
    ['refs/heads', 'logs/HEAD', 'packed-refs', 'reftable'].map((name) => statOf(join(gitDir, name))?.mtimeNs).join();
  return first.length > 0 ? first : firstCommits(`${gitDir}\0${inode}\0${stamp()}`);
}

/** The folders that are at and above a path now, the innermost first. `knownCommits` spares asking git about a repository again. */
export function foldersAround(
  path: string,
  knownCommits: (inode: string) => string[] | undefined = () => undefined,
): FolderMarks[] {
  const folders: FolderMarks[] = [];
  for (let root = path; isAbsolute(root) && canBeProject(root); root = dirname(root)) {
    const stats = statOf(root);
    if (!stats?.isDirectory()) continue;
    const gitDir = gitDirOf(root);
    const [inode = ''] = gitDir ? inodeOf(statOf(gitDir)) : [];
    folders.push({
      root,
      inodes: [...inodeOf(stats), ...(inode ? [inode] : [])],
      repository: gitDir !== null,
      commits: gitDir ? (knownCommits(inode) ?? commitsIn(gitDir, inode)) : [],
      remotes: gitDir ? remotesIn(root, gitDir) : [],
    });
  }
  return folders;
}

/** By a git directory and a path in its tree. A search that takes too long counts as one that found nothing. */
const wasTracked = remembering(1000, (key): boolean => {
  const [gitDir = '', path = ''] = key.split('\0');
  // A plain path would also match a submodule, whose files are another repository's.
  const below = `:(top,glob)${path.replace(/[\\*?[]/g, '\\$&')}/**`;
  return git(gitDir, ['rev-list', '-1', '--all', '--', below], LONGEST_SEARCH_MS).output !== '';
});

/** Whether a repository has ever had files of its own in this folder. */
export function hasTracked(root: string, folder: string): boolean {
  const gitDir = gitDirOf(root);
  return gitDir !== null && wasTracked(`${gitDir}\0${folder}`);
}

export function hasHistory({ commits, remotes }: FolderMarks): boolean {
  return commits.length + remotes.length > 0;
}

/**
 * Whether a folder is one that was known, wherever it lies now. Two repositories that began from one template share a
 * first commit, so where both have remotes those decide.
 */
export function isSameFolder(known: FolderMarks, seen: FolderMarks): boolean {
  const share = (list: 'inodes' | 'commits'): boolean => known[list].some((each) => seen[list].includes(each));
  if (share('inodes') || (known.root === seen.root && !hasHistory(known))) return true;
  const [own, other] = [known.remotes[0], seen.remotes[0]];
  if (!own || !other) return share('commits');
  // An SSH alias gives one server another name.
  const isAlias = share('commits') && own.slice(own.indexOf('/')) === other.slice(other.indexOf('/'));
  return isAlias || seen.remotes.includes(own) || known.remotes.includes(other);
}
