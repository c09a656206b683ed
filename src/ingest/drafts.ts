import { remembering } from '../platform/remembering.ts';
import type { Message } from '../sources/message.ts';
import { bitsOf, CONTAINED } from '../text/labels/bits.ts';
import { judgeTitle } from '../text/labels/titles.ts';
import { withoutOwnOutput } from '../text/own-output.ts';
import { type Passage, passageOf, splitIntoPassages } from '../text/passages.ts';
import { scrubSecrets } from '../text/secrets/scrub.ts';
import { digest } from '../text/statement.ts';

/** A message made ready for the store: scrubbed, cut into passages and analysed. */
export interface Draft extends Omit<Message, 'text' | 'kind' | 'contained' | 'labels' | 'identity'> {
  /** `origin` is equal when the same passage is read again. */
  passages: (Passage & { origin: string })[];
  inherited: number;
}

/** A text as it may be stored. */
export function clean(text: string): string {
  return scrubSecrets(text.toWellFormed());
}

const UUID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;
// The messages of a file share their speakers, titles and places, so each is worked on once.
const cleanName = remembering(64, clean);
const labelsOfName = remembering(64, judgeTitle);

function givenLabels({ contained, labels }: Message): number {
  return (contained ? CONTAINED : 0) | bitsOf(labels ?? {});
}

/** It needs no store, so that the reader's thread can do it. */
export function draftOf(message: Message): Draft {
  const [speaker = null, conversation = null, ref = null, title = null, place = null] = [
    message.speaker,
    message.conversation,
    message.ref,
    message.title,
    message.place,
  ].map((field) => field && (UUID.test(field) ? field : cleanName(field)));
  const { role, at, revises, shown } = message;
  const text = clean(withoutOwnOutput(message.text.replace(/\r\n?/g, '\n'))).trim();
  // With a ref the time is no part of its identity: a document's blocks keep their dates when it is saved again.
  const identity = message.identity ? [message.identity] : [conversation, ref ?? at, role, speaker, title];
  const passages = (text === '' ? [] : splitIntoPassages(text)).map((piece) => ({
    ...passageOf(piece, title),
    ...(message.kind && { kind: message.kind }),
    origin: digest(...identity, piece),
  }));
  // These are said along with each passage, so a sensitive title or file name makes all of them sensitive.
  const around = [...new Set([title, conversation, ref, speaker])]
    .filter((name) => name && !UUID.test(name))
    .join('. ');
  const inherited = givenLabels(message) | (around === '' ? 0 : labelsOfName(around));
  return { role, at, speaker, conversation, ref, title, place, passages, inherited, revises, shown };
}
