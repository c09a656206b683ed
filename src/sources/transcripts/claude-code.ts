import { basename, join } from 'node:path';
import { isRecord } from '../../contract/records.ts';
import { transcriptsIn } from '../../platform/assistant-folders.ts';
import type { Part } from '../message.ts';
import type { Reader } from '../reader.ts';
import { type Asked, withAsked } from './answers.ts';
import { workTurns } from './claude-calls.ts';
import { feedbackIn } from './claude-feedback.ts';
import { partsOfEntry, partsWithPastes } from './claude-pastes.ts';
import { operate, type Queue, settle, takeHanded } from './claude-queue.ts';
import { readerWithHistory } from './history.ts';
import { joined, OBSERVATION, partsOfPlan } from './prompts.ts';
import { nameOf, promptTurn, recordsIn, relate, type Session, type Turn, textsIn, timeOf } from './session.ts';
import { noteOutput } from './tool-output.ts';
import { moveTo, noteCommand, noteMentions, notePath, noteToolCall } from './tool-paths.ts';
import { type File, type TranscriptFormat, transcriptsBelow } from './transcript.ts';

interface Conversation extends Session {
  /** A program drives it through the SDK. */
  driven?: boolean;
  entrypoint?: string;
  queue?: Queue;
  asked?: Asked;
  /** The time of the last record that had one. */
  at?: number;
}

type Row = Record<string, unknown>;

/** The output of a shell line, a slash command, a background task or a teammate, and what the editor shows. */
const OUTPUT = /^\s*<(?:bash-std|local-command-std|task-notification|teammate-message|ide_selection)/;
const TAG = /<\/?[a-z_-]+>/g;
const OWN_PROMPT_SOURCES: readonly unknown[] = [undefined, 'typed', 'queued', 'sdk'];
/** `sdk-cli` is `claude -p`, which people run themselves. */
const DRIVEN = /^sdk-(?!cli$)/;
const EARLIER_TRANSCRIPT = /read the full transcript at:\s[^\n]{0,4096}?([\w-]{1,100})\.jsonl/g;
const BOOKKEEPING =
  /^(?:system|summary|attachment|progress|queue-operation|last-prompt|file-history-.*|api-request.*|.*-(?:title|name|link))$/;

function queueOf(session: Conversation): Queue {
  session.queue ??= { waiting: [], handed: [], given: [] };
  return session.queue;
}

/** Files from before `origin` existed, and headless prompts, name none. */
function isHuman({ origin, promptSource, commandMode = 'prompt' }: Row): boolean {
  return (
    commandMode === 'prompt' && (isRecord(origin) ? origin.kind === 'human' : OWN_PROMPT_SOURCES.includes(promptSource))
  );
}

function partsOf(texts: string[], at: unknown, session: Conversation, { root }: File): Part[] {
  return session.driven ? [] : joined(texts.map((text) => partsWithPastes(root, session.conversation, text, at)));
}

/** The person's part in tools' results. A comment on accepting a tool is a text block beside its result. */
function feedbackTurn(record: Row, content: unknown, session: Conversation, file: File): Turn | null {
  const results = recordsIn(content).filter(({ type }) => type === 'tool_result');
  for (const block of results) noteOutput(session, block.content);
  const texts = [
    ...results.flatMap((block) => feedbackIn(block, record.toolUseResult, session.asked)),
    ...(results.length > 0 && 'toolUseResult' in record && !record.isMeta ? textsIn(content) : []),
  ];
  const parts = partsOf(texts, record.timestamp, session, file);
  return parts.length > 0 ? promptTurn(parts) : null;
}

function typedTurn(record: Row, session: Conversation, file: File): Turn | null {
  const { attachment, message, planContent } = record;
  if (isRecord(attachment)) notePath(session, attachment.filename ?? attachment.path);
  const queued = isRecord(attachment) && attachment.type === 'queued_command' ? attachment : null;
  const content = queued ? queued.prompt : record.type === 'user' && isRecord(message) && message.content;
  const texts = textsIn(content);
  for (const text of texts) if (OUTPUT.test(text)) noteOutput(session, text.replace(TAG, '\n'));
  if ('toolUseResult' in record || recordsIn(content).some(({ type }) => type === 'tool_result'))
    return feedbackTurn(record, content, session, file);
  if (texts.length === 0) return null;
  if (texts.some((text) => OBSERVATION.test(text))) session.driven = true;
  // What a program put into its prompts can come from any folder, so a later reply may draw on anything.
  if (session.driven) session.overflows = true;
  if (session.driven || record.isMeta || record.isCompactSummary) return promptTurn([]);

  const plan = typeof planContent === 'string';
  if (!plan && !isHuman(queued ?? record)) {
    if (!queued && !isRecord(record.origin)) return { ...promptTurn([]), doubtful: true };
    return promptTurn([]);
  }
  const parts = plan ? partsOfPlan(texts.join('\n\n'), planContent) : partsOf(texts, record.timestamp, session, file);
  for (const text of texts) (text.startsWith('<bash-input>') ? noteCommand : noteMentions)(session, text);
  if (parts.some(({ role }) => role === 'assistant'))
    relate(session, [[...texts.join('\n').matchAll(EARLIER_TRANSCRIPT)].at(-1)?.[1]]);
  return promptTurn(parts.length === 0 || settle(queueOf(session), content, !queued) ? parts : []);
}

