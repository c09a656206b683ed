import { existsSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { isRecord } from '../../contract/records.ts';
import { folderOf, nameOf, type Session } from './session.ts';

const NAMES_A_PATH = /path|file|dir|cwd|uri|include|pattern/i;
const NAMES_A_COMMAND = /^(command|cmd|script)$/i;
const SHELL_WORD = /"([^"]{1,1000})"|'([^']{1,1000})'|((?:\\ |[^\s"'|&;<>()=]){1,1000})/g;
const MENTION = /(?<!\S)@((?:\\ |\S){1,1000})/g;
const LONGEST_COMMAND = 10_000;
const LATEST_FOLDERS = 12;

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

/** A name with a wildcard stands for its folder. A bare word is taken for a path only if there is such a file. */
export function notePath(session: Session, given: unknown, from: string | null | undefined = session.place): void {
  const [name] = (localPath(given) ?? '').replace(/^(~|\$HOME|\$\{HOME\})(?=\/|$)/, homedir()).split(/[*?[\0\n]/);
  if (!name) return;
  const path = resolve(from ?? '/', name);
  session.paths ??= {};
  if (!session.paths[path] && (name.includes('/') || existsSync(path))) session.paths[path] = 1;
  if (session.paths[path] && isFolder(path))
    session.folders = [...new Set([path, ...(session.folders ?? [])])].slice(0, LATEST_FOLDERS);
}

/** Each word of a shell command may be a path. */
export function noteCommand(session: Session, command: string, from?: string | null): void {
  for (const [, double, single, bare] of command.slice(0, LONGEST_COMMAND).matchAll(SHELL_WORD))
    notePath(session, double ?? single ?? bare?.replaceAll('\\ ', ' '), from);
}

/** The files that a prompt has the client attach. */
export function noteMentions(session: Session, prompt: string): void {
  for (const [, name] of prompt.slice(0, LONGEST_COMMAND).matchAll(MENTION))
    notePath(session, name?.replaceAll('\\ ', ' '));
}

function parsed(input: unknown): unknown {
  try {
    return typeof input === 'string' ? JSON.parse(input) : input;
  } catch {
    return { command: input };
  }
}

/** Notes what a tool call names. Its input is an object, that object as JSON, or a script. */
export function noteToolCall(session: Session, given: unknown): void {
  session.usedTools = true;
  const input = parsed(given);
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
