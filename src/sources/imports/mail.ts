import type { Email } from 'postal-mime';
import { readDate } from '../dates.ts';
import { library } from '../libraries/library.ts';
import { type Message, Unreadable } from '../message.ts';
import { boundedName } from './chat.ts';
import { gmailFolder } from './gmail-labels.ts';
import { ownWords } from './mail-text.ts';
import type { RawMail } from './mailbox.ts';

const DEEPEST_PART = 50;
const ANSWER_PREFIX = /^((re|fwd?|aw|wg|sv|tr) ?: *)+/i;

export function header({ headers }: Email, name: string): string {
  return headers.find(({ key }) => key === name)?.value ?? '';
}

function folderOf(email: Email): ReturnType<typeof gmailFolder> {
  return gmailFolder(header(email, 'x-gmail-labels'));
}

async function parseMail(bytes: Buffer): Promise<Email> {
  const options = { maxNestingDepth: DEEPEST_PART, rfc822Attachments: true };
  return library('mail')
    .PostalMime.parse(bytes, options)
    .catch(() => {
      throw new Unreadable('too_deep', `A mail may nest ${DEEPEST_PART} parts, and have 2 MiB of headers.`);
    });
}

function dateOf(email: Email): number | null {
  const stated = header(email, 'date');
  if (stated === '') return null;
  // The parser reads any date that JavaScript does, and would guess at 01/02/2026.
  return readDate(/\d [a-z]{3} \d/i.test(stated) ? email.date : stated);
}

function isOwn(email: Email, own: readonly string[]): boolean {
  if (folderOf(email) === 'sent') return true;
  const forged = /\bdmarc=fail\b/i.test(header(email, 'authentication-results'));
  return !forged && own.includes(email.from?.address?.toLowerCase() ?? '');
}

/** What a mail's sender wrote in it. A thread is a conversation, named by the id of its first mail. */
export async function mailMessages({ bytes, cut }: RawMail, own: readonly string[]): Promise<(Message | Unreadable)[]> {
  const email = await parseMail(bytes);
  if (!email.from) throw new Unreadable('not_mail', 'It has no From header.');
  if (folderOf(email) === 'discarded') throw new Unreadable('discarded', 'It is spam, a draft or in the trash.');
  if (cut && !email.text && !email.html) throw new Unreadable('too_long', 'Its first 4 MiB hold no text.');
  const text = ownWords(email);
  if (text === '') throw new Unreadable('no_text', 'It holds nothing but quotations, a signature or attachments.');

  const problems: Unreadable[] = [];
  let at: number | null = null;
  try {
    at = dateOf(email);
  } catch (error) {
    problems.push(new Unreadable((error as Unreadable).reason, 'Its date cannot be read, so it is kept without one.'));
  }
  const firstId = (ids: string | undefined): string | null => boundedName(/[^<>\s,]+/.exec(ids ?? '')?.[0]);
  const ref = firstId(email.messageId);
  const title = boundedName(boundedName(email.subject)?.replace(ANSWER_PREFIX, ''));
  const message: Message = {
    text,
    role: isOwn(email, own) ? 'person' : 'other',
    form: 'words',
    speaker: boundedName(email.from.name) ?? boundedName(email.from.address),
    at,
    conversation: firstId(email.references) ?? firstId(email.inReplyTo) ?? ref ?? title,
    ref,
    title,
    place: null,
    identity: `${email.from.address} ${ref ?? at}`,
  };
  return [message, ...problems];
}

const SAMPLE = 500;

function participants({ from, to = [], cc = [] }: Email): Set<string> {
  return new Set([from, ...to, ...cc].flatMap((each) => each?.address?.toLowerCase() || []));
}

/** The one address that most of the mail is from or to. There is none if two people only write to each other. */
function commonest(emails: Email[]): string[] {
  const counts = new Map<string, number>();
  for (const address of emails.flatMap((email) => [...participants(email)]))
    counts.set(address, (counts.get(address) ?? 0) + 1);
  const [first, second] = [...counts].sort(([, one], [, other]) => other - one);
  return first && second && first[1] > second[1] && first[1] >= emails.length * 0.8 ? [first[0]] : [];
}

/**
 * Works out the owner's addresses from the first mails: where they were delivered or sent from, or else who is on most
 * of them.
 */
export async function ownAddresses(mails: AsyncIterable<RawMail>): Promise<string[]> {
  const emails: Email[] = [];
  let looked = 0;
  for await (const { bytes } of mails) {
    const headers = Buffer.from(bytes.subarray(0, bytes.indexOf('\n\n') + 1));
    emails.push(...(await parseMail(headers).then(Array.of<Email>, () => [])));
    if (++looked === SAMPLE) break;
  }
  // The topmost header is the receiving server's. Those below it may be a mailing list's, or the sender's invention.
  const stated = emails.flatMap((email) => {
    const address = folderOf(email) === 'sent' ? email.from?.address : header(email, 'delivered-to');
    return address?.replace(/^<|>$/g, '').toLowerCase() || [];
  });
  return stated.length > 0 ? [...new Set(stated)] : commonest(emails);
}
