import { CAPSULE_TAG } from '../../contract/capsule-text.ts';
import { isRecord } from '../../contract/records.ts';
import type { Connectable } from '../../contract/source-kinds.ts';
import type { Part } from '../message.ts';
import { type Element, edgesOf, elementsIn, isBlock } from './elements.ts';

/** What one client files under the user's role without the person having typed it. */
interface Habits {
  /** Matches a prompt that is the client's from start to end. */
  notice: RegExp;
  /** A prompt that begins with one of these elements is such a notice too. */
  noticeElement?: RegExp;
  /** The elements that it puts beside what was typed. */
  inserted: RegExp;
  /** Takes apart a prompt that it builds around other words. Null for any other prompt. */
  unwrap(text: string): Part[] | null;
}

/** What stands in for a paste or a picture. */
export const PLACEHOLDER =
  /\[Pasted Content \d{1,9} chars\](?: #\d{1,3})?|\[(?:Pasted text[ :]|\.{3}Truncated text #|Image #)[^\]\n]{0,40}\]/gi;
/** A memory plugin hands its own model what another conversation's tools did. */
export const OBSERVATION = /^[ \t]{0,12}<observed_from_primary_session>/m;
export const REFERENCED_FILES = /^--- Content from referenced files ---/m;

const SENTENCE = /\p{L} \S{1,40} \S{1,40}[.!?](?:\s|$)|\p{L}[。！？]/u;
const PLAN = /^Implement the following plan:\s+/;
const AFTER_PLAN =
  /^(?:If you need specific details from before exiting plan mode|If this plan can be broken down into multiple|IMPORTANT: When you have finished implementing the plan)/m;
const PLAN_FEEDBACK = /^User feedback on this plan:/m;
const CODEX_PLAN = /^(?:PLEASE IMPLEMENT THIS PLAN:|A previous agent produced the plan below[^\n]{0,600}\n)/;
const CODEX_REQUEST = /^## My request( for Codex)?:/gm;
const CODEX_CONTEXT =
  /^(?:<in-app-browser-context|#{1,2} (?:Context from my IDE|Files (?:mentioned|pasted) by the user|In app browser|Referenced chats))/;
const QUESTION_REPLY = /^<send_user_message_question_reply>([\s\S]*)<\/send_user_message_question_reply>$/;

/** Joins neighbours of one role, gives white space to the part before it, and trims both ends. */
export function tidied(parts: readonly Part[]): Part[] {
  const kept: Part[] = [];
  for (const { text, role } of parts) {
    const last = kept.at(-1);
    if (last && (last.role === role || text.trim() === '')) last.text += text;
    else if (text.trim() !== '') kept.push({ text: last ? text : text.trimStart(), role });
  }
  const last = kept.at(-1);
  if (last) last.text = last.text.trimEnd();
  return kept;
}

/** The parts of several blocks as one prompt, with an empty line between blocks. */
export function joined(blocks: readonly Part[][]): Part[] {
  return tidied(blocks.flatMap((parts) => (parts.length > 0 ? [...parts, { text: '\n\n', role: 'person' }] : [])));
}

/** Whether an element was put around or beside the prompt, and is no part of a sentence. It `opens` what is left of it. */
function isWrapper(text: string, element: Element, known: boolean, opens: boolean): boolean {
  // Dory's own capsules are cut out of every text later on.
  if (element.name === CAPSULE_TAG) return false;
  const [before, after] = edgesOf(text, element);
  const block = isBlock(text, element);
  if (!element.closed) return block && (known ? before : element.start === 0 && /[_-]/.test(element.name));
  if (known) return block || (before && after) || element.start === 0 || element.end === text.length;
  // People often start in lower case and end with no full stop, so at either end it counts if it holds a sentence.
  if ((opens || element.end === text.length) && !element.fenced && SENTENCE.test(text.slice(...element.inner)))
    return true;
  return !element.fenced && (block ? before || after : before && after);
}

/** Leaves out the elements that the client is known to insert. A paste and an unknown wrapper are someone else's. */
function partsAround(text: string, inserted: RegExp): Part[] {
  const parts: Part[] = [];
  let from = 0;
  const typed = (to?: number): Part => ({ text: text.slice(from, to).replace(PLACEHOLDER, ''), role: 'person' });
  for (const element of elementsIn(text)) {
    if (element.start < from) continue;
    const [paste, known] = [element.name === 'pasted_content', inserted.test(element.name)];
    const opens = !/\S/.test(text.slice(from, element.start));
    if (!(paste && element.closed) && !isWrapper(text, element, paste || known, opens)) continue;
    parts.push(typed(element.start));
    if (paste) parts.push({ text: text.slice(...element.inner), role: 'other' });
    else if (!known) parts.push({ text: text.slice(element.start, element.end), role: 'other' });
    from = element.end;
  }
  return [...parts, typed()];
}

/** Claude Code's prompt after a plan is accepted: a preamble, the plan, hints, and last the person's comment. */
export function partsOfPlan(text: string, plan = ''): Part[] {
  const body = text.trim().replace(PLAN, '');
  const known = body.startsWith(plan.trim()) ? plan.trim().length : 0;
  const find = (pattern: RegExp, from: number): number => {
    const at = body.slice(from).search(pattern);
    return at < 0 ? body.length : from + at;
  };
  const hints = find(AFTER_PLAN, known);
  const feedback = find(PLAN_FEEDBACK, hints < body.length ? hints : known);
  return joined([
    [{ text: body.slice(0, known || Math.min(hints, feedback)).trim(), role: 'assistant' }],
    partsAround(body.slice(feedback).replace(PLAN_FEEDBACK, '').trim(), HABITS['claude-code'].inserted),
  ]);
}

/** The answers in Codex's reply to its own questions. Null for any other prompt. */
export function answersInReply(text: string): string[] | null {
  const [, json] = QUESTION_REPLY.exec(text.trim()) ?? [];
  if (json === undefined) return null;
  try {
    // Text that was stored in passages may have gained line ends inside its strings.
    const replies: unknown[] = [JSON.parse(json.replace(/[\n\r]+/g, ' '))].flat();
    return replies.flatMap((reply) => (isRecord(reply) && typeof reply.answer === 'string' ? reply.answer : []));
  } catch {
    return [];
  }
}

function unwrapCodex(text: string): Part[] | null {
  const { inserted } = HABITS.codex;
  const answers = answersInReply(text);
  if (answers) return joined(answers.map((answer) => partsAround(answer, inserted)));
  const heading = [...text.matchAll(CODEX_REQUEST)].at(-1);
  const known = heading && (heading[1] !== undefined || CODEX_CONTEXT.test(text));
  const wrapped = heading && (known || /^[<#]/.test(text));
  const request = wrapped ? text.slice(heading.index + heading[0].length).trim() : text;
  const context = partsAround(wrapped && !known ? text.slice(0, heading.index) : '', inserted);
  const asked: Part[] = CODEX_PLAN.test(request)
    ? [{ text: request.replace(CODEX_PLAN, ''), role: 'assistant' }]
    : partsAround(request, inserted);
  return [...context.map((part): Part => ({ ...part, role: 'other' })), ...asked];
}

/** What stands in Cursor's `<user_query>`, outside of which all is Cursor's. Null if there is none. */
export function queryIn(text: string): string | null {
  let from = 0;
  for (const { name, start, end, inner, closed } of elementsIn(text)) {
    if (start < from) continue;
    const last = name === 'user_query' ? text.lastIndexOf('</user_query>') : -1;
    if (last > start) return text.slice(inner[0], last);
    if (name === 'user_query') return null;
    if (closed) from = end;
  }
  return null;
}

const HABITS: Record<Connectable, Habits> = {
  'claude-code': {
    notice:
      /^(?:\[Request interrupted|This session is being continued from|Caveat: The messages below|Operation stopped by hook|\w{1,40} (?:hook feedback:|hook (?:blocking )?error:|operation blocked by hook)|Base directory for this skill:|Unknown (?:skill|slash command): \S+$|Tool loaded\.$|Continue from where you left off\.$|Another Claude session sent a message|\[Image: (?:source:|original \d))/,
    noticeElement:
      /^(?:command-(?:name|message|args)|local-command-[a-z]+|bash-(?:input|stdout|stderr|notification)|(?:task|agent)-notification|user-prompt-submit-hook|(?:teammate|cross-session)-message|scheduled-task|tick)$/,
    inserted: /^(?:system[-_](?:reminder|instruction)|ide_\w+|(?:teammate|cross-session)-message|task-notification)$/,
    // A person can type the preamble too, but a plan of Claude's begins with a heading or ends in the client's hints.
    unwrap: (text) =>
      PLAN.test(text) && (text.replace(PLAN, '').startsWith('#') || AFTER_PLAN.test(text)) ? partsOfPlan(text) : null,
  },
  codex: {
    notice:
      /^(?:# AGENTS\.md instructions|Automation: [^\n]{0,300}\s+Automation ID: |Another language model started to solve this problem|Generate a file named AGENTS\.md that serves|Warning: apply_patch was requested via )/,
    noticeElement: /^(?:heartbeat|user_shell_command|subagent_notification|turn_aborted|hook_prompt|user_action)$/,
    inserted:
      /^(?:environment_context|\w+_instructions|permissions|skill|heartbeat|in-app-browser-context|app-context|recommended_plugins|collaboration_mode|codex_internal_context|goal_context|subagent_notification|turn_aborted|hook_prompt|image)$/,
    unwrap: unwrapCodex,
  },
  'gemini-cli': {
    notice:
      /^(?:System: Please continue\.$|I ran the following shell command:|This is the Gemini CLI\. We are setting up the context|Here is (?:the user's editor context|a summary of changes in the user's editor context))/,
    noticeElement: /^(?:session_context|state_snapshot)$/,
    inserted: /^(?:hook_context|session_context)$/,
    unwrap(text) {
      const files = text.search(REFERENCED_FILES);
      return files < 0 ? null : partsOfPrompt('gemini-cli', text.slice(0, files));
    },
  },
  cursor: {
    notice: /^(?:[^\n]{0,200}\n\s{0,9})?Implement the plan as specified, it is attached for your reference\./,
    inserted:
      /^(?:attached_files|additional_data|system_(?:reminder|notification)|hooks_context|rules|user_info|timestamp|cursor_commands|image_files|external_links)$/,
    unwrap: () => null,
  },
};

function isNotice(text: string, { notice, noticeElement }: Habits): boolean {
  if (notice.test(text)) return true;
  const [, name] = /^<([\w-]{1,80})[\s>]/.exec(text) ?? [];
  const [first] = name && noticeElement?.test(name) ? elementsIn(text) : [];
  return first !== undefined && (first.closed || isBlock(text, first));
}

/**
 * Whose words a prompt holds, by its text alone. What the client inserted is in no part, so a notice gives none.
 * For Cursor the text is what stood in `<user_query>`.
 */
export function partsOfPrompt(kind: Connectable, text: string): Part[] {
  const [habits, prompt] = [HABITS[kind], text.trim()];
  if (isNotice(prompt, habits) || OBSERVATION.test(prompt)) return [];
  const parts = tidied(habits.unwrap(prompt) ?? partsAround(prompt, habits.inserted));
  // A notice may follow an element that was inserted before it.
  const [first] = parts;
  const rest = parts.map((part) => part.text).join('');
  const follows = first?.role === 'person' ? habits.notice.test(rest) : isNotice(rest, { ...habits, notice: /^$/ });
  return follows && !prompt.includes('<pasted_content') ? [] : parts;
}
