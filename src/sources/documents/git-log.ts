import { hash } from 'node:crypto';
import type { Role } from '../../contract/labels.ts';
import { git } from '../../platform/git.ts';
import { FirstWriters, wordsOf } from './first-writers.ts';

const LONGEST_RUN_MS = 10_000;
export const MAILMAP = ['-c', 'mailmap.blob=HEAD:.mailmap'];
/** `git log` obeys the repository's config, so all that could run a program or change the output is turned off. */
const LOG = [
  ...[...MAILMAP, '-c', 'core.quotePath=false', '-c', 'log.follow=false', 'log', '--no-show-signature'],
  ...['--no-ext-diff', '--no-textconv', '--no-notes', '--no-color', '--ignore-submodules', '--root', '--topo-order'],
  ...['--encoding=UTF-8', '--ignore-missing', '--format=%x00%at %P%n%an <%ae>%n%aN <%aE>%n%B%x00'],
];
const PATCH = ['--patch', '--text', '--unified=0', '--find-renames', '--src-prefix=a/', '--dst-prefix=b/'];
/** The last three are not read as documents, but documents are converted from them. */
const TEXTS = ['.md', '.markdown', '.mdx', '.txt', '.text', '.rst', '.adoc', 'readme'];
/** Where words that are not on this branch can have come from, a merge in progress included. */
export const ELSEWHERE = ['MERGE_HEAD', 'CHERRY_PICK_HEAD', 'REBASE_HEAD', 'FETCH_HEAD', '--branches', '--remotes'];

export interface Commit {
  /** `Name <address>` as it was recorded, and as `.mailmap` gives it. */
  authors: string[];
  body: string;
  isRoot: boolean;
}

export type RoleOf = (commit: Commit) => Role;

/** A line's history in one file: how many copies of it are left, when one was last added, and who added the first. */
interface LineHistory {
  copies: number;
  at?: number;
  role?: Role;
}

interface FileHistory {
  /** By `lineKey`. */
  lines: Map<string, LineHistory>;
  /** Whether the walk went back to the file's beginning. */
  whole: boolean;
}

export interface Lines {
  /** By path in the repository. */
  files: Map<string, FileHistory>;
  writers: FirstWriters;
}

/** The commits that first had each version of a document, by its blob's id. */
export interface Versions {
  blobs: Map<string, { at: number; role: Role }>;
  whole: boolean;
}

/** A line stays the same line when only its markup, spacing or case changes. One without words has an empty key. */
export function lineKey(line: string): string {
  const words = wordsOf(line);
  return words.length > 0 ? hash('md5', words.join(' '), 'base64') : '';
}

/** The commits that touch such files, newest first. A history that is too long for one run gives its newest part. */
function log(
  gitDir: string,
  args: string[],
  endings: string[],
  roleOf: RoleOf,
): { whole: boolean; commits: { at: number; role: Role; lines: string[] }[] } {
  const pathspecs = endings.map((ending) => `:(top,icase)*${ending}`);
  const { ok, output } = git(gitDir, [...LOG, ...args, '--', ...pathspecs], LONGEST_RUN_MS);
  const commits = output
    .split(/(?:^|\n)\0(?=\d+ )/)
    .slice(1)
    .map((commit) => {
      const end = commit.indexOf('\0');
      const [first = '', author = '', mapped = '', ...body] = commit.slice(0, end).split('\n');
      const role = roleOf({ authors: [author, mapped], body: body.join('\n'), isRoot: first.endsWith(' ') });
      return { at: Number.parseInt(first, 10) * 1000, role, lines: end < 0 ? [] : commit.slice(end).split('\n') };
    });
  return { whole: ok, commits };
}

function unquoted(name: string): string {
  return name
    .replace(/\t$/, '')
    .replace(/^"(.*)"$/, (_, inner: string) => inner.replace(/\\(["\\])/g, '$1'))
    .normalize();
}

/** One file's part of a commit: its names, the lines that it added, and how many copies of each line it gained. */
interface Change {
  from?: string;
  to?: string;
  created?: boolean;
  added: string[];
  gained: Map<string, number>;
}

function changesIn(lines: readonly string[]): Change[] {
  const changes: Change[] = [];
  let inHunk = false;
  for (const line of lines) {
    const change = changes.at(-1);
    if (line.startsWith('diff --git ')) {
      changes.push({ added: [], gained: new Map() });
      inHunk = false;
    } else if (line.startsWith('@@')) inHunk = true;
    else if (change && inHunk) {
      if (line[0] !== '+' && line[0] !== '-') continue;
      // Git does not end a line at a bare carriage return, as a reader of the file does.
      for (const each of line.split('\r')) {
        const key = lineKey(each);
        if (key) change.gained.set(key, (change.gained.get(key) ?? 0) + (line[0] === '+' ? 1 : -1));
        if (key && line[0] === '+') change.added.push(each);
      }
    } else if (change) {
      const [, side, name = ''] = /^(?:(?:rename|copy) )?(from|to|---|\+\+\+) (.+)/.exec(line) ?? [];
      if (side === 'from' || side === 'to') change[side] = unquoted(name);
      else if (side && name !== '/dev/null') change.to ??= unquoted(name).slice(2);
      else if (side === '---') change.created = true;
    }
  }
  return changes;
}

/** The history of every line of every document, up to HEAD and across renames. */
export function linesIn(gitDir: string, roleOf: RoleOf): Lines {
  const { whole, commits } = log(gitDir, [...PATCH, 'HEAD'], TEXTS, roleOf);
  const files = new Map<string, FileHistory>();
  const laterNames = new Map<string, string>();
  const additions: [string[], Role][] = [];
  for (const { at, role, lines } of commits) {
    const changes = changesIn(lines).map((change) => ({ ...change, to: laterNames.get(change.to ?? '') ?? change.to }));
    for (const { from, to = '', created, added, gained } of changes) {
      if (from) laterNames.set(from, to);
      const file = files.get(to) ?? { lines: new Map<string, LineHistory>(), whole };
      files.set(to, file);
      if (created) file.whole = true;
      additions.push([added, role]);
      for (const [key, copies] of gained) {
        const line = file.lines.get(key) ?? { copies: 0 };
        file.lines.set(key, line);
        line.copies += copies;
        if (copies > 0) [line.at, line.role] = [line.at ?? at, role];
      }
    }
  }
  additions.reverse();
  for (const { role, lines } of log(gitDir, [...PATCH, ...ELSEWHERE, '^HEAD'], TEXTS, roleOf).commits.reverse())
    for (const { added } of changesIn(lines)) additions.push([added, role]);
  const writers = new FirstWriters();
  if (additions.some(([, role]) => role !== 'person')) for (const [added, role] of additions) writers.add(added, role);
  return { files, writers };
}

export function versionsIn(gitDir: string, roleOf: RoleOf): Versions {
  const raw = ['--raw', '-c', '--no-abbrev', '--no-renames', 'HEAD', ...ELSEWHERE, '--tags'];
  const { whole, commits } = log(gitDir, raw, [...TEXTS, '.pdf', '.docx'], roleOf);
  const blobs: Versions['blobs'] = new Map();
  for (const { at, role, lines } of commits) {
    for (const line of lines) {
      const [, blob] = /^:.* ([0-9a-f]{40,64}) [A-Z]+\t/.exec(line) ?? [];
      if (blob) blobs.set(blob, { at: Math.min(at, blobs.get(blob)?.at ?? at), role });
    }
  }
  return { blobs, whole };
}
