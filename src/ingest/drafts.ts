import { remembering } from '../platform/remembering.ts';
import type { Message } from '../sources/message.ts';
import { bitsOf, CONTAINED } from '../text/labels/bits.ts';
import { judgeTitle } from '../text/labels/titles.ts';
import { withoutOwnOutput } from '../text/own-output.ts';
import { type Passage, passageOf, splitIntoPassages } from '../text/passages.ts';
import type { Context } from '../text/secrets/context.ts';
import { afterMessage, scrubPassage, scrubSecrets, scrubUncut } from '../text/secrets/scrub.ts';
import { digest } from '../text/statement.ts';

/** A passage before the scrubber's second pass changed it, as an earlier Dory stored it. It is never written down. */
interface Former {
  text: string;
  origin: string;
  context: Context;
}

/** A message made ready for the store: scrubbed, cut into passages and analysed. */
export interface Draft extends Omit<Message, 'text' | 'parts' | 'kind' | 'contained' | 'labels' | 'identity'> {
  /** `origin` is equal when the same passage is read again. */
  passages: (Passage & { origin: string; former?: Former })[];
  inherited: number;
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

function identityOf(
  { identity, at, role }: Message,
  [speaker, conversation, ref, title]: (string | null)[],
): unknown[] {
  // With a ref the time is no part of its identity: a document's blocks keep their dates when it is saved again.
  return identity ? [identity] : [conversation ?? null, ref ?? at, role, speaker ?? null, title ?? null];
}

/** Also gives the context for the next message. It needs no store, so that the reader's thread can do it. */
function draftIn(message: Message, before: Context): [Draft, Context] {
  const names = namesOf(message, cleanName);
  const [speaker = null, conversation = null, ref = null, title = null, place = null] = names;
  const { role, form, at, revises, shown } = message;
  const whole = scrubUncut(withoutOwnOutput(message.text.replace(/\r\n?/g, '\n')).toWellFormed()).trim();
  const [identity, formerIdentity] = [identityOf(message, names), identityOf(message, namesOf(message, formerName))];
  let next = before;
  const passages = splitIntoPassages(whole).map((piece) => {
    const context = next;
    const [text, after] = scrubPassage(piece, title, context);
    next = after;
    const isSame = text === piece && identity.every((each, at) => each === formerIdentity[at]);
    return {
      ...passageOf(text, title),
      ...(message.kind && { kind: message.kind }),
      origin: digest(...identity, text),
      ...(!isSame && { former: { text: piece, origin: digest(...formerIdentity, piece), context } }),
    };
  });
  // These are said along with each passage, so a sensitive title or file name makes all of them sensitive.
  const around = [...new Set([title, conversation, ref, speaker])]
    .filter((name) => name && !UUID.test(name))
    .join('. ');
  const inherited = givenLabels(message) | (around === '' ? 0 : labelsOfName(around));
  const draft = { role, form, at, speaker, conversation, ref, title, place, passages, inherited, revises, shown };
  return [draft, afterMessage(whole, role === 'assistant', next)];
}

export function draftOf(message: Message): Draft {
  return draftIn(message, {})[0];
}

/** What a file's conversations were left expecting, by the digests of their names. */
export type Contexts = [conversation: string, context: Context][];

const MOST_CONTEXTS = 64;

/** Drafts the messages of one file in order, each in the context of the one before it in its conversation. */
export class Drafter {
  readonly #contexts: Map<string, Context>;
  readonly #hidesReplies: boolean;

  /** `hidesReplies` is for a file that may hold prompts without the replies between them. */
  constructor(earlier: Contexts = [], hidesReplies = false) {
    this.#contexts = new Map(earlier);
    this.#hidesReplies = hidesReplies;
  }

  get contexts(): Contexts {
    return [...this.#contexts];
  }

  draft(message: Message): Draft {
    const key = digest(message.conversation);
    const known = this.#contexts.get(key);
    const isBlind = this.#hidesReplies && message.role !== 'assistant' && (!known || known.asked === 'unknown');
    const [draft, next] = draftIn(message, isBlind ? { ...known, asked: 'unknown' } : (known ?? {}));
    this.#contexts.delete(key);
    this.#contexts.set(key, isBlind ? { ...next, asked: 'unknown' } : next);
    if (this.#contexts.size > MOST_CONTEXTS) this.#contexts.delete(this.#contexts.keys().next().value as string);
    return draft;
  }
}
