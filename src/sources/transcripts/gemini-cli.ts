import { hash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { isRecord } from '../../contract/records.ts';
import { transcriptsIn } from '../../platform/assistant-folders.ts';
import type { Outcome } from '../../text/actions.ts';
import { digest } from '../../text/statement.ts';
import { decode, type Message, type Step, Unreadable } from '../message.ts';
import type { FileToRead, Reader } from '../reader.ts';
import { type Call, callTurns, nameTurns } from './actions.ts';
import { questionsIn, typedOf } from './answers.ts';
import { promptOf, type TranscriptOf, transcriptsAmong } from './history.ts';
import { joined, partsOfPrompt, REFERENCED_FILES } from './prompts.ts';
import {
  folderOf,
  isCommand,
  labelOf,
  messageOf,
  nameOf,
  noteDisclosures,
  promptTurn,
  recordsIn,
  type Session,
  type Turn,
  textsIn,
  timeOf,
} from './session.ts';
import { noteOutput } from './tool-output.ts';
import { noteMentions, notePath, noteToolCall, parsedInput } from './tool-paths.ts';
import {
  type File,
  isReadable,
  listTranscripts,
  readingOf,
  readTranscript,
  type TranscriptFormat,
  transcriptsBelow,
} from './transcript.ts';
import { formatProblems, noteUnderstanding } from './unknown-format.ts';

interface Chat extends Session {
  /** Between a summary and the patch that ends it, recent turns are filed again under new ids. */
  compacting?: boolean;
  /** Digests of the ids and texts of its prompts and answers, which a snapshot repeats, at times under new ids. */
  met?: Record<string, 1>;
  /** The time of the last record that had one. */
  at?: number | null;
}

const LARGEST_FILE = 64 << 20;
const SHELL_LINE = 'I ran the following shell command:';
const REFERENCE = /^Content from @?([^\n]{1,4096}):\r?$/gm;
const OPENING = /^\s*<session_context>/;
const STATUSES = new Map<unknown, Outcome>([
  ['success', 'ok'],
  ['error', 'failed'],
  ['cancelled', 'refused'],
]);
const EXIT_CODE = /^Exit Code: (-?\d+)(?![\s\S]*^Exit Code: )/m;
const AROUND_OUTPUT =
  /^(?:<\/?untrusted_context>|(?:Command|Directory|Exit Code|Signal|Background PIDs|Process Group PGID): .*|\w+: \((?:none|empty)\))$|^(?:Output|Stdout|Stderr): /gm;
/** A hook may add its own lines to a tool's output. */
const ANSWERS = /^\{"answers":[^\n]*/m;
const BOOKKEEPING: readonly unknown[] = ['info', 'error', 'warning'];

function textAt(path: string): string {
  try {
    return readFileSync(path, 'utf8').trim();
  } catch {
    return '';
  }
}

/** The folder behind `tmp/<project>`. Older versions named that by a hash of the path, and left no marker. */
function geminiPlaceOf({ root, path }: File): string | null {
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

/** Only the first part is typed: the others are attached files and hooks. Older versions join them into one. */
function promptIn({ content, displayContent }: Record<string, unknown>, chat: Chat): Turn | null {
  if (recordsIn(content).some((part) => 'functionResponse' in part)) {
    noteOutput(chat, content);
    return null;
  }
  const whole = textsIn(content).join('\n');
  const files = whole.search(REFERENCED_FILES);
  if (files >= 0) noteOutput(chat, whole.slice(files));
  if (files >= 0) for (const [, path] of whole.slice(files).matchAll(REFERENCE)) notePath(chat, path);
  const [given] = textsIn(displayContent ?? content);
  if (given === undefined) return null;
  if (given.trimStart().startsWith('<state_snapshot>')) chat.compacting = true;
  if (given.trimStart().startsWith(SHELL_LINE)) noteOutput(chat, given);
  const turn = promptTurn(partsOfPrompt('gemini-cli', given));
  noteMentions(chat, turn.text);
  return { ...(isCommand(turn.text) ? promptTurn([]) : turn), doubtful: OPENING.test(given) };
}

function outputOf(result: unknown): string {
  const [{ functionResponse: answer } = {}] = recordsIn(result);
  const response = isRecord(answer) && isRecord(answer.response) ? answer.response : {};
  return textsIn(response.output ?? response.error).join('');
}

/** The options that the dialog shows for a question. It turns a written `\n` into a line break. */
function optionsOf({ type, options }: Record<string, unknown>): string[] {
  if (type === 'yesno') return ['Yes', 'No'];
  return recordsIn(options).map(({ label }) => String(label).replace(/(?:\\r)?\\n/g, '\n'));
}

/** What the person typed in answer to `ask_user`, whose output gives each answer under its question's position. */
function answerIn({ id, name, args, result, timestamp }: Record<string, unknown>, chat: Chat, at: unknown): Turn[] {
  if (name !== 'ask_user' || !isRecord(args)) return [];
  const output = parsedInput(ANSWERS.exec(outputOf(result))?.[0]);
  const answers = isRecord(output) && isRecord(output.answers) ? output.answers : {};
  const questions = recordsIn(args.questions).map((question) => ({ ...question, options: optionsOf(question) }));
  const typed = questionsIn({ questions }).map((question, position) => {
    const answer = answers[position];
    return typeof answer === 'string' ? partsOfPrompt('gemini-cli', typedOf(answer, [question])) : [];
  });
  const turn = promptTurn(joined(typed));
  // A message is filed again, with all its calls, whenever one of them changes.
  const key = digest(id, turn.text).slice(0, 10);
  if (turn.text === '' || chat.met?.[key]) return [];
  chat.met = Object.assign(chat.met ?? {}, { [key]: 1 as const });
  return [{ ...turn, ref: id, at: timestamp ?? at, doubtful: true }];
}

function endedCall({ id, name, args, status, result }: Record<string, unknown>): Call[] {
  const outcome = STATUSES.get(status);
  const text = outputOf(result);
  const code = EXIT_CODE.exec(text)?.[1] ?? '0';
  const output = text.replace(AROUND_OUTPUT, '');
  return outcome
    ? [{ id, name, input: args, output, outcome: outcome === 'ok' && code !== '0' ? 'failed' : outcome }]
    : [];
}

function workIn(record: Record<string, unknown>, chat: Chat): Turn[] {
  const { toolCalls, timestamp, $set: header = record } = record;
  const calls = chat.compacting ? [] : recordsIn(toolCalls);
  chat.at = timeOf(timestamp) ?? chat.at ?? chat.since;
  return [
    ...calls.flatMap((call) => endedCall(call).flatMap((ended) => callTurns(chat, ended, call.timestamp ?? timestamp))),
    ...(isRecord(header) ? nameTurns(chat, 'title', header.summary, chat.at) : []),
  ];
}

function turnIn(record: Record<string, unknown>, chat: Chat, inSnapshot = false): Turn[] {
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
  const { id: ref, timestamp: at, content } = record;
  const type = labelOf(record.type);
  if (type !== 'user' && type !== 'gemini') return [];
  const turn =
    type === 'user' ? promptIn(record, chat) : { role: 'assistant' as const, text: textsIn(content).join('') };
  if (!turn) return [];
  if (type === 'user') {
    const keys = [digest(ref ?? at), digest(textsIn(content)[0])].map((key) => key.slice(0, 10));
    const repeated = keys.some((key) => chat.met?.[key]);
    if (inSnapshot && repeated) return [];
    // Two prompts of one snapshot may have the same words, so only the id of a snapshot's own prompt counts.
    for (const key of inSnapshot ? keys.slice(0, 1) : keys)
      chat.met = Object.assign(chat.met ?? {}, { [key]: 1 as const });
  }
  const answers = recordsIn(record.toolCalls).flatMap((call) => answerIn(call, chat, at));
  return chat.compacting && turn.text !== '' ? answers : [{ ...turn, ref, at, revises: true }, ...answers];
}

/** A snapshot holds the whole conversation so far. */
function snapshotIn({ $set, messages }: Record<string, unknown>): Record<string, unknown>[] {
  return recordsIn(isRecord($set) ? $set.messages : messages);
}

function isBookkeeping(record: Record<string, unknown>): boolean {
  const { type, content, $set, $patch } = record;
  if (isRecord($set)) return snapshotIn(record).every(isBookkeeping);
  const results = recordsIn(content).some((part) => 'functionResponse' in part);
  return Boolean($patch) || results || BOOKKEEPING.includes(type) || OPENING.test(textsIn(content)[0] ?? '');
}

const GEMINI_CLI: TranscriptFormat<Chat> = {
  kind: 'gemini-cli',
  begin: (file) => ({ place: geminiPlaceOf(file) }),
  delegates: ({ path }, { conversation }) =>
    conversation ? transcriptsBelow(join(dirname(path), basename(conversation))) : [],
  isBookkeeping,
  turns(record, chat) {
    const own = [...turnIn(record, chat), ...workIn(record, chat)];
    const snapshot = snapshotIn(record);
    if (snapshot.length === 0) return own;
    chat.compacting = false;
    const turns = snapshot.flatMap((message) => turnIn(message, chat, true));
    chat.compacting = false;
    return [...own, ...turns];
  },
};

/** The older form: a header with all of its messages. */
function readGeminiChat(file: File): Step {
  const value = readWhole(file.path);
  const { messages, ...header } = isRecord(value) ? value : { content: value, messages: [] };
  const chat: Chat = { place: geminiPlaceOf(file) };
  const records = [Array.isArray(messages) ? header : { ...header, messages }, ...recordsIn(messages)];
  const items = records.flatMap((record: Record<string, unknown>): Message[] => {
    if (record.toolCalls) noteDisclosures(chat, JSON.stringify(record.toolCalls));
    const turns = [...turnIn(record, chat), ...workIn(record, chat)];
    noteUnderstanding(chat, turns, isBookkeeping(record) ? null : record);
    chat.compacting = false;
    return turns.flatMap((turn) => messageOf(readingOf('gemini-cli', file), chat, turn) ?? []);
  });
  return { items, problems: formatProblems(chat) };
}

function isReadableChat(file: File): boolean {
  if (file.path.endsWith('.jsonl')) return isReadable(GEMINI_CLI, file);
  try {
    return readGeminiChat(file).problems.length === 0;
  } catch {
    return false;
  }
}

/** The prompts in a project's `logs.json`, for the conversations that have no readable transcript. */
function readGeminiLog(file: FileToRead, transcriptOf: TranscriptOf): Step[] {
  const place = geminiPlaceOf(file);
  const value = readWhole(file.path);
  const typed = recordsIn(value).filter(
    ({ type = 'user', message }) => labelOf(type) === 'user' && typeof message === 'string',
  );
  const log: Session = { understood: typed.length > 0 };
  noteUnderstanding(log, [], value);
  const items = typed.flatMap(
    (record) => promptOf(record, place, transcriptOf, (text) => partsOfPrompt('gemini-cli', text)) ?? [],
  );
  return [{ items, problems: formatProblems(log) }];
}

const GEMINI_LOG = 'logs.json';

export const GEMINI_CLI_READER: Reader = {
  list(root, { scope }) {
    const projects = existsSync(join(root, 'tmp')) ? readdirSync(join(root, 'tmp'), { withFileTypes: true }) : [];
    const logs = projects.filter((entry) => entry.isDirectory()).map(({ name }) => join(root, 'tmp', name, GEMINI_LOG));
    return listTranscripts('gemini-cli', root, logs, scope);
  },
  read(file) {
    if (file.path.endsWith('.jsonl')) return readTranscript(GEMINI_CLI, file);
    if (basename(file.path) !== GEMINI_LOG) return [readGeminiChat(file)];
    const { root } = file;
    const transcriptOf = transcriptsAmong(transcriptsIn('gemini-cli', root).paths, geminiSessionOf, (path) =>
      isReadableChat({ root, path }),
    );
    return readGeminiLog(file, (conversation) => transcriptOf(conversation.slice(0, 8)));
  },
};
