// Credentials that only their surroundings give away: a question, a label, a heading, or an earlier mention.
import { digest } from '../statement.ts';
import { CODE, PASSWORD } from './prose.ts';
import { pattern, REDACTED } from './rule.ts';
import { type Columns, scrubColumns } from './tables.ts';
import {
  couldBePassword,
  fillsPasswordField,
  isGenerated,
  isOrdinaryWord,
  isStrongPassword,
  isTalk,
  looksRandom,
  standsIn,
  trimmed,
} from './values.ts';

/** `unknown` is for a text that may be an answer: its question cannot be seen, or only mentions a password. */
export type Expected = 'password' | 'key' | 'code' | 'unknown';

/** What the texts so far mean for the next one. It is JSON, and holds none of their words. */
export interface Context {
  /** What a label or a heading at their end announces. */
  announced?: Expected;
  /** What the last speaker asked for. */
  asked?: Expected;
  columns?: Columns;
  /** Marks of the credentials that were given, by which an echo is known. They are too short to confirm a guess. */
  given?: string[];
}

const KEY =
  /\b(?:(?:api|access|secret|private|auth|licen[cs]e|encryption|signing|recovery|deploy|master)[ _-]?keys?|tokens?|secrets?|credentials?|creds|seed)/;
const NOUNS: [Expected, RegExp][] = [
  ['password', pattern('i', '(?:', PASSWORD, /|密码|密碼|パスワード|비밀번호|пароли|пароля/, ')s?')],
  ['code', pattern('i', CODE)],
  ['key', pattern('i', KEY)],
];
const OF_WHAT =
  /(?: (?:for|to|of|on|in|at|für|de|del|для|от) [^\n]{1,60}| ?\([^\n]{1,60}\))?(?: (?:is|are|below|here))*$/;
const LABELS = NOUNS.map(([kind, noun]) => [kind, pattern('i', noun, OF_WHAT)] as const);
/** The credential is what the words are about: "the password for staging", and not "the password form". */
const AS_HEAD =
  /(?=[*`]{0,2}(?:\s*(?:$|[.,:;?？!)(\n]|[^\p{sc=Latin}\s\d*`-])| (?:for|to|of|on|in|at|so|and|or|here|is|was|you|that|do|did|should|when|please|again|first|before|now|if|as|für|de|del|ein)\b))/u;
const MENTIONS = NOUNS.map(([kind, noun]) => [kind, pattern('iu', noun, AS_HEAD)] as const);
const REQUEST =
  /\b(?:what|which|need|needs|wants?|send|paste|provide|enter|give|share|tell|type|supply|reply|have|know|got|confirm|ask\w*|prompt\w*|requires?|required|waiting|bitte|wie|quel|qual|cu[aá]l)\b|пришли|введи|нуж[ен]|как|请|什么|ください|^[^?]{0,30}[?:？]\s*$/i;
