import type { KindOf } from '../contract/source-kinds.ts';
import { FOLDER_READER, IMPORT_READER } from './file-readers.ts';
import type { Reader } from './reader.ts';
import { CLAUDE_CODE_READER } from './transcripts/claude-code.ts';
import { CODEX_READER } from './transcripts/codex.ts';
import { CURSOR_READER } from './transcripts/cursor.ts';
import { GEMINI_CLI_READER } from './transcripts/gemini-cli.ts';

export type ReadKind = KindOf<'transcripts' | 'folder' | 'import'>;

/** The readers of what lies on disk. Only the reader's thread loads them. */
export const READERS: Record<ReadKind, Reader> = {
  'claude-code': CLAUDE_CODE_READER,
  codex: CODEX_READER,
  'gemini-cli': GEMINI_CLI_READER,
  cursor: CURSOR_READER,
  folder: FOLDER_READER,
  import: IMPORT_READER,
};
