import { join } from 'node:path';
import { transcriptsIn } from '../../platform/assistant-folders.ts';
import { realPath } from '../../platform/repository.ts';
import { readJsonLines } from '../json-lines.ts';
import { type Message, type Step, Unreadable } from '../message.ts';
import type { FileToRead, Reader } from '../reader.ts';
import { folderOf, isCommand, messageOf, nameOf, timeOf } from './session.ts';
import { listTranscripts, readTranscript, shownIn, type TranscriptFormat } from './transcript.ts';

/** Whether a conversation's transcript is still there, which says more and is read instead. */
export type HasTranscript = (conversation: string) => boolean;

const HISTORY = 'history.jsonl';

/** What stands in for a paste or a picture. */
const PLACEHOLDER = /\[(?:Pasted (?:text|Content)|Image #)[^\]\n]{0,40}\]/gi;
/** A client logs a prompt just before it begins the transcript, which alone may say where it was typed. */
const BEGUN_WITHIN_MS = 30_000;

export function promptOf(
  record: Record<string, unknown>,
  place: string | null,
  hasTranscript: HasTranscript,
): Message | null {
  const conversation = nameOf(record.sessionId ?? record.session_id);
  const typed = record.display ?? record.text ?? record.message;
  const at = timeOf(record.timestamp ?? record.ts);
  if (typeof typed !== 'string' || isCommand(typed.trim()) || (conversation && hasTranscript(conversation)))
    return null;
  if (place === null && Math.abs(Date.now() - (at ?? 0)) < BEGUN_WITHIN_MS) return null;
  return messageOf('', { conversation, place }, { role: 'person', text: typed.replace(PLACEHOLDER, ''), at });
}

/** The prompts in the `history.jsonl` of Claude Code or Codex, for the conversations that have no transcript left. */
function readHistory({ path, bookmark }: FileToRead, hasTranscript: HasTranscript): Iterable<Step> {
  const message = (record: Record<string, unknown>): Message | null =>
    promptOf(record, folderOf(record.project), hasTranscript);
  return readJsonLines(path, bookmark, { message, growing: true });
}

/** The reader of a client that keeps a `history.jsonl`, and names each transcript for its conversation. */
export function readerWithHistory(format: TranscriptFormat, conversationOf: (path: string) => string): Reader {
  const { kind } = format;
  return {
    list: (root) => listTranscripts(kind, root, [join(root, HISTORY)]),
    read(file) {
      if (file.path.endsWith('.zst'))
        throw new Unreadable('compressed', `It is compressed. Its prompts are taken from ${HISTORY} instead.`);
      if (file.path !== join(file.root, HISTORY)) return readTranscript(format, file);
      const { paths } = transcriptsIn(kind, file.root);
      const present = new Set(paths.filter((path) => path.endsWith('.jsonl')).map(conversationOf));
      return readHistory(file, (conversation) => present.has(conversation));
    },
    touched: (root, conversation) =>
      transcriptsIn(kind, root)
        .paths.filter((path) => conversationOf(path) === conversation)
        .map((path) => shownIn(format, { root, path }))
        .map((shown) => ({ ...shown, paths: shown.paths.map(realPath) })),
  };
}
