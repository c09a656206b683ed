import { hash } from 'node:crypto';
import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { isRecord } from '../contract/records.ts';
import { decode, type Message, type Step, Unreadable } from './message.ts';
import { unpacking } from './zstd.ts';

const CHUNK = 1 << 20;
/** A step ends once it holds this much text, or has gone through this much of the file. */
const STEP = { text: 128 << 10, bytes: 8 << 20 };
const LONGEST_LINE = 64 << 20;
const NEWLINE = 10;

/** Where a line lies in its file. */
export type Extent = [offset: number, length: number];

export interface LineFormat<State extends object = object> {
  /**
   * The messages in a record. Throws `Unreadable` for one that should hold one and does not.
   * `state` starts empty at the top of the file; what is put there is kept in the bookmark.
   */
  message(record: Record<string, unknown>, state: Partial<State>, line: Extent): Message | Message[] | null;
  /** Whether a line can go unparsed. It may note something in `state` all the same. */
  passesOver?(line: Buffer, state: Partial<State>): boolean;
  /** Adds to the last step what only the end of a reading tells. `state` is as it will be kept. */
  end?(step: Step, state: Partial<State>, withOpenLine: Partial<State>): void;
  /** Whether the rest of the file is of no interest. */
  hasEnough?(state: Partial<State>): boolean;
  /** It is compressed with Zstandard, and so is always read from the top. */
  packed?: boolean;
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

/**
 * Hashes both ends of what was read, to notice a rewritten file. Its size would not tell, since it can grow past its
 * old length.
 */
function fingerprint(fd: number, offset: number): string {
  const length = Math.min(offset, 2048);
  return hash('sha256', Buffer.concat([bytesAt(fd, 0, length), bytesAt(fd, offset - length, length)]));
}

/** Makes a function that puts a file's next bytes into a buffer, and returns how many. */
function reading(fd: number, from: number, size: number): (into: Buffer) => number {
  let position = from;
  return (into) => {
    const read = readSync(fd, into, 0, Math.min(into.length, size - position), position);
    position += read;
    return read;
  };
}

/**
 * Each line with its newline; for one past the limit, its length. A line is valid only until the next is taken, as
 * they share one buffer: a buffer for each would outrun the garbage collector.
 */
function* linesOf(fill: (into: Buffer) => number, expected: number): Generator<Buffer | number> {
  let buffer = Buffer.allocUnsafe(Math.min(CHUNK, expected + 1));
  let [held, dropped] = [0, 0];
  for (;;) {
    if (held > LONGEST_LINE) [dropped, held] = [dropped + held, 0];
    if (held === buffer.length) buffer = Buffer.concat([buffer], Math.min(4 * held, LONGEST_LINE + CHUNK));
    const read = fill(buffer.subarray(held, held + CHUNK));
    if (read === 0) break;
    const filled = buffer.subarray(0, held + read);
    let start = 0;
    for (let end = filled.indexOf(NEWLINE, held) + 1; end > 0; end = filled.indexOf(NEWLINE, end) + 1) {
      yield dropped > 0 || end - start > LONGEST_LINE ? dropped + end - start : filled.subarray(start, end);
      [start, dropped] = [end, 0];
    }
    held = start === 0 ? filled.length : filled.copy(buffer, 0, start);
  }
  if (dropped + held > 0) yield dropped + held > LONGEST_LINE ? dropped + held : buffer.subarray(0, held);
}

/** Gives the failure of a compressed file as its last line, so that the lines before it can still be kept. */
function* untilUnreadable<Line>(lines: Iterable<Line>): Generator<Line | Unreadable> {
  try {
    yield* lines;
  } catch (error) {
    if (!(error instanceof Unreadable)) throw error;
    yield error;
  }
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

/** The records on a line that an earlier reading has passed. */
export function recordsAt(path: string, [offset, length]: Extent): Record<string, unknown>[] {
  const records: Record<string, unknown>[] = [];
  const fd = openSync(path, 'r');
  try {
    const keep = (record: Record<string, unknown>): Message[] => {
      records.push(record);
      return [];
    };
    readLine(bytesAt(fd, offset, length), 0, keep, { items: [], problems: [] });
    return records;
  } finally {
    closeSync(fd);
  }
}

/** Reads on from the bookmark or from the top if the file was rewritten. */
export function* readJsonLines<State extends object>(
  path: string,
  bookmark: unknown,
  format: LineFormat<State>,
): Generator<Step> {
  const fd = openSync(path, 'r');
  try {
    const { size } = fstatSync(fd);
    const from = bookmark as Bookmark<State> | null;
    const within = from !== null && (format.packed ? from.offset === size : from.offset <= size);
    const resumed = within && fingerprint(fd, from.offset) === from.fingerprint;
    let { offset, line, state } = resumed ? from : { offset: 0, line: 0, state: {} };
    const marked = (step: Step): Step => ({
      ...step,
      resumed,
      bookmark: { offset, line, fingerprint: fingerprint(fd, offset), state },
    });
    let step: Step = { items: [], problems: [] };
    let [begun, text] = [offset, 0];
    let latest = state;
    const fill = format.packed && !resumed ? unpacking(fd) : reading(fd, offset, size);
    for (const bytes of untilUnreadable(linesOf(fill, size - offset))) {
      if (bytes instanceof Unreadable) {
        yield step;
        throw bytes;
      }
      if (text >= STEP.text || offset - begun >= STEP.bytes) {
        yield format.packed ? step : marked(step);
        [step, begun, text] = [{ items: [], problems: [] }, offset, 0];
      }
      if (typeof bytes === 'number') {
        step.problems.push(new Unreadable('too_long', 'A line may have 64 MiB.').at(++line));
        offset += bytes;
        continue;
      }
      // The bookmark stays before an open line: it is read again once it has its newline, and adds nothing twice.
      const open = format.growing && !format.packed && bytes.at(-1) !== NEWLINE;
      const known = open ? structuredClone(state) : state;
      const read = (record: Record<string, unknown>): Message[] => {
        latest = known;
        const messages = [format.message(record, known, [offset, bytes.length]) ?? []].flat();
        for (const message of messages) text += message.text.length;
        return messages;
      };
      if (!format.passesOver?.(bytes, known))
        readLine(bytes, line + 1, read, open ? { items: step.items, problems: [] } : step);
      if (open || format.hasEnough?.(known)) break;
      offset += bytes.length;
      line++;
    }
    if (format.packed) offset = size;
    const last = marked(step);
    format.end?.(last, state, latest);
    yield last;
  } finally {
    closeSync(fd);
  }
}
