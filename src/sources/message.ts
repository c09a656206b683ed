import type { Problem } from '../contract/answers/sources.ts';
import type { Role } from '../contract/labels.ts';

/** One turn of a conversation, or one block of a document. */
export interface Message {
  text: string;
  role: Role;
  speaker: string | null;
  /** Milliseconds since 1970. */
  at: number | null;
  conversation: string | null;
  ref: string | null;
  title: string | null;
  /** The absolute path of the document, or of the folder that the conversation was held in. */
  place: string | null;
}

/** How far a file of lines has been read. */
export interface Bookmark {
  offset: number;
  line: number;
  fingerprint: string;
}

/** One step through a file. */
export interface Reading<Item = Message> {
  items: Item[];
  problems: Problem[];
  /** The step began at the top of the file, so earlier problems no longer stand. */
  fromStart: boolean;
  /** Null for a document, which is read whole and replaces its earlier reading. */
  bookmark: Bookmark | null;
  finished: boolean;
}

/** Thrown for one line or file that cannot be read. The message must not quote it. */
export class Unreadable extends Error {
  constructor(
    readonly reason: string,
    message: string,
  ) {
    super(message);
  }

  at(line: number | null): Problem {
    return { line, cause: this.reason, message: this.message };
  }
}

const UTF8 = new TextDecoder('utf-8', { fatal: true });

export function decode(bytes: Uint8Array): string {
  try {
    return UTF8.decode(bytes);
  } catch {
    throw new Unreadable('not_utf8', 'It is not UTF-8 text. Save the file as UTF-8.');
  }
}

export const LONGEST_MESSAGE = 1_000_000;

export function withinLimit(text: string): string {
  if (text.length <= LONGEST_MESSAGE) return text;
  throw new Unreadable('too_long', `A message may have ${LONGEST_MESSAGE.toLocaleString('en')} characters.`);
}
