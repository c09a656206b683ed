import { statSync } from 'node:fs';
import { basename } from 'node:path';
import { readDocument } from './document.ts';
import { commitMessages } from './documents/commits.ts';
import { readImport } from './imports/read-import.ts';
import { listDocuments, stampOf } from './listing.ts';
import type { Step } from './message.ts';
import type { Reader } from './reader.ts';

const MESSAGES_A_STEP = 500;

function* inSteps({ items, problems }: Step): Generator<Step> {
  yield { items: items.slice(0, MESSAGES_A_STEP), problems, replaces: true };
  for (let at = MESSAGES_A_STEP; at < items.length; at += MESSAGES_A_STEP)
    yield { items: items.slice(at, at + MESSAGES_A_STEP), problems: [] };
}

export const FOLDER_READER: Reader = {
  list: listDocuments,
  async *read({ root, path }, scrub) {
    if (basename(path) === '.git') yield* inSteps({ items: commitMessages(root, path), problems: [] });
    else yield* inSteps(await readDocument(root, path, scrub));
  },
};

export const IMPORT_READER: Reader = {
  // A folder of parts counts as one file, like the zip that it came in.
  list(path) {
    const stats = statSync(path);
    return { files: [{ path, stamp: stampOf(stats), modified: stats.mtimeMs }], closed: [] };
  },
  read: readImport,
};
