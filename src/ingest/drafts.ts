import type { Voice } from '../memory/changes.ts';
import { remembering } from '../platform/remembering.ts';
import type { Message } from '../sources/message.ts';
import { bitsOf, CONTAINED } from '../text/labels/bits.ts';
import { judgeTitle } from '../text/labels/titles.ts';
import { type Passage, passageOf, splitIntoPassages } from '../text/passages.ts';
import type { Context } from '../text/secrets/context.ts';
import { afterMessage, scrubPassage, scrubSecrets, scrubUncut } from '../text/secrets/scrub.ts';
import { digest } from '../text/statement.ts';
import { stretchesOf } from './stretches.ts';

/** A passage before the scrubber's second pass changed it, as an earlier Dory stored it. It is never written down. */
interface Former {
  text: string;
  origin: string;
  context: Context;
}

/** In a prompt, the voice differs from one passage to the next. */
export interface DraftPassage extends Passage, Voice {
  /** It is equal when the same passage is read again. */
  origin: string;
  former?: Former;
}

/** A message made ready for the store: scrubbed, cut into passages and analysed. */
export interface Draft extends Omit<Message, 'text' | 'parts' | 'form' | 'kind' | 'contained' | 'labels' | 'identity'> {
  passages: DraftPassage[];
  inherited: number;
  /** Shared by the pieces of a long message: its first atom, and the position of the passage in hand. */
  whole?: { message: number | null; part: number; piecesLeft: number };
}

/** A text as it may be stored. */
export function clean(text: string): string {
  return scrubSecrets(text.toWellFormed());
}

const UUID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;
// The messages of a file share their speakers, titles and places, so each is worked on once.
const cleanName = remembering(64, clean);
const formerName = remembering(64, (name: string) => scrubUncut(name.toWellFormed()));
const labelsOfName = remembering(64, judgeTitle);

function givenLabels({ contained, labels }: Message): number {
  return (contained ? CONTAINED : 0) | bitsOf(labels ?? {});
}

function namesOf(message: Message, scrub: (name: string) => string): (string | null)[] {
  const { speaker, conversation, ref, title, place } = message;
  return [speaker, conversation, ref, title, place].map((field) => field && (UUID.test(field) ? field : scrub(field)));
}

function identityOf(message: Message, [speaker, conversation, ref, title]: (string | null)[]): unknown[] {
  const { identity, at, form } = message;
  // A block stays the same one when git turns out to name another author.
  const role = form === 'document' && !speaker ? 'person' : message.role;
  // With a ref the time is no part of its identity: a document's blocks keep their dates when it is saved again.
  return identity ? [identity] : [conversation ?? null, ref ?? at, role, speaker ?? null, title ?? null];
}

export function voiced(text: string, title: string | null, { role, form, speaker }: Voice): Passage & Voice {
  return { ...passageOf(text, title), role, form, speaker };
}

/** Also gives the context for the next message. It needs no store, so that the reader's thread can do it. */
function draftIn(message: Message, before: Context, assistant: string | null): [Draft, Context] {
  const names = namesOf(message, cleanName);
  const [speaker = null, conversation = null, ref = null, title = null, place = null] = names;
  const { role, at, revises, shown } = message;
  const stretches = stretchesOf(message);
  const [identity, formerIdentity] = [identityOf(message, names), identityOf(message, namesOf(message, formerName))];
  let next = before;
  const passages = stretches.flatMap((stretch) => {
    const voice = {
      ...stretch,
      speaker: stretch.role === role ? speaker : stretch.role === 'assistant' ? assistant : null,
    };
    return splitIntoPassages(stretch.text).map((piece) => {
      const context = next;
      const [text, after] = scrubPassage(piece, title, context);
      next = after;
      const isSame = text === piece && identity.every((each, at) => each === formerIdentity[at]);
      return {
        ...voiced(text, title, voice),
        ...(message.kind && { kind: message.kind }),
        origin: digest(...identity, text),
        ...(!isSame && { former: { text: piece, origin: digest(...formerIdentity, piece), context } }),
      };
    });
  });
  // These are said along with each passage, so a sensitive title or file name makes all of them sensitive.
  const around = [...new Set([title, conversation, ref, speaker])]
    .filter((name) => name && !UUID.test(name))
    .join('. ');
  const inherited = givenLabels(message) | (around === '' ? 0 : labelsOfName(around));
  const draft = { role, at, speaker, conversation, ref, title, place, passages, inherited, revises, shown };
  // A client's notice may come between a question and its answer.
  if (passages.length === 0) return [draft, before];
  return [draft, afterMessage(stretches.map(({ text }) => text).join('\n'), role === 'assistant', next)];
}

/** What someone tells Dory outright is theirs, whatever its shape. */
export function draftOf(message: Message): Draft {
  return draftIn({ ...message, form: 'words' }, {}, null)[0];
}

/** What a file's conversations were left expecting, by the digests of their names. */
export type Contexts = [conversation: string, context: Context][];

const MOST_CONTEXTS = 64;

/** Drafts the messages of one file in order, each in the context of the one before it in its conversation. */
export class Drafter {
  readonly #contexts: Map<string, Context>;
  readonly #client: string | null;

  /** `client` is the assistant whose transcript the file is. Such a file may hold prompts without the replies between them. */
  constructor(earlier: Contexts = [], client: string | null = null) {
    this.#contexts = new Map(earlier);
    this.#client = client;
  }

  get contexts(): Contexts {
    return [...this.#contexts];
  }

  draft(message: Message): Draft {
    const key = digest(message.conversation);
    const known = this.#contexts.get(key);
    if (message.form === 'action') {
      // An action neither asks nor answers, so what the next prompt may hold stays as it was.
      const [draft, { given }] = draftIn(message, { given: known?.given }, this.#client);
      if (known) known.given = given;
      return draft;
    }
    const isBlind = this.#client !== null && message.role !== 'assistant' && (!known || known.asked === 'unknown');
    const [draft, next] = draftIn(message, isBlind ? { ...known, asked: 'unknown' } : (known ?? {}), this.#client);
    this.#contexts.delete(key);
    this.#contexts.set(key, isBlind ? { ...next, asked: 'unknown' } : next);
    if (this.#contexts.size > MOST_CONTEXTS) this.#contexts.delete(this.#contexts.keys().next().value as string);
    return draft;
  }
}
