import { readFileSync, statSync } from 'node:fs';
import type { Readable } from 'node:stream';
import {
  ASSISTANT_TRAITS,
  CATALOGUE,
  type HookTraits,
  hookEvents,
  type KnownAssistant,
} from '../../src/contract/assistants.ts';
import { isRecord } from '../../src/contract/records.ts';
import { LONGEST_PROMPT, type Moment } from '../../src/contract/verbs/hooks.ts';

type Payload = Record<string, unknown>;

/** What a client's hook event means for Dory. */
export interface HookEvent {
  /** The event's name, as the assistant spells it. */
  name: string;
  /** Null when Dory has nothing to add. */
  moment: Moment | null;
  /** The conversation is to get its standing capsule. */
  opens: boolean;
  prompt: string | undefined;
  failure: { command: string; output: string } | undefined;
  /** The client that this event looks like, whatever name the command line gave. */
  sender: KnownAssistant | undefined;
  folder: string | undefined;
  conversation: string | undefined;
}

const LARGEST_PAYLOAD = 8 << 20;
const LONGEST_OPENING = 1 << 18;

/** Matches prompts that get no context: an assistant's own notifications, and Dory's slash commands. */
const NOT_A_REQUEST = /^(?:<task-notification>|[/$]dory\b)/;
const EARLIER_CONTEXT = /^<hook_context>.*?<\/hook_context>\s*/s;

function parsed(input: string): Payload | null {
  try {
    const value: unknown = JSON.parse(input);
    return typeof value === 'object' ? (value as Payload | null) : null;
  } catch {
    return null;
  }
}

/** Resolves as soon as a whole object has come, since a client may leave the pipe open. Null for anything else. */
export function readPayload(stream: Readable): Promise<Payload | null> {
  let input = '';
  return new Promise((resolve) => {
    stream.setEncoding('utf8').on('data', (chunk: string) => {
      if (input.length > LARGEST_PAYLOAD) return;
      input += chunk;
      const payload = chunk.trimEnd().endsWith('}') && parsed(input);
      if (payload) resolve(payload);
    });
    stream.on('end', () => resolve(input.trim() === '' ? {} : null)).on('error', () => resolve(null));
  });
}

function words(value: unknown): string | undefined {
  return typeof value === 'string' && value.trim() !== '' ? value : undefined;
}

/** The assistants that have an event of this name. */
function sendersOf(event: string): KnownAssistant[] {
  return CATALOGUE.filter((assistant) => hookEvents(assistant).includes(event));
}

function hookOfEvent(event: string): HookTraits | undefined {
  const [sender] = sendersOf(event);
  return sender && ASSISTANT_TRAITS[sender].hook;
}

/**
 * A field that only one assistant has settles who sent a payload, and so does an event name, unless it is one of
 * Claude Code's, whose hooks other clients run too. A resemblance comes second.
 */
function senderOf(event: string, payload: Payload): KnownAssistant | undefined {
  const senders = sendersOf(event);
  const isCertain = (assistant: KnownAssistant): boolean => {
    const field = ASSISTANT_TRAITS[assistant].hook?.payloadField;
    const isNamed = senders.length === 1 && senders[0] === assistant && assistant !== 'claude-code';
    return isNamed || (field !== undefined && field in payload);
  };
  return CATALOGUE.find(isCertain) ?? CATALOGUE.find((each) => ASSISTANT_TRAITS[each].hook?.resembles?.(payload));
}

/** Claude Code gives a failure's output as its `error`. Gemini CLI reports every command, and names an exit code in a failed one. */
function failureIn({ tool_input, tool_response, error, is_interrupt }: Payload): HookEvent['failure'] {
  const command = isRecord(tool_input) ? words(tool_input.command) : undefined;
  const report = isRecord(tool_response) ? words(tool_response.llmContent) : undefined;
  const output =
    words(error) ?? (report && /^Exit Code: [1-9]/m.test(report) ? report.replace(/^Output: /m, '') : undefined);
  if (!command || !output || is_interrupt === true) return undefined;
  const half = LONGEST_PROMPT / 2;
  const ends = output.length > LONGEST_PROMPT ? `${output.slice(0, half - 1)}\n${output.slice(-half)}` : output;
  return { command: command.slice(0, LONGEST_PROMPT), output: ends };
}

/** Gemini CLI has no start event, but names a transcript, which is short and holds no reply before the first one. */
function isFirstTurn({ transcript_path }: Payload): boolean {
  const path = words(transcript_path);
  if (!path) return false;
  try {
    const stats = statSync(path);
    return stats.isFile() && stats.size < LONGEST_OPENING && !/"type": ?"gemini"/.test(readFileSync(path, 'utf8'));
  } catch {
    return true;
  }
}

export function eventOf(payload: Payload, named: string | undefined): HookEvent {
  const name = words(payload.hook_event_name) ?? named ?? '';
  const prompt = words(payload.prompt)?.trim().replace(EARLIER_CONTEXT, '').slice(0, LONGEST_PROMPT) || undefined;
  const moment = hookOfEvent(name)?.events[name] ?? null;
  const failure = moment === 'failure' ? failureIn(payload) : undefined;
  const hasCause = moment === 'start' || (moment === 'failure' ? failure : prompt && !NOT_A_REQUEST.test(prompt));
  const silent = words(payload.agent_id) || !hasCause;
  const folders = [payload.cwd, payload.workspace_roots].flat().map(words);
  return {
    name,
    moment: silent ? null : moment === 'start' && payload.source === 'resume' ? 'resume' : moment,
    opens: !silent && (moment === 'start' || (moment === 'turn' && isFirstTurn(payload))),
    prompt,
    failure,
    sender: senderOf(name, payload),
    folder: folders.find((folder) => folder?.startsWith('/')),
    conversation: (words(payload.conversation_id) ?? words(payload.session_id))?.slice(0, 200),
  };
}

/** What the hook prints. Only an assistant that wants a flat reply gets one when there is nothing to add. */
export function replyTo({ name }: HookEvent, context: string | undefined): string {
  const hook = hookOfEvent(name);
  if (hook?.flatReply)
    return JSON.stringify({ ...(hook.events[name] === 'prompt' && { continue: true }), additional_context: context });
  return context ? JSON.stringify({ hookSpecificOutput: { hookEventName: name, additionalContext: context } }) : '';
}
