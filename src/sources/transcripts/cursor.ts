import { existsSync, readdirSync, statSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { isRecord } from '../../contract/records.ts';
import { problemOf } from '../message.ts';
import type { Reader } from '../reader.ts';
import { listCursorStore, readCursorChat } from './cursor-store.ts';
import { recordsIn, type Session, textsIn, without } from './session.ts';
import { noteMentions, noteToolCall } from './tool-paths.ts';
import { listTranscripts, readTranscript, type TranscriptFormat, transcriptsBelow } from './transcript.ts';

const QUERY = ['<user_query>', '</user_query>'] as const;
const MOST_FOLDERS = 200;
const withoutContext = without('attached_files', 'additional_data', 'system_reminder', 'hooks_context', 'rules');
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

/** Everything outside `<user_query>` was put there by Cursor. */
function queryIn(text: string): string {
  const rest = withoutContext(text);
  const [start, end] = [rest.indexOf(QUERY[0]), rest.lastIndexOf(QUERY[1])];
  return start >= 0 && end > start ? rest.slice(start + QUERY[0].length, end) : '';
}

/** Its lines have no ids, times or tool results. */
export function cursorFormat(path: string): TranscriptFormat<Session> {
  const { birthtimeMs, mtimeMs } = statSync(path);
  return {
    kind: 'cursor',
    begin: (file) => ({
      conversation: basename(file.path, '.jsonl'),
      place: placeOf(relative(join(file.root, 'projects'), file.path).split('/')[0] as string),
      since: Math.round(Math.min(birthtimeMs || mtimeMs, mtimeMs)),
    }),
    delegates: (file) => transcriptsBelow(join(dirname(file.path), 'subagents')),
    turn({ role, message }, session) {
      if (!isRecord(message) || (role !== 'user' && role !== 'assistant')) return null;
      for (const block of recordsIn(message.content)) if (block.type === 'tool_use') noteToolCall(session, block.input);
      const text = textsIn(message.content)
        .map(role === 'user' ? queryIn : withoutThinking)
        .join('\n\n');
      if (role === 'user') noteMentions(session, text);
      // The file is written anew when a chat is resumed, so its time cannot be part of what a message is.
      const identity = `${session.conversation} ${role}`;
      return {
        role: role === 'user' ? 'person' : 'assistant',
        text: text.replaceAll('[REDACTED]', ''),
        at: mtimeMs,
        identity,
      };
    },
  };
}

/** Either of Cursor's two places is enough, and one that cannot be read does not stop the other. */
export const CURSOR_READER: Reader = {
  list(root, _excluded, { editorStore } = {}) {
    if (!editorStore || !existsSync(editorStore)) return listTranscripts('cursor', root, []);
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
    return readCursorChat(editorStore, id, () => placeOfTranscript(root, id));
  },
};
