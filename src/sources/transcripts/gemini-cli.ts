import { hash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { isRecord } from '../../contract/records.ts';
import { transcriptsIn } from '../../platform/assistant-folders.ts';
import { decode, type Message, type Step, Unreadable } from '../message.ts';
import type { FileToRead, Reader } from '../reader.ts';
import { type HasTranscript, promptOf } from './history.ts';
import {
  folderOf,
  isCommand,
  messageOf,
  nameOf,
  noteDisclosures,
  recordsIn,
  type Session,
  type Turn,
  textsIn,
  timeOf,
  without,
} from './session.ts';
import { noteOutput } from './tool-output.ts';
import { noteMentions, noteToolCall } from './tool-paths.ts';
import { listTranscripts, readTranscript, type TranscriptFormat, transcriptsBelow } from './transcript.ts';

interface Chat extends Session {
  /** Between a summary and the patch that ends it, recent turns are filed again under new ids. */
  compacting?: boolean;
}

const LARGEST_FILE = 64 << 20;
const NOT_SAID = /^(?:<session_context>|System: Please continue\.$|I ran the following shell command:)/;
const SHELL_LINE = 'I ran the following shell command:';
const withoutHooks = without('hook_context');

function textAt(path: string): string {
  try {
    return readFileSync(path, 'utf8').trim();
  } catch {
    return '';
  }
}

/** The folder behind `tmp/<project>`. Older versions named that by a hash of the path, and left no marker. */
function geminiPlaceOf({ root, path }: Pick<FileToRead, 'root' | 'path'>): string | null {
  const [project = ''] = relative(join(root, 'tmp'), path).split('/');
  const marked = folderOf(textAt(join(root, 'tmp', project, '.project_root')));
  if (marked) return marked;
  const known = [...textAt(join(root, 'projects.json')).matchAll(/"(\/[^"\\]{0,4096})":\s*"([^"]{1,255})"/g)];
  return known.find(([, folder = '', name]) => name === project || hash('sha256', folder) === project)?.[1] ?? null;
}

/** The start of its session's id, which is all that a transcript's name holds. */
function geminiSessionOf(path: string): string {
  return basename(path).replace(/^.*-|\.jsonl?$/g, '');
}

/** A file of one JSON value, which Gemini CLI writes anew each time. */
function readWhole(path: string): unknown {
  if (statSync(path).size > LARGEST_FILE)
    throw new Unreadable('too_large', 'A file of one JSON value may have 64 MiB.');
  const text = decode(readFileSync(path));
  try {
    return JSON.parse(text);
  } catch {
    throw new Unreadable('not_json', 'It is not valid JSON.');
  }
}

/** Only the first part is typed: the others are attached files and hooks. */
function promptIn({ content, displayContent }: Record<string, unknown>, chat: Chat): string {
  if (recordsIn(content).some((part) => 'functionResponse' in part)) {
    noteOutput(chat, content);
    return '';
  }
  const typed = withoutHooks(textsIn(displayContent ?? content)[0] ?? '');
  if (typed.startsWith('<state_snapshot>')) chat.compacting = true;
  noteMentions(chat, typed);
  if (typed.startsWith(SHELL_LINE)) noteOutput(chat, typed);
  return isCommand(typed) || NOT_SAID.test(typed) ? '' : typed;
}

const GEMINI_CLI: TranscriptFormat<Chat> = {
  kind: 'gemini-cli',
  begin: (file) => ({ place: geminiPlaceOf(file) }),
  delegates: ({ path }, { conversation }) =>
    conversation ? transcriptsBelow(join(dirname(path), basename(conversation))) : [],
  turn(record, chat): Turn | null {
    if (nameOf(record.sessionId) && !chat.conversation) {
      chat.conversation = nameOf(record.sessionId);
      chat.since = timeOf(record.startTime);
      chat.delegated = record.kind === 'subagent';
    }
    // Only a prompt that was typed just now has `displayContent`, so a patch that never came loses little.
    if (record.$patch || record.displayContent) chat.compacting = false;
    for (const call of recordsIn(record.toolCalls)) {
      noteToolCall(chat, call.args);
      noteOutput(chat, call.result);
    }
    const { type, id: ref, timestamp: at } = record;
    if (type !== 'user' && type !== 'gemini') return null;
    const text = type === 'user' ? promptIn(record, chat) : textsIn(record.content).join('');
    return chat.compacting ? null : { role: type === 'user' ? 'person' : 'assistant', text, ref, at, revises: true };
  },
};

/** The older form: a header with all of its messages. */
function readGeminiChat(file: FileToRead): Step[] {
  const value = readWhole(file.path);
  if (!isRecord(value)) return [];
  const chat: Chat = { place: geminiPlaceOf(file) };
  const items = [value, ...recordsIn(value.messages)].flatMap((record): Message | [] => {
    if (record.toolCalls) noteDisclosures(chat, JSON.stringify(record.toolCalls));
    const turn = GEMINI_CLI.turn(record, chat);
    chat.compacting = false;
    return (turn && messageOf('gemini-cli', chat, turn)) ?? [];
  });
  return [{ items, problems: [] }];
}

/** The prompts in a project's `logs.json`, for the conversations that have no transcript left. */
function readGeminiLog(file: FileToRead, hasTranscript: HasTranscript): Step[] {
  const place = geminiPlaceOf(file);
  const typed = recordsIn(readWhole(file.path)).filter(({ type = 'user' }) => type === 'user');
  return [{ items: typed.flatMap((record) => promptOf(record, place, hasTranscript) ?? []), problems: [] }];
}

const GEMINI_LOG = 'logs.json';

export const GEMINI_CLI_READER: Reader = {
  list(root) {
    const projects = existsSync(join(root, 'tmp')) ? readdirSync(join(root, 'tmp'), { withFileTypes: true }) : [];
    const logs = projects.filter((entry) => entry.isDirectory()).map(({ name }) => join(root, 'tmp', name, GEMINI_LOG));
    return listTranscripts('gemini-cli', root, logs);
  },
  read(file) {
    if (file.path.endsWith('.jsonl')) return readTranscript(GEMINI_CLI, file);
    if (basename(file.path) !== GEMINI_LOG) return readGeminiChat(file);
    const present = new Set(transcriptsIn('gemini-cli', file.root).paths.map(geminiSessionOf));
    return readGeminiLog(file, (conversation) => present.has(conversation.slice(0, 8)));
  },
};
