import { statSync } from 'node:fs';
import { claudeCodeMessage } from './claude-code.ts';
import { readDocument } from './document.ts';
import { interchangeMessage } from './interchange.ts';
import { readJsonLines } from './json-lines.ts';
import { type Listing, listDocuments, listedFile, listTranscripts } from './listing.ts';
import type { Bookmark, Reading } from './message.ts';

export type ReadKind = 'claude-code' | 'folder' | 'import';

export interface FileToRead {
  kind: ReadKind;
  root: string;
  path: string;
  bookmark: Bookmark | null;
  watched: boolean;
}

interface Reader {
  /** Throws when the root itself is missing or closed, which is never the same as empty. */
  list(root: string, excluded: readonly string[]): Listing;
  read(file: FileToRead, scrub: (text: string) => string): Reading;
}

export const READERS: Record<ReadKind, Reader> = {
  'claude-code': {
    list: listTranscripts,
    read: ({ path, bookmark }) => readJsonLines(path, bookmark, { message: claudeCodeMessage, growing: true }),
  },
  folder: {
    list: listDocuments,
    read: ({ root, path }, scrub) => readDocument(root, path, scrub),
  },
  import: {
    list(path) {
      const file = statSync(path).isFile() ? listedFile(path) : null;
      return { files: file ? [file] : [], closed: [] };
    },
    read: ({ path, bookmark, watched }) =>
      readJsonLines(path, bookmark, { message: interchangeMessage, growing: watched }),
  },
};
