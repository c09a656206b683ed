import type { Problem } from '../contract/answers/sources.ts';
import type { Form, Kind, Labels, Role } from '../contract/labels.ts';
import { refusalOf } from '../platform/refusals.ts';

/** A stretch of a prompt, with whom its client names as the author: the person, someone else's paste, or its assistant. */
export interface Part {
  text: string;
  role: Role;
}

/** One turn of a conversation, or one block of a document. */
export interface Message {
  /** Empty for a prompt that holds nothing to keep, so that what an earlier reading kept of it is taken out. */
  text: string;
  /** Where a client marks what was not typed. Joined as they are, the parts give the text. */
  parts?: Part[];
  role: Role;
  /** Without it, `words`; what the person wrote is then searched for pastes. */
  form?: Form;
  speaker: string | null;
  /** Milliseconds since 1970. */
  at: number | null;
  conversation: string | null;
  ref: string | null;
  title: string | null;
  /** The absolute path of the document, or of the folder that the conversation was held in. */
  place: string | null;
  /** Where its source says what sort of statement it is. */
  kind?: Kind;
  /** It is never said, wherever it lies. */
  contained?: boolean;
  /** Labels that it keeps whatever the labeller finds. They only tighten: `work` adds nothing. */
  labels?: Partial<Labels>;
  /** What tells it from other messages with the same words, where its conversation and ref do not. */
  identity?: string;
  /** It takes the place of an earlier message of this file that has the same ref. */
  revises?: boolean;
  /** On a reply in a transcript. */
  shown?: Shown;
}

/** What came before an assistant's eyes since its last reply. */
export interface Shown {
  /** When the conversation began. */
  since?: number | null;
  /** By when the reply was written, where its own time is only that of its prompt. */
  until?: number;
  /** What its tools were pointed at, and what their output named. */
  paths: string[];
  /** The hashes of phrases in its tools' output and in the reply itself, as `text/phrases.ts` makes them. */
  phrases: number[];
  /** It was shown too much to list, so it may have seen anything. */
  overflows: boolean;
  /** The refs of Dory's capsules. */
  disclosures: string[];
}

/** A part of one reading of a file. It should hold no more than a few hundred KiB of text. */
export interface Step<Item = Message> {
  items: Item[];
  problems: Problem[];
  /** On a first step: the reading goes on from the bookmark, so the file's earlier problems still stand. */
  resumed?: boolean;
  /** On a first step: this reading is the whole file, and what an earlier one gave and this one does not is erased. */
  replaces?: boolean;
  /** Any JSON. It is stored once the step's messages are, and given to the file's next reading. */
  bookmark?: unknown;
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

/** Why a file or folder could not be read. */
export function problemOf(error: unknown): Problem {
  return error instanceof Unreadable ? error.at(null) : refusalOf(error);
}
