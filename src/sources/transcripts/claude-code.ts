import { basename, join } from 'node:path';
import { isRecord } from '../../contract/records.ts';
import type { Reader } from '../reader.ts';
import { readerWithHistory } from './history.ts';
import { nameOf, recordsIn, type Session, type Turn, textsIn, without } from './session.ts';
import { noteOutput } from './tool-output.ts';
import { moveTo, noteCommand, noteMentions, notePath, noteToolCall } from './tool-paths.ts';
import { type TranscriptFormat, transcriptsBelow } from './transcript.ts';

/** What Claude Code files under the user's role without the person having said it. */
const NOT_SAID =
  /^(?:<(?:command-(?:name|message|args)|local-command-[a-z]+|bash-(?:input|stdout|stderr)|task-notification|user-prompt-submit-hook)>|\[Request interrupted|This session is being continued from|Caveat: The messages below)/;
/** The output of a shell line, a slash command or a background task. */
const OUTPUT = /^<(?:bash-std|local-command-std|task-notification)/;
const TAG = /<\/?[a-z-]+>/g;
const OWN_PROMPT_SOURCES: readonly unknown[] = [undefined, 'typed', 'queued', 'sdk'];

const withoutInserted = without('pasted_content', 'system-reminder', 'ide_selection', 'ide_opened_file');

/** Files from before `origin` existed, and headless prompts, name none. */
function isHuman(origin: unknown): boolean {
  return !isRecord(origin) || origin.kind === 'human';
}

/** The prompt in a record that may be the person's: a string or a list of blocks. */
function promptOf(record: Record<string, unknown>): unknown {
  if (record.isMeta || record.isCompactSummary || 'toolUseResult' in record) return null;
  const { attachment, message } = record;
  if (record.type === 'attachment' && isRecord(attachment) && attachment.type === 'queued_command') {
    const typed = isHuman(attachment.origin) && (attachment.commandMode ?? 'prompt') === 'prompt';
    return typed ? attachment.prompt : null;
  }
  const typed = record.type === 'user' && isHuman(record.origin) && OWN_PROMPT_SOURCES.includes(record.promptSource);
  return typed && isRecord(message) ? message.content : null;
}

/** Slash commands, shell lines and pastes are not the person's words. */
function typedIn(record: Record<string, unknown>, session: Session): string[] {
  if (isRecord(record.attachment)) notePath(session, record.attachment.filename ?? record.attachment.path);
  const content = isRecord(record.message) && record.message.content;
  for (const block of recordsIn(content)) if (block.type === 'tool_result') noteOutput(session, block.content);
  for (const text of textsIn(content)) if (OUTPUT.test(text)) noteOutput(session, text.replace(TAG, '\n'));
  const prompt = promptOf(record);
  if (recordsIn(prompt).some((block) => block.type === 'tool_result')) return [];
  const blocks = textsIn(prompt).map(withoutInserted);
  for (const block of blocks) (block.startsWith('<bash-input>') ? noteCommand : noteMentions)(session, block);
  return blocks.filter((block) => block !== '' && !NOT_SAID.test(block));
}

/** The client files its own notices, such as an API error, as replies of a model called `<synthetic>`. */
function repliedIn({ message, isApiErrorMessage }: Record<string, unknown>, session: Session): string[] {
  if (!isRecord(message) || isApiErrorMessage || message.model === '<synthetic>') return [];
  for (const block of recordsIn(message.content)) if (block.type === 'tool_use') noteToolCall(session, block.input);
  return textsIn(message.content);
}

const CLAUDE_CODE: TranscriptFormat = {
  kind: 'claude-code',
  repeats: /^\{"type":"api-request-blob"/,
  delegates: ({ path }) => transcriptsBelow(join(path.replace(/\.jsonl$/, ''), 'subagents')),
  turn(record, session): Turn | null {
    moveTo(session, record.cwd);
    session.conversation = nameOf(record.sessionId) ?? session.conversation;
    const role = record.type === 'assistant' ? 'assistant' : 'person';
    const texts = (role === 'assistant' ? repliedIn : typedIn)(record, session);
    if (texts.length === 0 || record.isSidechain) return null;
    const { uuid: ref, timestamp: at } = record;
    // A forked session starts with copies of these records, under its own id.
    const identity = nameOf(ref) ? `${ref} ${nameOf(at)} ${session.place}` : undefined;
    return { role, text: texts.join('\n\n'), ref, at, identity };
  },
};

export const CLAUDE_CODE_READER: Reader = readerWithHistory(CLAUDE_CODE, (path) => basename(path, '.jsonl'));
