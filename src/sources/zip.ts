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

/**
 * The wanted entries of a zip, which stays open until the loop over them ends. They may expand to `room` bytes in
 * all. That is known before any is unpacked, and an entry that outgrows its stated size counts as damaged.
 */
export async function* zipEntries(
  from: string | Buffer,
  wanted: (name: string) => boolean,
  room: number,
): AsyncGenerator<{ name: string; open(): AsyncGenerator<Buffer> }> {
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
    for (const entry of entries) yield { name: entry.fileName, open: unpacked.bind(null, zip, entry) };
  } catch (error) {
    throw asUnreadable(error);
  } finally {
    zip?.close();
  }
}

async function* unpacked(zip: ZipFile, entry: Entry): AsyncGenerator<Buffer> {
  try {
    yield* await zip.openReadStreamPromise(entry);
  } catch (error) {
    throw asUnreadable(error);
  }
}
