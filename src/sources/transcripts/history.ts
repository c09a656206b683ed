import { join } from 'node:path';
import { transcriptsIn } from '../../platform/assistant-folders.ts';
import { realPath } from '../../platform/repository.ts';
import { readJsonLines } from '../json-lines.ts';
import type { Message, Part } from '../message.ts';
import type { Reader } from '../reader.ts';
import { folderOf, isCommand, messageOf, nameOf, promptTurn, timeOf } from './session.ts';
import {
  type File,
  isReadable,
  listTranscripts,
  readTranscript,
  shownIn,
  type TranscriptFormat,
} from './transcript.ts';

/** Whether a conversation has a transcript, which says more and is read instead, and whether that can be read. */
export type TranscriptOf = (conversation: string) => 'readable' | 'unreadable' | 'none';

const HISTORY = 'history.jsonl';

/** A client logs a prompt just before it begins the transcript, which alone may say where it was typed. */
const BEGUN_WITHIN_MS = 30_000;

/** Looks into a conversation's transcripts when it is first asked about. */
export function transcriptsAmong(
  paths: string[],
  conversationOf: (path: string) => string,
  readable: (path: string) => boolean,
): TranscriptOf {
  const files = new Map<string, string[]>();
  for (const path of paths) files.set(conversationOf(path), [...(files.get(conversationOf(path)) ?? []), path]);
  const judged = new Map<string, boolean>();
  return (conversation) => {
    const own = files.get(conversation);
    if (!own) return 'none';
    if (!judged.has(conversation)) judged.set(conversation, own.every(readable));
    return judged.get(conversation) ? 'readable' : 'unreadable';
  };
}

export function promptOf(
  record: Record<string, unknown>,
  place: string | null,
  transcriptOf: TranscriptOf,
  partsOf: (typed: string) => Part[],
): Message | null {
  const conversation = nameOf(record.sessionId ?? record.session_id);
  const typed = record.display ?? record.text ?? record.message;
  const at = timeOf(record.timestamp ?? record.ts);
  if (typeof typed !== 'string') return null;
  const transcript = conversation ? transcriptOf(conversation) : 'none';
  if (transcript === 'readable') return null;
  if (transcript === 'none' && place === null && Math.abs(Date.now() - (at ?? 0)) < BEGUN_WITHIN_MS) return null;
  const parts = isCommand(typed.trim()) ? [] : partsOf(typed);
  return messageOf({ assistant: '', actions: false }, { conversation, place }, { ...promptTurn(parts), at });
}

/**
 * The reader of a client that names each transcript for its conversation, and keeps a `history.jsonl`. That gives the
 * prompts of the conversations that have no readable transcript.
 */
export function readerWithHistory(
  format: TranscriptFormat,
  conversationOf: (path: string) => string,
  partsOf: (file: File, entry: Record<string, unknown>, typed: string) => Part[],
): Reader {
  const { kind } = format;
  return {
    list: (root, { scope }) => listTranscripts(kind, root, [join(root, HISTORY)], scope),
    read(file) {
      const { root } = file;
      if (file.path !== join(root, HISTORY)) return readTranscript(format, file);
      const readable = (path: string): boolean => isReadable(format, { root, path });
      const transcriptOf = transcriptsAmong(transcriptsIn(kind, root).paths, conversationOf, readable);
      const message = (entry: Record<string, unknown>): Message | null =>
        promptOf(entry, folderOf(entry.project), transcriptOf, (typed) => partsOf(file, entry, typed));
      return readJsonLines(file.path, file.bookmark, { message, growing: true });
    },
    touched: (root, conversation) =>
      transcriptsIn(kind, root)
        .paths.filter((path) => conversationOf(path) === conversation)
        .map((path) => shownIn(format, { root, path }))
        .map((shown) => ({ ...shown, paths: shown.paths.map(realPath) })),
  };
}
