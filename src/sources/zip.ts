import type { Entry, ZipFile } from 'yauzl';
import { library } from './libraries/library.ts';
import { Unreadable } from './message.ts';

export const MOST_ENTRIES = 500_000;

export function isZip(head: Buffer): boolean {
  return ['PK\x03\x04', 'PK\x05\x06'].includes(head.toString('latin1', 0, 4));
}

function asUnreadable(error: unknown): unknown {
  if (error instanceof Unreadable || (error as NodeJS.ErrnoException).syscall) return error;
  return new Unreadable('damaged', 'It is damaged or cut short.');
}

export interface ZipEntry {
  name: string;
  open(): AsyncGenerator<Buffer>;
}

/**
 * The wanted entries of a zip, which can be read until it is closed. They may expand to `room` bytes in all. That is
 * known before any is unpacked, and an entry that outgrows its stated size counts as damaged.
 */
export async function openZip(
  from: string | Buffer,
  wanted: (name: string) => boolean,
  room: number,
): Promise<{ entries: ZipEntry[]; close(): void }> {
  const { openPromise, fromBufferPromise } = library('zip');
  let zip: ZipFile | undefined;
  try {
    zip = await (typeof from === 'string' ? openPromise(from, { autoClose: false }) : fromBufferPromise(from));
    if (zip.entryCount > MOST_ENTRIES)
      throw new Unreadable('too_large', `A zip may hold ${MOST_ENTRIES.toLocaleString('en')} files.`);
    const entries: Entry[] = [];
    for await (const entry of zip.eachEntry()) if (wanted(entry.fileName)) entries.push(entry);
    if (entries.some((entry) => entry.isEncrypted())) throw new Unreadable('encrypted', 'It needs a password.');
    if (entries.reduce((sum, entry) => sum + entry.uncompressedSize, 0) > room)
      throw new Unreadable('too_large', `It would expand to more than ${Math.floor(room / 2 ** 20)} MiB.`);
    entries.sort((first, second) => (first.fileName < second.fileName ? -1 : 1));
    const opened = zip;
    return {
      entries: entries.map((entry) => ({ name: entry.fileName, open: () => unpacked(opened, entry) })),
      close: () => opened.close(),
    };
  } catch (error) {
    zip?.close();
    throw asUnreadable(error);
  }
}

/** The same entries, for as long as the loop over them lasts. */
export async function* zipEntries(...given: Parameters<typeof openZip>): AsyncGenerator<ZipEntry> {
  const { entries, close } = await openZip(...given);
  try {
    yield* entries;
  } finally {
    close();
  }
}

async function* unpacked(zip: ZipFile, entry: Entry): AsyncGenerator<Buffer> {
  try {
    yield* await zip.openReadStreamPromise(entry);
  } catch (error) {
    throw asUnreadable(error);
  }
}
