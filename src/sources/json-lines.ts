import { hash } from 'node:crypto';
import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { isRecord } from '../contract/records.ts';
import { decode, type Message, type Step, Unreadable } from './message.ts';

const STEP = 256 << 10;
const LONGEST_LINE = 64 << 20;
const NEWLINE = 10;

export interface LineFormat<State extends object = object> {
  /**
   * The messages in a record. Throws `Unreadable` for one that should hold one and does not.
   * `state` starts empty at the top of the file; what is put there is kept in the bookmark.
   */
  message(record: Record<string, unknown>, state: Partial<State>): Message | Message[] | null;
  /** The file may still be written to, so a last line that does not parse yet is left for later. */
  growing: boolean;
}

interface Bookmark<State> {
  offset: number;
  line: number;
  fingerprint: string;
  state: Partial<State>;
}

function bytesAt(fd: number, position: number, length: number): Buffer {
  const buffer = Buffer.allocUnsafe(length);
  return buffer.subarray(0, readSync(fd, buffer, 0, length, position));
}

/** Both ends of what was read. A rewound file can grow past its old length, so the size proves nothing. */
function fingerprint(fd: number, offset: number): string {
  const length = Math.min(offset, 2048);
  return hash('sha256', Buffer.concat([bytesAt(fd, 0, length), bytesAt(fd, offset - length, length)]));
}

/** Where the line that holds `position` ends, past its newline. */
function lineEnd(fd: number, position: number, size: number): number {
  for (let at = position; at < size; at += STEP) {
    const found = bytesAt(fd, at, STEP).indexOf(NEWLINE);
    if (found >= 0) return Math.min(size, at + found + 1);
  }
  return size;
}

function parse(text: string): Record<string, unknown> {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch {
    throw new Unreadable('not_json', 'It is not valid JSON. Each line must hold one whole object.');
  }
  if (isRecord(value)) return value;
  throw new Unreadable('not_an_object', 'It is JSON, but not an object. Each line must hold one message.');
}

function readLine(bytes: Buffer, line: number, read: (record: Record<string, unknown>) => Message[], into: Step): void {
  const attempt = (work: () => void): void => {
    try {
      work();
    } catch (error) {
      if (!(error instanceof Unreadable)) throw error;
      into.problems.push(error.at(line));
    }
  };
  attempt(() => {
    // JSON escapes a carriage return inside a string, so a bare one ends a record.
    for (const text of decode(bytes).split('\r')) {
      if (text.trim() !== '') attempt(() => into.items.push(...read(parse(text.trim()))));
    }
  });
}

/** Reads on from the bookmark in steps of about 256 KiB, or from the top if the file was rewritten. */
export function* readJsonLines<State extends object>(
  path: string,
  bookmark: unknown,
  format: LineFormat<State>,
): Generator<Step> {
  const fd = openSync(path, 'r');
  try {
    const { size } = fstatSync(fd);
    const from = bookmark as Bookmark<State> | null;
    const resumed = from !== null && from.offset <= size && fingerprint(fd, from.offset) === from.fingerprint;
    let { offset, line, state } = resumed ? from : { offset: 0, line: 0, state: {} };
    for (let finished = false; !finished; ) {
      const step: Step = { items: [], problems: [], resumed };
      let chunk = bytesAt(fd, offset, Math.min(STEP, size - offset));
      if (offset + chunk.length < size) chunk = chunk.subarray(0, chunk.lastIndexOf(NEWLINE) + 1);
      if (chunk.length === 0 && offset < size) {
        const end = lineEnd(fd, offset, size);
        if (end - offset <= LONGEST_LINE) chunk = bytesAt(fd, offset, end - offset);
        else {
          step.problems.push(new Unreadable('too_long', 'A line may have 64 MiB.').at(++line));
          offset = end;
        }
      }
      finished = offset + chunk.length >= size || fstatSync(fd).size < size;

      for (let start = 0, end = 0; start < chunk.length; start = end) {
        end = chunk.indexOf(NEWLINE, start) + 1 || chunk.length;
        // The bookmark stays before an open line: it is read again once it has its newline, and adds nothing twice.
        const open = format.growing && chunk[end - 1] !== NEWLINE;
        const known = open ? structuredClone(state) : state;
        const read = (record: Record<string, unknown>): Message[] => [format.message(record, known) ?? []].flat();
        readLine(chunk.subarray(start, end), line + 1, read, open ? { items: step.items, problems: [] } : step);
        if (open) break;
        offset += end - start;
        line++;
      }
      yield { ...step, bookmark: { offset, line, fingerprint: fingerprint(fd, offset), state } };
    }
  } finally {
    closeSync(fd);
  }
}
