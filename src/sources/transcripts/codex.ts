import { basename } from 'node:path';
import { isRecord } from '../../contract/records.ts';
import { transcriptsIn } from '../../platform/assistant-folders.ts';
import type { Reader } from '../reader.ts';
import { nameTurns } from './actions.ts';
import { type Asked, withAsked } from './answers.ts';
import { itemTurns, pairedTurns } from './codex-calls.ts';
import { partsOfInput, partsOfOutput } from './codex-input.ts';
import { readerWithHistory } from './history.ts';
import { joined, partsOfPrompt } from './prompts.ts';
import { nameOf, promptTurn, recordsIn, relate, type Session, type Turn, textsIn, timeOf } from './session.ts';
import { noteOutput } from './tool-output.ts';
import { moveTo, noteMentions, noteToolCall, parsedInput } from './tool-paths.ts';
import type { File, TranscriptFormat } from './transcript.ts';

type Row = Record<string, unknown>;

interface Thread extends Session {
  /** The form of this turn's first message. Some versions write each message in both. */
  form?: 'item' | 'event';
  asked?: Asked;
}

/** Where the first rollouts, whose header names no folder, tell the model of it. */
const FOLDER = /^\s*<environment_context>[\s\S]{0,200}?(?:<cwd>|Current working directory: )([^<\n]{1,4096})/;
const BOOKKEEPING = /^(?:session_meta|turn_context|world_state|compacted)$/;
const QUIET_EVENT = /^(?:task_|turn_|thread_|token_count|error|warning|exec_command|CommandExecution|\w+_review_mode)/;
const ROLES = new Map<unknown, Turn['role']>([
  ['UserMessage', 'person'],
  ['user_message', 'person'],
  ['AgentMessage', 'assistant'],
  ['agent_message', 'assistant'],
]);

/** A thread's id. Reverting a thread begins another file, whose name adds `_` and an id of that file's own. */
function idsOf(path: string): string[] {
  return basename(path)
    .replace(/^rollout-(\d{4}-\d\d-\d\dT\d\d-\d\d-\d\d-)?|\.jsonl(\.zst)?$/g, '')
    .split('_');
}

function codexThreadOf(path: string): string {
  return idsOf(path)[0] as string;
}

/** A forked thread repeats its parent's header after its own. */
function begin(header: Record<string, unknown>, thread: Thread): void {
  if (thread.conversation) return;
  thread.conversation = nameOf(header.id);
  thread.since = timeOf(header.timestamp);
  // A reverted or forked thread does not repeat the turns that it keeps, and its model still sees them.
  if (isRecord(header.history_base)) relate(thread, [header.history_base.thread_id]);
  thread.delegated = header.thread_source === 'subagent' || (isRecord(header.source) && !('custom' in header.source));
}

function promptIn({ content, message, text_elements }: Row, thread: Thread, file: File): Turn {
  const given = content ?? message;
  const blocks = typeof given === 'string' ? [{ text: given, text_elements }] : recordsIn(given);
  const parts = blocks.flatMap((block) =>
    textsIn([block]).map((text) => partsOfInput(file, text, block.text_elements, thread.asked)),
  );
  const turn = promptTurn(joined(parts));
  noteMentions(thread, turn.text);
  return { ...turn, doubtful: parts.length === 0 };
}

function eventTurn(event: Record<string, unknown>, at: unknown, thread: Thread, file: File): Turn | null {
  if (event.type === 'task_started') thread.form = undefined;
  const item = event.type === 'item_completed' && isRecord(event.item) ? event.item : event;
  if (item.type === 'CommandExecution') noteToolCall(thread, { command: item.command, cwd: item.cwd });
  const output = item.aggregated_output ?? item.result;
  if (output) noteOutput(thread, output);
  relate(thread, [item.receiver_thread_ids, item.new_thread_id]);

  const role = ROLES.get(item.type);
  if (!role) return null;
  const form = item === event ? 'event' : 'item';
  thread.form ??= form;
  if (thread.form !== form) return null;
  const turn =
    role === 'person'
      ? promptIn(item, thread, file)
      : { role, text: textsIn(item.content ?? item.message).join('\n\n') };
  // A fork copies these events, and gives each line a new time.
  const began = timeOf(event.started_at_ms);
  return {
    ...turn,
    ref: item.id,
    at: began ?? at,
    identity: began && nameOf(item.id) ? `${item.id} ${began}` : undefined,
  };
}

