import { existsSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { isRecord } from '../../contract/records.ts';
import { visibleNamesIn } from '../../platform/links.ts';
import { folderOf, nameOf, type Session } from './session.ts';

const NAMES_A_PATH = /path|file|dir|cwd|uri|include|pattern/i;
const NAMES_A_COMMAND = /^(command|cmd|script)$/i;
const SHELL_WORD = /"([^"]{1,1000})"|'([^']{1,1000})'|((?:\\ |[^\s"'|&;<>()=]){1,1000})/g;
const MENTION = /(?<!\S)@((?:\\ |\S){1,1000})/g;
const LONGEST_COMMAND = 10_000;
const LATEST_FOLDERS = 12;
const MOST_MATCHES = 200;

/** A path, or a `file:` URL as a path. */
export function localPath(name: unknown): string | null {
  try {
    return typeof name === 'string' && name.startsWith('file:') ? fileURLToPath(name) : nameOf(name);
  } catch {
    return null;
  }
}

export function isFolder(path: string): boolean {
  try {
    return statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;
  } catch {
    return false;
  }
}

function withHome(name: string): string {
  return name.replace(/^(~|\$HOME|\$\{HOME\})(?=\/|$)/, homedir());
}

/** A name with a wildcard stands for its folder. A bare word is taken for a path only if there is such a file. */
export function notePath(session: Session, given: unknown, from: string | null | undefined = session.place): void {
  const [name] = withHome(localPath(given) ?? '').split(/[*?[\0\n]/);
  if (!name) return;
  const path = resolve(from ?? '/', name);
  session.paths ??= {};
  if (!session.paths[path] && (name.includes('/') || existsSync(path))) session.paths[path] = 1;
  if (session.paths[path] && isFolder(path))
    session.folders = [...new Set([path, ...(session.folders ?? [])])].slice(0, LATEST_FOLDERS);
}

/** The paths that a word with wildcards matches now, a folder at a time. */
function expanded(pattern: string): string[] {
  return pattern
    .split('/')
    .reduce<string[]>(
      (found, part) => {
        if (!/[*?]/.test(part)) return found.map((folder) => join(folder, part));
        const [before = '', ...rest] = part.split(/[*?]/);
        const matches = (name: string): boolean => name.startsWith(before) && name.endsWith(rest.at(-1) ?? '');
        return found
          .flatMap((folder) =>
            visibleNamesIn(folder)
              .filter(matches)
              .map((name) => join(folder, name)),
          )
          .slice(0, MOST_MATCHES);
      },
      ['/'],
    )
    .filter((path) => existsSync(path));
}

/** A shell keeps its folder from one command to the next, so a word may count from any that the conversation has named. */
function noteWord(session: Session, word: string, from: string | null | undefined): void {
  const bases = [from ?? session.place ?? '/', ...(/^[^.].*[./]/.test(word) ? (session.folders ?? []) : [])];
  notePath(session, word, from);
  if (word.includes('\0') || word.includes('\n')) return;
  for (const path of new Set(bases.map((base) => resolve(base, withHome(word))))) {
    const found = /[*?]/.test(word) && word.includes('/') ? expanded(path) : existsSync(path) ? [path] : [];
    session.paths ??= {};
    for (const each of found) session.paths[each] = 1;
  }
}

/** Each word of a shell command may be a path, and so may a quoted string in a script that it runs. */
export function noteCommand(session: Session, command: string, from?: string | null): void {
  let folder = from;
  let previous = '';
  for (const [, double, single, bare] of command.slice(0, LONGEST_COMMAND).matchAll(SHELL_WORD)) {
    const word = double ?? single ?? bare?.replaceAll('\\ ', ' ') ?? '';
    noteWord(session, word, folder);
    if (previous === 'cd') folder = resolve(folder ?? session.place ?? '/', withHome(word));
    if (bare === undefined && /[\s"']/.test(word) && word.includes('/')) noteCommand(session, word, folder);
    previous = word;
  }
}

/** The files that a prompt has the client attach. */
export function noteMentions(session: Session, prompt: string): void {
  for (const [, name] of prompt.slice(0, LONGEST_COMMAND).matchAll(MENTION))
    notePath(session, name?.replaceAll('\\ ', ' '));
}

/** A tool's input or output as an object. A text that is not JSON is taken for a script. */
export function parsedInput(input: unknown): unknown {
  try {
    return typeof input === 'string' ? JSON.parse(input) : input;
  } catch {
    return { command: input };
  }
}

/** Notes what a tool call names. Its input is an object, that object as JSON, or a script. */
export function noteToolCall(session: Session, given: unknown): void {
  session.usedTools = true;
  const input = parsedInput(given);
  if (!isRecord(input)) return;
  const folder = localPath(input.workdir ?? input.cwd ?? input.dir_path);
  const from = folder ? resolve(session.place ?? '/', folder) : session.place;
  for (const [key, value] of Object.entries(input)) {
    for (const each of [value].flat()) {
      if (NAMES_A_PATH.test(key)) notePath(session, each);
      else if (NAMES_A_COMMAND.test(key) && typeof each === 'string') noteCommand(session, each, from);
    }
  }
}

/** A conversation that leaves a folder has still seen it. */
export function moveTo(session: Session, given: unknown): void {
  const folder = folderOf(given);
  if (folder && session.place && folder !== session.place) notePath(session, session.place);
  session.place = folder ?? session.place;
}