/** The client files its own notices, such as an API error, as replies of a model called `<synthetic>`. */
function replyTurn({ message, isApiErrorMessage }: Row, session: Conversation): Turn | null {
  if (!isRecord(message) || isApiErrorMessage || message.model === '<synthetic>') return null;
  for (const { type, id, name, input } of recordsIn(message.content)) {
    if (type === 'tool_use') noteToolCall(session, input);
    if (name === 'AskUserQuestion') session.asked = withAsked(session.asked, id, input);
  }
  const texts = textsIn(message.content);
  if (texts.length === 0) return null;
  return { role: 'assistant', text: session.driven ? '' : texts.join('\n\n'), withdrawn: session.driven };
}

/** The prompts that the queue has handed over and of which there is no other record. */
function queuedTurns(session: Conversation, file: File, atEnd: boolean): Turn[] {
  return (session.queue ? takeHanded(session.queue, file.path, atEnd) : []).map(({ content, timestamp: at }) => {
    const turn = promptTurn(partsOf(textsIn(content), at, session, file));
    noteMentions(session, turn.text);
    return { ...turn, at, identity: nameOf(at) ? `queued ${at} ${session.place}` : undefined };
  });
}

function conversationOf(path: string): string {
  return basename(path, '.jsonl');
}

const CLAUDE_CODE: TranscriptFormat<Conversation> = {
  kind: 'claude-code',
  repeats: /^\{"type":"api-request-blob"/,
  delegates: ({ root, path }, { related = [] }) => [
    ...transcriptsBelow(join(path.replace(/\.jsonl$/, ''), 'subagents')),
    ...(related.length === 0 ? [] : transcriptsIn('claude-code', root).paths).filter((each) =>
      related.includes(conversationOf(each)),
    ),
  ],
  isBookkeeping: (record) =>
    Boolean(record.isSidechain) ||
    'toolUseResult' in record ||
    BOOKKEEPING.test(nameOf(record.type) ?? '') ||
    (isRecord(record.message) &&
      recordsIn(record.message.content).some(({ type }) => /^(?:tool_|thinking|image)/.test(nameOf(type) ?? ''))) ||
    (record.type === 'assistant' && textsIn(isRecord(record.message) && record.message.content).length > 0),
  turns(record, session, file, line) {
    moveTo(session, record.cwd);
    session.conversation = nameOf(record.sessionId) ?? session.conversation;
    const entrypoint = nameOf(record.entrypoint);
    if (entrypoint && entrypoint !== session.entrypoint) session.driven = DRIVEN.test(entrypoint);
    session.entrypoint = entrypoint ?? session.entrypoint;
    if (record.type === 'queue-operation') operate(queueOf(session), record, line);
    const replies = record.type === 'assistant';
    const turn = replies ? replyTurn(record, session) : typedTurn(record, session, file);
    session.at = timeOf(record.timestamp) ?? session.at;
    const work = session.driven ? [] : workTurns(record, session, file.path, line, session.at);
    // Older versions file a sub-agent's records in its parent's transcript.
    if (record.isSidechain) return work.map((each) => ({ ...each, delegated: file.path.includes('/subagents/') }));
    const earlier = replies ? queuedTurns(session, file, false) : [];
    const { uuid: ref, timestamp: at } = record;
    // A forked session starts with copies of these records, under its own id.
    const identity = nameOf(ref) ? `${ref} ${nameOf(at)} ${session.place}` : undefined;
    return [...earlier, ...work, ...(turn ? [{ ...turn, ref, at, identity }] : [])];
  },
  end: (session, file) => queuedTurns(session, file, true),
};

export const CLAUDE_CODE_READER: Reader = readerWithHistory(CLAUDE_CODE, conversationOf, ({ root }, entry, typed) =>
  partsOfEntry(root, entry, typed),
);
