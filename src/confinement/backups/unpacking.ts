import {
  chmodSync,
  closeSync,
  ftruncateSync,
  linkSync,
  mkdirSync,
  openSync,
  symlinkSync,
  utimesSync,
  writeSync,
} from 'node:fs';
import { type Entry, failure } from './bundle-file.ts';

type Stamped = Entry & { type: 'folder' | 'file' };

/**
 * Passes on entries only while each lies directly in a folder that an earlier one made, and each hard link names an
 * earlier file. No path can then lead through a link or out of the home.
 */
export function* checked(entries: Iterable<Entry>): Generator<Entry> {
  const made = new Map<string, Entry['type']>();
  let size = -1;
  const fits = (entry: Entry): boolean => {
    if (entry.type === 'data') return entry.at >= 0 && entry.at + entry.data.length <= size;
    if (made.size === 0) return entry.type === 'folder' && entry.path === '';
    // Latin-1 keeps only a character's low byte, which could be a slash.
    const [, parent = '', name] = /^(?:(.+)\/)?([^/\0\u0100-\uffff]+)$/s.exec(entry.path) ?? [];
    if (name === undefined || name === '.' || name === '..' || made.has(entry.path)) return false;
    return made.get(parent) === 'folder' && (entry.type !== 'hard link' || made.get(entry.target) === 'file');
  };
  for (const entry of entries) {
    if (!fits(entry)) throw failure('BUNDLE_DAMAGED');
    if (entry.type !== 'data') {
      made.set(entry.path, entry.type);
      size = entry.type === 'file' ? entry.size : -1;
    }
    yield entry;
  }
  if (made.size === 0) throw failure('BUNDLE_DAMAGED');
}

/**
 * Makes `home`, which must not exist, from the entries. Each step fails on a name that is taken, so two names that the
 * file system takes for one cannot turn a folder into a link.
 */
export function unpack(entries: Iterable<Entry>, home: string): void {
  const inHome = (path: string): Buffer => Buffer.concat([Buffer.from(`${home}/`), Buffer.from(path, 'latin1')]);
  const stamped: Stamped[] = [];
  let file: number | undefined;
  const closeFile = (): void => {
    if (file !== undefined) closeSync(file);
    file = undefined;
  };
  try {
    for (const entry of checked(entries)) {
      if (entry.type === 'data') {
        const { data, at } = entry;
        for (let done = 0; done < data.length; )
          done += writeSync(file as number, data, done, data.length - done, at + done);
        continue;
      }
      closeFile();
      const path = inHome(entry.path);
      if (entry.type === 'folder') mkdirSync(path, 0o700);
      else if (entry.type === 'file') {
        file = openSync(path, 'wx', 0o600);
        ftruncateSync(file, entry.size);
      } else if (entry.type === 'link') symlinkSync(Buffer.from(entry.target, 'latin1'), path);
      else linkSync(inHome(entry.target), path);
      if ('mode' in entry) stamped.push(entry);
    }
  } finally {
    closeFile();
  }
  // A folder comes after what is in it, since it may be read-only.
  for (const { path, mode, modified } of stamped.reverse()) {
    const time = new Date(Math.min(Math.max(0, modified), 8e15));
    utimesSync(inHome(path), time, time);
    chmodSync(inHome(path), mode & 0o777);
  }
}
