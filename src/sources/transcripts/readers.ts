import { existsSync, readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { Connectable } from '../../contract/verbs/sources.ts';
import { transcriptsIn } from '../../platform/assistant-folders.ts';
import { realPath } from '../../platform/repository.ts';
import { type Listing, listedFile } from '../listing.ts';
import { Unreadable } from '../message.ts';
import { problemOf } from '../problems.ts';
import type { Reader } from '../reader.ts';
import { CLAUDE_CODE } from './claude-code.ts';
import { CODEX, codexThreadOf } from './codex.ts';
import { cursorFormat, placeOfTranscript } from './cursor.ts';
import { listCursorStore, readCursorChat } from './cursor-store.ts';
import { GEMINI_CLI, geminiSessionOf, readGeminiChat } from './gemini-cli.ts';
import { readGeminiLog, readHistory } from './history.ts';
import { pathsTouchedIn, readTranscript } from './transcript.ts';

const HISTORY = 'history.jsonl';
const GEMINI_LOG = 'logs.json';

/** The clients that tell Dory's server which conversation it serves. */
const NAMED = {
  'claude-code': { format: CLAUDE_CODE, conversationOf: (path: string): string => basename(path, '.jsonl') },
  codex: { format: CODEX, conversationOf: codexThreadOf },
};
export type Naming = keyof typeof NAMED;

function listing(kind: Connectable, root: string, logs: string[]): Listing {
  const { paths, closed } = transcriptsIn(kind, root);
  const listed = (path: string): Listing['files'] => [listedFile(path) ?? []].flat();
  // Last, so that a transcript is read before the log that repeats it.
  const last = logs.flatMap(listed).map((file) => ({ ...file, modified: 0 }));
  return { files: [...paths.flatMap(listed), ...last], closed };
}

function withHistory(kind: Naming): Reader {
  const { format, conversationOf } = NAMED[kind];
  return {
    list: (root) => listing(kind, root, [join(root, HISTORY)]),
    read(file) {
      if (file.path.endsWith('.zst'))
        throw new Unreadable('compressed', `It is compressed. Its prompts are taken from ${HISTORY} instead.`);
      if (file.path !== join(file.root, HISTORY)) return readTranscript(format, file);
      const { paths } = transcriptsIn(kind, file.root);
      const present = new Set(paths.filter((path) => path.endsWith('.jsonl')).map(conversationOf));
      return readHistory(file, (conversation) => present.has(conversation));
    },
  };
}

const geminiCli: Reader = {
  list(root) {
    const projects = existsSync(join(root, 'tmp')) ? readdirSync(join(root, 'tmp'), { withFileTypes: true }) : [];
    const logs = projects.filter((entry) => entry.isDirectory()).map(({ name }) => join(root, 'tmp', name, GEMINI_LOG));
    return listing('gemini-cli', root, logs);
  },
  read(file) {
    if (file.path.endsWith('.jsonl')) return readTranscript(GEMINI_CLI, file);
    if (basename(file.path) !== GEMINI_LOG) return readGeminiChat(file);
    const present = new Set(transcriptsIn('gemini-cli', file.root).paths.map(geminiSessionOf));
    return readGeminiLog(file, (conversation) => present.has(conversation.slice(0, 8)));
  },
};

/** Either of Cursor's two places is enough, and one that cannot be read does not stop the other. */
const cursor: Reader = {
  list(root, _excluded, { editorStore } = {}) {
    if (!editorStore || !existsSync(editorStore)) return listing('cursor', root, []);
    const { files, closed } = existsSync(root) ? listing('cursor', root, []) : { files: [], closed: [] };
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

export const TRANSCRIPT_READERS: Record<Connectable, Reader> = {
  'claude-code': withHistory('claude-code'),
  codex: withHistory('codex'),
  'gemini-cli': geminiCli,
  cursor,
};

/** What the tools of a conversation were pointed at, as far as its transcript shows. */
export function touchedIn(kind: Naming, root: string, conversation: string): string[] {
  const { format, conversationOf } = NAMED[kind];
  return transcriptsIn(kind, root)
    .paths.filter((path) => conversationOf(path) === conversation)
    .flatMap((path) => pathsTouchedIn(format, { root, path }))
    .map(realPath);
}
