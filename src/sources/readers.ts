import { claudeCodeMessage } from './claude-code.ts';
import { FILE_READERS } from './file-readers.ts';
import { readJsonLines } from './json-lines.ts';
import { listTranscripts } from './listing.ts';
import type { Reader } from './reader.ts';

export type ReadKind = 'claude-code' | keyof typeof FILE_READERS;

export const READERS: Record<ReadKind, Reader> = {
  'claude-code': {
    list: listTranscripts,
    read: ({ path, bookmark }) => readJsonLines(path, bookmark, { message: claudeCodeMessage, growing: true }),
  },
  ...FILE_READERS,
};
