import { basename } from 'node:path';
import { isRecord } from '../../contract/records.ts';
import { transcriptsIn } from '../../platform/assistant-folders.ts';
import type { Reader } from '../reader.ts';
import { readerWithHistory } from './history.ts';
import { nameOf, type Session, type Turn, textsIn, timeOf } from './session.ts';
import { noteOutput } from './tool-output.ts';
import { moveTo, noteMentions, noteToolCall } from './tool-paths.ts';
import type { TranscriptFormat } from './transcript.ts';

interface Thread extends Session {
  /** The form of this turn's first message. Some versions write each message in both. */
  form?: 'item' | 'event';
}

/** Codex's editor extension puts the open files in front of this heading. */
const REQUEST = /^## My request for Codex:$/m;
const NOT_SAID =
  /^\s*(?:<(?:environment_context|user_instructions|skill|user_shell_command|subagent_notification|turn_aborted|hook_prompt)[ >]|# AGENTS\.md instructions)/;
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

function relate(thread: Thread, given: unknown[]): void {
  const ids = given.flat().flatMap((id) => nameOf(id) ?? []);
  if (ids.length === 0) return;
  thread.related = [...new Set([...(thread.related ?? []), ...ids])];
  thread.usedTools = true;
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

function eventTurn(event: Record<string, unknown>, at: unknown, thread: Thread): Turn | null {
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
  const texts = textsIn(item.content ?? item.message);
  const typed = (): string[] =>
    texts.filter((text) => !NOT_SAID.test(text)).map((text) => text.split(REQUEST).at(-1) ?? '');
  const text = (role === 'person' ? typed() : texts).join('\n\n');
  if (role === 'person') noteMentions(thread, text);
  // A fork copies these events, and gives each line a new time.
  const began = timeOf(event.started_at_ms);
  return {
    role,
    text,
    ref: item.id,
    at: began ?? at,
    identity: began && nameOf(item.id) ? `${item.id} ${began}` : undefined,
  };
}

/** Only events are taken for words: the `response_item` records of the user's role also hold all that is injected. */
const CODEX: TranscriptFormat<Thread> = {
  kind: 'codex',
  repeats:
    /"type":"response_item","payload":\{"type":"(?:reasoning"|message"(?!.*<user_shell_command>))|"type":"compacted","payload"/,
  delegates: ({ root }, { related = [] }) =>
    related.length === 0
      ? []
      : transcriptsIn('codex', root).paths.filter(
          (path) => path.endsWith('.jsonl') && idsOf(path).some((id) => related.includes(id)),
        ),
  turn({ type, payload, timestamp }, thread) {
    if (!isRecord(payload)) return null;
    if (type === 'session_meta') begin(payload, thread);
    if (type === 'session_meta' || type === 'turn_context') moveTo(thread, payload.cwd);
    if (type === 'response_item' && nameOf(payload.type)?.endsWith('_call'))
      noteToolCall(thread, payload.arguments ?? payload.input ?? payload.action);
    if (type === 'response_item') noteOutput(thread, payload.output ?? (payload.role === 'user' && payload.content));
    return type === 'event_msg' ? eventTurn(payload, timestamp, thread) : null;
  },
};

export const CODEX_READER: Reader = readerWithHistory(CODEX, codexThreadOf);
