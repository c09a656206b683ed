import { isAbsolute } from 'node:path';
import { isRecord } from '../contract/records.ts';
import { type Message, withinLimit } from './message.ts';
import { withoutSpans } from './spans.ts';

/** What Claude Code files under the user's role without the person having said it. */
const NOT_SAID =
  /^\s*(?:<(?:command-(?:name|message|args)|local-command-[a-z]+|bash-(?:input|stdout|stderr)|task-notification|user-prompt-submit-hook)>|\[Request interrupted|This session is being continued from|Caveat: The messages below)/;

const INSERTED = ['pasted_content', 'system-reminder', 'ide_selection', 'ide_opened_file'].map(
  (tag) => [new RegExp(`<${tag}(?: id="[^"]{0,80}")?>`, 'g'), new RegExp(`</${tag}[^>]{0,90}>`, 'g')] as const,
);

const OWN_PROMPT_SOURCES: readonly unknown[] = [undefined, 'typed', 'queued', 'sdk'];

/** Files from before `origin` existed, and headless prompts, name none. */
function isHuman(origin: unknown): boolean {
  return !isRecord(origin) || origin.kind === 'human';
}

/** The prompt in a record that may be the person's: a string or a list of blocks. */
function promptOf(record: Record<string, unknown>): unknown {
  if (record.isSidechain || record.isMeta || record.isCompactSummary || 'toolUseResult' in record) return null;
  const { attachment, message } = record;
  if (record.type === 'attachment' && isRecord(attachment) && attachment.type === 'queued_command') {
    const typed = isHuman(attachment.origin) && (attachment.commandMode ?? 'prompt') === 'prompt';
    return typed ? attachment.prompt : null;
  }
  const typed = record.type === 'user' && isHuman(record.origin) && OWN_PROMPT_SOURCES.includes(record.promptSource);
  return typed && isRecord(message) ? message.content : null;
}

function textsOf(prompt: unknown): string[] {
  if (typeof prompt === 'string') return [prompt];
  const blocks = Array.isArray(prompt) ? prompt.filter(isRecord) : [];
  if (blocks.some((block) => block.type === 'tool_result')) return [];
  return blocks.flatMap((block) => (block.type === 'text' && typeof block.text === 'string' ? [block.text] : []));
}

function stringOrNull(value: unknown): string | null {
  return typeof value === 'string' && value.length <= 4096 ? value : null;
}

/** The person's typed words in a transcript record. Slash commands, shell lines and pastes are not theirs. */
export function claudeCodeMessage(record: Record<string, unknown>): Message | null {
  const text = textsOf(promptOf(record))
    .map((block) => INSERTED.reduce((rest, [opening, closing]) => withoutSpans(rest, opening, closing), block).trim())
    .filter((block) => block !== '' && !NOT_SAID.test(block))
    .join('\n\n');
  if (text === '') return null;
  const folder = stringOrNull(record.cwd);
  return {
    text: withinLimit(text),
    role: 'person',
    speaker: null,
    at: Date.parse(stringOrNull(record.timestamp) ?? '') || null,
    conversation: stringOrNull(record.sessionId),
    ref: stringOrNull(record.uuid),
    title: null,
    place: folder && isAbsolute(folder) ? folder : null,
  };
}