/** Notes a tool's call or output, and gives what the person typed in answer to it. */
function toolTurn(item: Row, at: unknown, thread: Thread): Turn | null {
  const input = item.arguments ?? item.input ?? item.action;
  const call = nameOf(item.call_id);
  if (nameOf(item.type)?.endsWith('_call')) noteToolCall(thread, input);
  if (nameOf(item.name)?.startsWith('request_user_input'))
    thread.asked = withAsked(thread.asked, call, parsedInput(input));
  noteOutput(thread, item.output ?? (item.role === 'user' && item.content));
  const parts = thread.asked && item.output ? partsOfOutput(parsedInput(item.output), call, thread.asked) : [];
  return parts.length > 0 ? { ...promptTurn(parts), ref: call, at, identity: call ?? undefined } : null;
}

/** Rollouts from before September 2025 are a header and bare items, with no events and no times. */
function bareTurn(item: Row, thread: Thread, file: File): Turn | null {
  if (item.type === undefined && nameOf(item.id) && item.timestamp) begin(item, thread);
  if (item.type !== 'message') return toolTurn(item, thread.since, thread);
  const texts = textsIn(item.content);
  if (item.role === 'assistant') return { role: 'assistant', text: texts.join('\n\n'), at: thread.since };
  if (item.role !== 'user') return null;
  for (const text of texts) moveTo(thread, FOLDER.exec(text)?.[1]?.trim());
  return { ...promptIn(item, thread, file), at: thread.since };
}

function isBookkeeping({ type, payload, instructions }: Row): boolean {
  if (!isRecord(payload)) return instructions !== undefined;
  if (type === 'event_msg')
    return QUIET_EVENT.test(nameOf((isRecord(payload.item) ? payload.item : payload).type) ?? '');
  if (type !== 'response_item') return BOOKKEEPING.test(nameOf(type) ?? '');
  // A prompt here with no event for it means that the events have changed.
  const typed = (text: string): boolean => partsOfPrompt('codex', text).some(({ role }) => role === 'person');
  return payload.role !== 'user' || !textsIn(payload.content).some(typed);
}

/** Only events are taken for words: the `response_item` records of the user's role also hold all that is injected. */
const CODEX: TranscriptFormat<Thread> = {
  kind: 'codex',
  repeats:
    /"type":"response_item","payload":\{"type":"(?:reasoning"|message"(?!.*<user_shell_command>))|"type":"compacted","payload"/,
  delegates: ({ root }, { related = [] }) =>
    related.length === 0
      ? []
      : transcriptsIn('codex', root).paths.filter((path) => idsOf(path).some((id) => related.includes(id))),
  isBookkeeping,
  turns(record, thread, file, line) {
    const { type, payload, timestamp: at } = record;
    const paired = (time: unknown): Turn[] => pairedTurns(record, thread, file.path, line, time);
    if (!isRecord(payload)) return [bareTurn(record, thread, file) ?? [], paired(thread.since)].flat();
    if (type === 'session_meta') begin(payload, thread);
    if (type === 'session_meta' || type === 'turn_context') moveTo(thread, payload.cwd);
    if (type === 'session_meta' && isRecord(payload.git)) return nameTurns(thread, 'branch', payload.git.branch, at);
    if (type === 'response_item') return [toolTurn(payload, at, thread) ?? [], paired(at)].flat();
    if (type !== 'event_msg') return [];
    if (payload.type === 'thread_name_updated') return nameTurns(thread, 'title', payload.thread_name, at);
    const item = payload.type === 'item_completed' && isRecord(payload.item) ? payload.item : {};
    return [eventTurn(payload, at, thread, file) ?? [], itemTurns(item, thread, at)].flat();
  },
};

export const CODEX_READER: Reader = readerWithHistory(CODEX, codexThreadOf, (file, _entry, typed) =>
  partsOfInput(file, typed),
);
