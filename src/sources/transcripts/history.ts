import { readJsonLines } from '../json-lines.ts';
import type { Message, Step } from '../message.ts';
import type { FileToRead } from '../reader.ts';
import { geminiPlaceOf, readWhole } from './gemini-cli.ts';
import { folderOf, isCommand, messageOf, nameOf, recordsIn, timeOf } from './session.ts';

/** Whether a conversation's transcript is still there, which says more and is read instead. */
export type HasTranscript = (conversation: string) => boolean;

/** What stands in for a paste or a picture. */
const PLACEHOLDER = /\[(?:Pasted (?:text|Content)|Image #)[^\]\n]{0,40}\]/gi;
/** A client logs a prompt just before it begins the transcript, which alone may say where it was typed. */
const BEGUN_WITHIN_MS = 30_000;

function promptOf(record: Record<string, unknown>, place: string | null, hasTranscript: HasTranscript): Message | null {
  const conversation = nameOf(record.sessionId ?? record.session_id);
  const typed = record.display ?? record.text ?? record.message;
  const at = timeOf(record.timestamp ?? record.ts);
  if (typeof typed !== 'string' || isCommand(typed.trim()) || (conversation && hasTranscript(conversation)))
    return null;
  if (place === null && Math.abs(Date.now() - (at ?? 0)) < BEGUN_WITHIN_MS) return null;
  return messageOf('', { conversation, place }, { role: 'person', text: typed.replace(PLACEHOLDER, ''), at });
}

/** The prompts in the `history.jsonl` of Claude Code or Codex, for the conversations that have no transcript left. */
export function readHistory({ path, bookmark }: FileToRead, hasTranscript: HasTranscript): Iterable<Step> {
  const message = (record: Record<string, unknown>): Message | null =>
    promptOf(record, folderOf(record.project), hasTranscript);
  return readJsonLines(path, bookmark, { message, growing: true });
}

/** The same from a project's `logs.json` in Gemini CLI. */
export function readGeminiLog(file: FileToRead, hasTranscript: HasTranscript): Step[] {
  const place = geminiPlaceOf(file);
  const typed = recordsIn(readWhole(file.path)).filter(({ type = 'user' }) => type === 'user');
  return [{ items: typed.flatMap((record) => promptOf(record, place, hasTranscript) ?? []), problems: [] }];
}
