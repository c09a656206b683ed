import { statSync } from 'node:fs';
import { readDocument } from './document.ts';
import { interchangeMessage } from './interchange.ts';
import { readJsonLines } from './json-lines.ts';
import { listDocuments, listedFile } from './listing.ts';
import type { Reader } from './reader.ts';

export const FILE_READERS: Record<'folder' | 'import', Reader> = {
  folder: {
    list: listDocuments,
    read: ({ root, path }, scrub) => [{ ...readDocument(root, path, scrub), replaces: true }],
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
