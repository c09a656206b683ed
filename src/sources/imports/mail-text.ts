import { createContext, Script } from 'node:vm';
import type { Email } from 'postal-mime';
import { textOfHtml } from '../html.ts';
import { library } from '../libraries/library.ts';
import { Unreadable, withinLimit } from '../message.ts';

const LONGEST_SEARCH_MS = 2000;
/** What follows these is someone else's, though it has no quotation marks. */
const FORWARDED =
  /^\s*(-{2,30} ?(forwarded|original|reply message|weitergeleitete|ursprüngliche|message (transféré|d.origine)|mensaje (reenviado|original)|messaggio (inoltrato|originale)|mensagem (encaminhada|original)|doorgestuurd|oorspronkelijk).{0,80}--|(begin forwarded message|anfang der weitergeleiteten nachricht|début du message (réexpédié|transféré)|inicio del mensaje reenviado) ?:)/i;
/** A line such as `From: Bo`. Bold comes out as stars when a mail is turned into plain text. */
const FIELD = /^\s{0,8}[*_]{0,2}(\p{L}[\p{L}\p{M} .-]{0,24}?)[*_]{0,2}\s?[:：][*_]{0,2}(.*)/u;
const FROM =
  /^(from|von|de|van|da|fra|från|od|lähettäjä|feladó|kimden|de la|от|від|από|מאת|من|发件人|寄件者|差出人|보낸 ?사람)$/i;
const SENT = /^(sent|gesendet|envoyé|enviad[oa]( el| em)?|verzonden|inviato|sendt|skickat|wysłano)$/i;
const SUBJECT = /^(subject|betreff|objet|asunto|assunto|oggetto|onderwerp|emne|ämne|temat|тема|主题|主旨|件名|제목)$/i;
const ADDRESS = /[\w.+-]@[\w-]+\.\w/;
const TIME = /\d[:.h]\d\d\b/;
const YEAR = /(?<!\d)(19|20)\d\d(?!\d)|\d[/.]\d\d?[/.]\d\d/;
const RULE = /^\s*(-{3,}|_{2,}|={2,}|\+{2,})\s*$/;
const BANNER = /^\s*-{2,30}[^-].{0,80}--\s*$/;
const CONTACT = /@|https?:|www\.|\d[\d ()-]{7}/;

let clocked: { script: Script; context: { work?: () => string } } | undefined;

/**
 * Runs the work under a time limit, since anyone can send a mail that makes the library's patterns search for hours.
 */
function inTime(work: () => string): string {
  clocked ??= { script: new Script('work()'), context: createContext({}) };
  clocked.context.work = work;
  try {
    return clocked.script.runInContext(clocked.context, { timeout: LONGEST_SEARCH_MS });
  } catch (error) {
    if (error instanceof Unreadable) throw error;
    throw new Unreadable('too_complex', 'Telling its words from what it quotes took too long.');
  }
}

/**
 * Whether these lines begin with the header of another mail. In a language whose labels are not known, it is a run of
 * fields that begins with an address and has a date. An itinerary has `From:` and `Date:` too, but no address or subject.
 */
function beginsHeader(lines: string[]): boolean {
  const [, first = '', sender = ''] = FIELD.exec(lines[0] ?? '') ?? [];
  if (first === '') return false;
  const fields = lines.slice(1).flatMap((line) => FIELD.exec(line)?.[1]?.trim() ?? []);
  const hasAddress = ADDRESS.test(sender);
  if (FROM.test(first.trim())) return fields.some((label) => hasAddress || SENT.test(label) || SUBJECT.test(label));
  const run = lines.slice(0, 4);
  const isDated = run.some((line) => TIME.test(line) && YEAR.test(line));
  return hasAddress && isDated && run.length === 4 && run.every((line) => FIELD.test(line));
}

/** Whether a line says, in any language, who wrote what follows and when. */
function isAttribution(line: string, isQuoted: boolean): boolean {
  if (line.length > 400 || !/[:：]\s*$/.test(line) || !YEAR.test(line)) return false;
  return isQuoted ? ADDRESS.test(line) || TIME.test(line) : /<\S+@\S+ ?>/.test(line) && TIME.test(line);
}

/** The lines above the mail that is answered or forwarded. Marked quotations stay, since answers may lie between them. */
export function aboveOtherMail(lines: string[]): string[] {
  const kept: string[] = [];
  for (let at = 0; at < lines.length; at++) {
    const line = lines[at] as string;
    if (line.trim() === '' || line.startsWith('>')) {
      kept.push(line);
      continue;
    }
    const ahead = lines.slice(at, at + 12).filter((each) => each.trim() !== '');
    const next = ahead[1] ?? '';
    if (FORWARDED.test(line) || beginsHeader(ahead.slice(0, 6))) break;
    if (
      BANNER.test(line) &&
      ahead.slice(1, 4).filter((each) => FIELD.test(each)).length === 3 &&
      ADDRESS.test(ahead.join(' '))
    )
      break;
    const isWrapped = YEAR.test(line) && !/[.!?:：]\s*$/.test(line) && lines[at + 1] === next && !YEAR.test(next);
    const isQuoted = (ahead[isWrapped ? 2 : 1] ?? '').startsWith('>');
    if (!isAttribution(isWrapped ? `${line} ${next}` : line, isQuoted)) kept.push(line);
    else if (!isQuoted) break;
    else if (isWrapped) at++;
  }
  return kept;
}

/** The library takes any rule for the start of a signature. Only the last can be, with contact details and no sentence. */
function withoutRules(lines: string[]): string[] {
  const last = lines.findLastIndex((line) => RULE.test(line));
  const below = lines.slice(last + 1).filter((line) => line.trim() !== '' && !line.startsWith('>'));
  const isSignature =
    last > 0 &&
    below.length <= 6 &&
    below.some((line) => CONTACT.test(line)) &&
    below.every((line) => line.trim().split(' ').length <= 6 && !/^\s*[-*] |[.!?]\s*$/.test(line));
  return (isSignature ? lines.slice(0, last) : lines).map((line) => (RULE.test(line) ? '' : line));
}

/** What a mail's sender wrote in it, without quotations, forwards and the signature. */
export function ownWords({ text, html }: Email): string {
  const { EmailReplyParser } = library('mail');
  return inTime(() => {
    const body = withinLimit(text?.trim() ? text : textOfHtml(html ?? ''));
    const lines = body.split(/\r?\n/);
    const own = withoutRules(aboveOtherMail(lines)).join('\n');
    return new EmailReplyParser().parseReply(own.replace(/\n{3,}/g, '\n\n')).trim();
  });
}
