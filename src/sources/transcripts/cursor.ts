import { existsSync, readdirSync, statSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { isRecord } from '../../contract/records.ts';
import { problemOf } from '../message.ts';
import type { Reader } from '../reader.ts';
import { callTurns } from './actions.ts';
import { listCursorStore, readCursorChat } from './cursor-store.ts';
import { joined, partsOfPrompt, queryIn } from './prompts.ts';
import { labelOf, promptTurn, recordsIn, type Session, textsIn, timeOf, without } from './session.ts';
import { noteMentions, noteToolCall } from './tool-paths.ts';
import { listTranscripts, readingOf, readTranscript, type TranscriptFormat, transcriptsBelow } from './transcript.ts';

interface Chat extends Session {
  /** When the latest prompt was sent. */
  at?: number | null;
}

/** As in `Monday, Jun 8, 2026, 2:15 PM (UTC+2)`. */
const TIMESTAMP = /<timestamp>([^<]{1,100})<\/timestamp>/;
const MOST_FOLDERS = 200;
const withoutThinking = without('think', 'thinking');

function slugOf(name: string): string {
  return name.replace(/[^a-z0-9]+/gi, '-').replace(/^-|-$/g, '');
}

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}

/**
 * The folder of a transcript's project. Cursor names it with a dash for every other sign, so the disk is asked which
 * folder that was. What is gone from there keeps its dashes.
 */
function placeOf(project: string): string {
  const reached = [{ folder: '/', rest: slugOf(project) }];
  for (const { folder, rest } of reached) {
    if (rest === '' || reached.length > MOST_FOLDERS) break;
    for (const name of namesIn(folder)) {
      const slug = slugOf(name);
      if (slug !== '' && `${rest}-`.startsWith(`${slug}-`))
        reached.push({ folder: join(folder, name), rest: rest.slice(slug.length + 1) });
    }
  }
  const nearest = reached.reduce((best, each) => (each.rest.length < best.rest.length ? each : best));
  return join(nearest.folder, nearest.rest);
}

/** The folder of a chat that also has a transcript. */
export function placeOfTranscript(root: string, id: string): string | null {
  const holds = (project: string): boolean =>
    [id, `${id}.jsonl`].some((name) => existsSync(join(root, 'projects', project, 'agent-transcripts', name)));
  const project = namesIn(join(root, 'projects')).find(holds);
  return project === undefined ? null : placeOf(project);
}

function sentAt(texts: string[]): number | null {
  const [context = ''] = texts.join('\n').split('<user_query>', 1);
  const [, written = ''] = TIMESTAMP.exec(context) ?? [];
  // Date.parse takes what stands in brackets for a comment.
  return timeOf(
    written
      .replace(/[()]| at /g, ' ')
      .replace('−', '-')
      .replace(/\s+/g, ' ')
      .trim(),
  );
}

/** Its lines have no ids or tool results. Only the prompts of newer versions have times. */
export function cursorFormat(path: string): TranscriptFormat<Chat> {
  const { birthtimeMs, mtimeMs } = statSync(path);
  return {
    kind: 'cursor',
    begin: (file) => ({
      conversation: basename(file.path, '.jsonl'),
      place: placeOf(relative(join(file.root, 'projects'), file.path).split('/')[0] as string),
      since: Math.round(Math.min(birthtimeMs || mtimeMs, mtimeMs)),
    }),
    delegates: (file) => transcriptsBelow(join(dirname(file.path), 'subagents')),
    isBookkeeping: ({ type, role, message }) => type === 'turn_ended' || (role === 'assistant' && isRecord(message)),
    turns({ role: given, message }, chat) {
      const role = labelOf(given);
      if (!isRecord(message) || (role !== 'user' && role !== 'assistant')) return [];
      const calls = recordsIn(message.content).filter(({ type }) => type === 'tool_use');
      for (const { input } of calls) noteToolCall(chat, input);
      const texts = textsIn(message.content).map((text) => text.replaceAll('[REDACTED]', ''));
      // The file is written anew when a chat is resumed, so its time cannot be part of what a message is.
      const identity = `${chat.conversation} ${role}`;
      if (role === 'assistant') {
        const text = texts.map(withoutThinking).join('\n\n');
        const at = chat.at ?? mtimeMs;
        const work = calls.flatMap(({ name, input }) => callTurns(chat, { name, input, outcome: 'unknown' }, at));
        return [{ role, text, at, identity } as const, ...work].map((turn) => ({
          ...turn,
          until: Math.round(mtimeMs),
        }));
      }
      const queries = texts.flatMap((text) => queryIn(text) ?? []);
      chat.at = sentAt(texts) ?? chat.at;
      if (chat.at && chat.since) chat.since = Math.min(chat.since, chat.at);
      const turn = promptTurn(joined(queries.map((query) => partsOfPrompt('cursor', query))));
      noteMentions(chat, queries.join('\n'));
      return [{ ...turn, at: chat.at ?? mtimeMs, identity, doubtful: queries.length === 0 }];
    },
  };
}

/** Either of Cursor's two places is enough, and one that cannot be read does not stop the other. */
export const CURSOR_READER: Reader = {
  list(root, { options: { editorStore } = {}, scope }) {
    if (scope || !editorStore || !existsSync(editorStore)) return listTranscripts('cursor', root, [], scope);
    const { files, closed } = existsSync(root) ? listTranscripts('cursor', root, []) : { files: [], closed: [] };
    try {
      return { files: [...files, ...listCursorStore(editorStore)], closed };
    } catch (error) {
      return { files, closed, trouble: problemOf(error) };
    }
  },
  read(file) {
    const { root, path, options: { editorStore } = {} } = file;
    if (!editorStore || !path.startsWith(`${editorStore}#`)) return readTranscript(cursorFormat(path), file);
    const id = path.slice(editorStore.length + 1);
    return readCursorChat(editorStore, id, readingOf('cursor', file), () => placeOfTranscript(root, id));
  },
};
