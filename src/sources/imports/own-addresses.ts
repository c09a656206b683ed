import type { Email } from 'postal-mime';
import { gmailLabels, header, parseMail } from './mail.ts';
import type { RawMail } from './mailbox.ts';

const SAMPLE = 500;

function participants({ from, to = [], cc = [] }: Email): Set<string> {
  return new Set([from, ...to, ...cc].flatMap((each) => each?.address?.toLowerCase() || []));
}

/** The one address that most of the mail is from or to. Between two people who only write to each other, neither. */
function commonest(emails: Email[]): string[] {
  const counts = new Map<string, number>();
  for (const address of emails.flatMap((email) => [...participants(email)]))
    counts.set(address, (counts.get(address) ?? 0) + 1);
  const [first, second] = [...counts].sort(([, one], [, other]) => other - one);
  return first && second && first[1] > second[1] && first[1] >= emails.length * 0.8 ? [first[0]] : [];
}

/** Whose mailbox this is, by its first mails: where they were delivered or sent from, or else who is on them. */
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
    const address = gmailLabels(email).includes('sent') ? email.from?.address : header(email, 'delivered-to');
    return address?.replace(/^<|>$/g, '').toLowerCase() || [];
  });
  return stated.length > 0 ? [...new Set(stated)] : commonest(emails);
}
