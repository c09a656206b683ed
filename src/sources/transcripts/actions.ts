// Turns the tool calls of any client into actions, and folds those that add nothing to their conversation.
import { isAbsolute, relative, resolve } from 'node:path';
import { LRUCache } from 'lru-cache';
import { isRecord } from '../../contract/records.ts';
import { isWithin } from '../../platform/paths.ts';
import { type Action, actionText, type Outcome } from '../../text/actions.ts';
import { digest } from '../../text/statement.ts';
import { type Extent, recordsAt } from '../json-lines.ts';
import { actionsOfRun } from './commands.ts';
import { nameOf, type Session, type Turn } from './session.ts';
import { localPath, parsedInput } from './tool-paths.ts';

type Row = Record<string, unknown>;

/** A tool call that has ended, or of which the transcript tells no more. */
export interface Call {
  id?: unknown;
  name: unknown;
  input: unknown;
  outcome: Outcome;
  output?: string;
}

const RUNS =
  /^(?:bash|powershell|shell|shell_command|local_shell|exec_command|container\.exec|run_shell_command|run_terminal_(?:cmd|command)(?:_v\d)?)$/i;
const EDITS =
  /^(?:(?:multi|notebook)?edit|write|delete|(?:str|search_)?replace|(?:write|edit|delete)_file(?:_v\d)?|apply_?patch)$/i;
const PATH_KEYS = ['file_path', 'notebook_path', 'target_file', 'relativeWorkspacePath', 'path', 'paths'];
const PATCHED = /^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$/gm;
const SHELL = /(?:^|\/)(?:ba|z|da)?sh$/;
const MOST_REMEMBERED = 200;
const MOST_WAITING = 50;
const LONGEST_NAME = 200;

function remembered<Value>(known: Record<string, Value> = {}, key: string, value: Value, most: number): typeof known {
  delete known[key];
  known[key] = value;
  for (const oldest of Object.keys(known).slice(0, -most)) delete known[oldest];
  return known;
}

/** Whether something has another value than when it last came up in the conversation. */
function hasChanged(session: Session, what: string, value: unknown): boolean {
  const [key, now] = [`k${digest(what).slice(0, 10)}`, digest(value).slice(0, 6)];
  const before = session.latest?.[key];
  session.latest = remembered(session.latest, key, now, MOST_REMEMBERED);
  return before !== now;
}

/** A command is kept again once it ends another way, and an edit of a file once for each prompt. */
function isNews(session: Session, action: Action): boolean {
  switch (action.act) {
    case 'command':
      return hasChanged(session, action.command, [action.outcome, action.errors?.replace(/\d+/g, '')]);
    case 'edit':
      return hasChanged(session, `edit ${action.path}`, session.prompts ?? 0);
    case 'commit':
      return true;
    case 'pull request':
      return hasChanged(session, action.url, true);
    default:
      return hasChanged(session, action.act, actionText(action));
  }
}

export function actionTurns(session: Session, actions: readonly Action[], at: unknown, id?: unknown): Turn[] {
  // A forked conversation repeats its calls under their ids.
  const identity = nameOf(id) ? `${id} ${session.place}` : `${session.conversation} action ${session.prompts}`;
  return actions
    .filter((action) => isNews(session, action))
    .map((action) => ({ role: 'assistant', form: 'action', text: actionText(action), ref: id, at, identity }));
}

/** The turn for a conversation's branch or title, if that is a new one. */
export function nameTurns(session: Session, act: 'branch' | 'title', given: unknown, at: unknown): Turn[] {
  const name = nameOf(given)?.replace(/\s+/g, ' ').trim();
  if (!name || name === 'HEAD' || name.length > LONGEST_NAME) return [];
  return actionTurns(session, [{ act, name }], at);
}

/** A command as one would type it. Some clients file it as the arguments of a shell. */
function commandIn({ command, cmd }: Row): string {
  const given = command ?? cmd;
  if (!Array.isArray(given)) return typeof given === 'string' ? given : '';
  const words = given.map(String);
  if (words.length === 3 && SHELL.test(words[0] as string)) return words[2] as string;
  return words.map((word) => (/^[\w./:=@%+,-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`)).join(' ');
}

function editsOf(session: Session, names: unknown[]): Action[] {
  const { place } = session;
  return names.flatMap((name): Action[] => {
    const given = localPath(name);
    if (!given || given.includes('\n')) return [];
    const path = place && !isAbsolute(given) ? resolve(place, given) : given;
    return [{ act: 'edit', path: place && isWithin(path, place) ? relative(place, path) : path }];
  });
}

function actionsOf(session: Session, { name, input: given, outcome, output = '' }: Call): Action[] {
  const input = isAction(name) && parsedInput(given);
  if (!isRecord(input)) return [];
  const command = commandIn(input);
  const patch = [command, input.input, input.patch].filter((text) => typeof text === 'string').join('\n');
  const patched = patch.includes('*** Begin Patch') ? [...patch.matchAll(PATCHED)].map(([, path]) => path) : [];
  if (EDITS.test(name as string) || patched.length > 0) {
    const named = PATH_KEYS.flatMap((key) => input[key]);
    return outcome === 'failed' || outcome === 'refused' ? [] : editsOf(session, [...patched, ...named]);
  }
  const purpose = nameOf(input.description ?? input.explanation ?? input.justification) ?? undefined;
  // The result of a command that goes on in the background says only that it began.
  const ended = (input.run_in_background || input.is_background) && outcome === 'ok' ? 'unknown' : outcome;
  const folder = localPath(input.workdir ?? input.cwd ?? input.dir_path ?? input.working_directory);
  const from = folder && session.place ? relative(session.place, resolve(session.place, folder)) : '';
  const whole = from === '' ? command : `cd ${from} && ${command}`;
  return actionsOfRun({ command: whole, purpose, outcome: ended, output }, session.place);
}

export function callTurns(session: Session, call: Call, at: unknown): Turn[] {
  return actionTurns(session, actionsOf(session, call), at, call.id);
}

/** The records of calls in compressed transcripts, in which no line can be read by its offset. */
const unpacked = new LRUCache<string, Row>({ max: 20 * MOST_WAITING });

/** Notes where a call lies until its result comes, which may be in a later reading. A bookmark must hold no words. */
export function awaitResult(session: Session, id: unknown, path: string, line: Extent, record: Row): void {
  if (!nameOf(id)) return;
  session.calls = remembered(session.calls, `k${id}`, line, MOST_WAITING);
  if (path.endsWith('.zst')) unpacked.set(`${path} ${line}`, record);
}

export function stopAwaiting(session: Session, id: unknown): void {
  delete session.calls?.[`k${id}`];
}

/** The records on the line of a call that has had no result so far. */
export function takeCall(session: Session, id: unknown, path: string): Row[] {
  const line = session.calls?.[`k${id}`];
  if (!line) return [];
  stopAwaiting(session, id);
  return path.endsWith('.zst') ? [unpacked.get(`${path} ${line}`) ?? []].flat() : recordsAt(path, line);
}

export function isAction(name: unknown): boolean {
  return RUNS.test(nameOf(name) ?? '') || EDITS.test(nameOf(name) ?? '');
}
