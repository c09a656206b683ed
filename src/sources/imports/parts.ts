import { createReadStream } from 'node:fs';
import { readdir, stat } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { DEPENDENCY_FOLDERS } from '../listing.ts';
import { Unreadable } from '../message.ts';
import { isZip, MOST_ENTRIES, zipEntries } from '../zip.ts';

/** A file of an import, be it on disk or in a zip. It can be opened until the loop over the parts moves on. */
export interface ImportFile {
  /** Unique within the import, and empty when the import is this one file. */
  name: string;
  /** The file on disk that holds it. */
  file: string;
  open(): AsyncIterable<Buffer>;
}

const CHUNK = 256 << 10;
const DEEPEST_FOLDER = 8;
/** Real exports expand four to ten times. */
const MOST_EXPANSION = 200;
const ALWAYS_ROOM = 256 << 20;
const CANDIDATE = /(\.(jsonl?|mbox|mbx|eml|zip)|(^|\/)mbox)$/i;
const HIDDEN = /(^|\/)(\.|__MACOSX\/)/;

export async function headOf(part: Pick<ImportFile, 'open'>, length: number = CHUNK): Promise<Buffer> {
  let head = Buffer.alloc(0);
  for await (const chunk of part.open()) {
    head = Buffer.concat([head, chunk]);
    if (head.length >= length) break;
  }
  return head;
}

/** Links are not followed. */
export async function filesBelow(root: string, wanted: RegExp): Promise<string[]> {
  const files: string[] = [];
  let met = 0;
  const walk = async (folder: string, depth: number): Promise<void> => {
    for (const entry of await readdir(folder, { withFileTypes: true })) {
      if (++met > MOST_ENTRIES)
        throw new Unreadable('too_large', `A folder may hold ${MOST_ENTRIES.toLocaleString('en')} files.`);
      if (entry.name.startsWith('.') || ['__MACOSX', ...DEPENDENCY_FOLDERS].includes(entry.name)) continue;
      const path = join(folder, entry.name);
      if (entry.isFile() && wanted.test(entry.name)) files.push(path);
      else if (entry.isDirectory() && depth < DEEPEST_FOLDER) await walk(path, depth + 1);
    }
  };
  await walk(root, 0);
  return files.sort();
}

async function* inZip(file: string, prefix: string): AsyncGenerator<ImportFile> {
  const room = Math.max(ALWAYS_ROOM, (await stat(file)).size * MOST_EXPANSION);
  for await (const { name, open } of zipEntries(file, (name) => CANDIDATE.test(name) && !HIDDEN.test(name), room))
    yield { name: join(prefix, name), file, open };
}

/** The file itself, or what may be chats or mail in a zip, a folder, or a folder of zips; always in one order. */
export async function* partsOf(path: string): AsyncGenerator<ImportFile> {
  for (const file of (await stat(path)).isDirectory() ? await filesBelow(path, CANDIDATE) : [path]) {
    const name = relative(path, file);
    const part = { name, file, open: () => createReadStream(file, { highWaterMark: CHUNK }) };
    const mayBeZip = name === '' || /\.zip$/i.test(name);
    // A chat export holds the zips that were uploaded to it, under names like this.
    if (name !== '' && /(^|\/)file[-_][^/]*$/.test(name)) continue;
    if (mayBeZip && isZip(await headOf(part, 4))) yield* inZip(file, name);
    else yield part;
  }
}