const PASSWORD_NAMED = pattern('i', PASSWORD);
const FENCE = /^\s*(?:```|~~~)[\w-]*\s*$/;
const MOST_GIVEN = 16;

function named(label: string): Expected | undefined {
  const words = label
    .slice(-160)
    .replace(/[*`]/g, '')
    .replaceAll('_', ' ')
    .replace(/[\s:：#=]+$/, '');
  return LABELS.find(([, shape]) => shape.test(words))?.[0];
}

/** A heading, a line that ends in a colon, or a few words alone on their line. */
function announcedBy(line: string): Expected | undefined {
  const isLabel =
    /^#{1,6} |(?:[:：]| below)[*_ ]{0,3}$/.test(line) || (line.length < 40 && /^[\p{L}* -]+$/u.test(line));
  return isLabel ? named(line) : undefined;
}

/** What a message asks its reader to send. */
export function askedIn(text: string): Expected | undefined {
  const sentences = text.slice(-1200).split(/(?<=[.!?？。])\s+|\n/);
  // "It wants the sudo password. Can you send it?" names the thing in one sentence and asks in the next.
  const asking = sentences.filter((sentence, at) => REQUEST.test(sentence) || REQUEST.test(sentences[at + 1] ?? ''));
  const words = asking.join('\n').replaceAll('_', ' ');
  const asked = MENTIONS.find(([, noun]) => noun.test(words))?.[0];
  return asked ?? (sentences.some((sentence) => PASSWORD_NAMED.test(sentence)) ? 'unknown' : undefined);
}

const REPLIES =
  /^(?:y|n|yep|yeah|yup|nope|nah|sure|thanks|thx|continue|proceed|go|ahead|stop|skip|cancel|wait|retry|try|abort|quit|exit|help|hello|hi|hey|sorry|dunno|idk|forgot|commit|push|merge|approve|lgtm|perfect|agree|resume|undo|revert|status|test|tests|run|fix|keep|remove|delete|ignore|hmm+|add|make|create|update|change|write|check|show|generate|ask|look|read|leave|ja|nein|oui|non|да|нет)$/i;

function isValueOf(expected: Expected | undefined, value: string): boolean {
  if (standsIn(value) || value.includes(REDACTED)) return false;
  if (expected === undefined) return isStrongPassword(value);
  if (expected === 'unknown')
    return (
      isStrongPassword(value) ||
      isGenerated(value) ||
      (/^(?![a-f\d]+$)\p{L}{4,}\d+[!?]?$/u.test(value) && couldBePassword(value))
    );
  if (/^\d{4,12}$/.test(value)) return expected !== 'key';
  // A full git hash, a UUID or a name in words is more often an answer to something else.
  if (expected === 'key')
    return (
      (looksRandom(value) || couldBePassword(value)) &&
      !/^[a-f\d]{40}$|\/.*\.|^[a-f\d]{8}-|^[a-z]+(?:[-_.](?:[a-z]+|\d+[a-z]?))+$/.test(value)
    );
  if (expected === 'code') return couldBePassword(value);
  if (fillsPasswordField(value) && !REPLIES.test(value.replace(/[!?]+$/, ''))) return true;
  const words = value.split(/[ -]/);
  if (!/^\p{L}[\p{L} -]{5,80}$/u.test(value) || words.some((word) => REPLIES.test(word))) return false;
  return words.length === 1 ? !isOrdinaryWord(value) : words.length >= 3 && !isTalk(words.join(' '));
}

const LEAD =
  /^(?:[-*>+] |\d\. )?(?:(?:ok(?:ay)?|sure|yes|yeah|sorry|oh|oops|then|try|use|it['’]?s|it is|that['’]s|here(?: it is| you go|['’]s)?|should be|value|prod(?:uction)?|staging|dev|new|old|current)[,:.!]? +){0,3}/i;
const QUOTED = /^(?:\*\*|[`"'“])+(.+?)(?:\*\*|[`"'”])+[.,]?$/;

/** A line that is a value, perhaps after "it's" or before a remark. */
function scrubLine(line: string, expected: Expected | undefined, mayBeWords: boolean): string {
  if (line.length > 400) return line;
  const rest = line.trim().replace(expected ? LEAD : '', '');
  const [first = ''] = rest.split(' ', 1);
  const bare = (value: string): string => QUOTED.exec(value)?.[1] ?? value.replace(/[.,]$/, '');
  const candidates = expected && expected !== 'unknown' && couldBePassword(bare(first)) ? [rest, first] : [rest];
  const value = candidates
    .map(bare)
    .find((each) => (mayBeWords || /[^\p{L} ]/u.test(each)) && isValueOf(expected, each));
  const at = value ? line.indexOf(value, line.lastIndexOf(rest)) : -1;
  if (value) return line.slice(0, at) + REDACTED + line.slice(at + value.length);
  if (!expected || expected === 'unknown') return line;
  const login = /^([\w.@+-]{2,60} ?[/,] )(\S+)$/.exec(rest)?.[2];
  if (login && couldBePassword(login)) return line.replace(login, REDACTED);
  return line.replace(/[^\s"'`]{8,}/g, (word) => {
    const inner = trimmed(word);
    const isSecret = isStrongPassword(inner) || (expected === 'password' && isGenerated(inner));
    return isSecret ? REDACTED + word.slice(inner.length) : word;
  });
}

const markOf = (value: string): string => digest('given', value).slice(0, 4);

function withoutEchoes(text: string, given: readonly string[]): string {
  return text.replace(/[^\s"'`“”]{6,200}/g, (word) => {
    const inner = word.replace(/^[(*]+|[*).,;:?]+$/g, '');
    const value = [word, inner, inner.replace(/!$/, ''), inner.replace(/^[^=:]*[=:]/, '')].find(
      (each) => /[^\p{L}]/u.test(each) && given.includes(markOf(each)),
    );
    return value ? word.replace(value, REDACTED) : word;
  });
}

/** The marks of what scrubbing took out of a text, after those that were known. */
export function givenIn(text: string, scrubbed: string, known: readonly string[] = []): string[] {
  const marks = [...known];
  const [opening = '', ...kept] = scrubbed.split(REDACTED);
  let from = opening.length;
  for (const [at, piece] of kept.entries()) {
    const to = at === kept.length - 1 ? text.length - piece.length : text.indexOf(piece, from + 1);
    const value = text.slice(from, to);
    if (couldBePassword(value) || looksRandom(value)) marks.push(markOf(value));
    from = to + piece.length;
  }
  return [...new Set(marks)].slice(-MOST_GIVEN);
}

/** Also gives what the text's end means for the one that follows it. */
export function scrubBySurroundings(text: string, title: string | null, context: Context): [string, Context] {
  const [tabled, columns] = scrubColumns(
    context.given?.length ? withoutEchoes(text, context.given) : text,
    context.columns,
  );
  const headed = title === null ? undefined : named(title.split(' > ').at(-1) ?? '');
  const lines = tabled.split('\n');
  const isAlone = lines.filter((line) => line.trim() !== '' && !FENCE.test(line)).length === 1;
  let announced = context.announced;
  let isFenced = false;
  const scrubbed = lines.map((line) => {
    if (/^[\s=-]*$/.test(line)) return line;
    if (FENCE.test(line)) {
      if (isFenced) announced = undefined;
      isFenced = !isFenced;
      return line;
    }
    const label = announcedBy(line.trim());
    const expected = announced ?? headed ?? context.asked;
    const mayBeWords = label === undefined && (isAlone || announced !== undefined);
    const left = expected || isAlone ? scrubLine(line, expected, mayBeWords) : line;
    // A list or a code block may hold several values.
    announced = label ?? (isFenced || /^\s*[-*+] /.test(line) ? announced : undefined);
    return left;
  });
  return [scrubbed.join('\n'), { announced, columns }];
}
