import { hash } from 'node:crypto';
import { git } from '../../platform/git.ts';

const LONGEST_RUN_MS = 10_000;
/** `git log` obeys the repository's config, so all that could run a program or change the output is turned off. */
const LOG = [
  ...['-c', 'core.quotePath=false', '-c', 'log.follow=false', 'log', '--no-show-signature', '--no-ext-diff'],
  ...['--no-textconv', '--no-notes', '--no-color', '--ignore-submodules', '--root', '--format=%x00%at'],
];
const PATCH = [
  '--patch',
  '--text',
  '--unified=0',
  '--find-renames',
  '--topo-order',
  '--src-prefix=a/',
  '--dst-prefix=b/',
];
const TEXTS = ['md', 'markdown', 'mdx', 'txt', 'text'];

/** A line's history in one file: how many copies of it are left, and when one was last added. */
export interface LineHistory {
  copies: number;
  at?: number;
}

/** By path in the repository, and then by `lineKey`. */
export type Lines = Map<string, Map<string, LineHistory>>;

/** A line stays the same line when only its markup, spacing or case changes. One without words has an empty key. */
export function lineKey(line: string): string {
  const words = line.toLowerCase().match(/[\p{L}\p{N}]+/gu);
  return words ? hash('md5', words.join(' '), 'base64') : '';
}

function pathspecs(name: string | null, endings: string[]): string[] {
  return ['--', ...(name ? [`:(top,literal)${name}`] : endings.map((ending) => `:(top,icase)*.${ending}`))];
}

function commitsIn(output: string): { at: number; lines: string[] }[] {
  return output
    .split(/(?:^|\n)\0(?=\d+\n)/)
    .slice(1)
    .map((commit) => ({ at: Number.parseInt(commit, 10) * 1000, lines: commit.split('\n') }));
}

function unquoted(name: string): string {
  return name
    .replace(/\t$/, '')
    .replace(/^"(.*)"$/, (_, inner: string) => inner.replace(/\\(["\\])/g, '$1'))
    .normalize();
}

/** One file's part of a commit: its names, and how many copies of each line it gained. */
interface Change {
  from?: string;
  to?: string;
  gained: Map<string, number>;
}

function changesIn(lines: readonly string[]): Change[] {
  const changes: Change[] = [];
  let inHunk = false;
  for (const line of lines) {
    const change = changes.at(-1);
    if (line.startsWith('diff --git ')) {
      changes.push({ gained: new Map() });
      inHunk = false;
    } else if (line.startsWith('@@')) inHunk = true;
    else if (change && inHunk) {
      const key = line[0] === '+' || line[0] === '-' ? lineKey(line) : '';
      if (key) change.gained.set(key, (change.gained.get(key) ?? 0) + (line[0] === '+' ? 1 : -1));
    } else if (change) {
      const [, side, name = ''] = /^(?:(?:rename|copy) )?(from|to|---|\+\+\+) (.+)/.exec(line) ?? [];
      if (side === 'from' || side === 'to') change[side] = unquoted(name);
      else if (side && name !== '/dev/null') change.to ??= unquoted(name).slice(2);
    }
  }
  return changes;
}

/**
 * The history of every line of one document, or of all of them, up to HEAD and across renames. A history that is too
 * long for one run gives its newest part.
 */
export function linesIn(gitDir: string, name: string | null): Lines {
  const args = [...LOG, ...PATCH, ...(name ? ['--follow'] : []), 'HEAD', ...pathspecs(name, TEXTS)];
  const files: Lines = new Map();
  const laterNames = new Map<string, string>();
  for (const { at, lines } of commitsIn(git(gitDir, args, LONGEST_RUN_MS).output)) {
    const changes = changesIn(lines).map((change) => ({ ...change, to: laterNames.get(change.to ?? '') ?? change.to }));
    for (const { from, to = '', gained } of changes) {
      if (from) laterNames.set(from, to);
      const file = files.get(to) ?? new Map<string, LineHistory>();
      files.set(to, file);
      for (const [key, copies] of gained) {
        const later = file.get(key);
        file.set(key, { copies: (later?.copies ?? 0) + copies, at: later?.at ?? (copies > 0 ? at : undefined) });
      }
    }
  }
  return files;
}

/** When each version of one document, or of all of them, was first committed on any branch, by its blob's id. */
export function versionsIn(gitDir: string, name: string | null): Map<string, number> {
  const raw = ['--raw', '-c', '--no-abbrev', '--no-renames', 'HEAD', '--branches', '--remotes', '--tags'];
  const { output } = git(gitDir, [...LOG, ...raw, ...pathspecs(name, [...TEXTS, 'pdf', 'docx'])], LONGEST_RUN_MS);
  const versions = new Map<string, number>();
  for (const { at, lines } of commitsIn(output)) {
    for (const line of lines) {
      const [, blob] = /^:.* ([0-9a-f]{40,64}) [A-Z]+\t/.exec(line) ?? [];
      if (blob) versions.set(blob, Math.min(at, versions.get(blob) ?? at));
    }
  }
  return versions;
}
