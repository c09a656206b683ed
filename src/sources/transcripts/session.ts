import { isAbsolute } from 'node:path';
import { isRecord } from '../../contract/records.ts';
import { GAP_OF_LINES } from '../../text/actions.ts';
import { withoutCode, withShortCode } from '../../text/code-blocks.ts';
import { samplePhrases } from '../../text/phrases.ts';
import { withoutSpans } from '../../text/spans.ts';
import type { Extent } from '../json-lines.ts';
import { type Message, type Part, type Shown, withinLimit } from '../message.ts';

/** What is known about a conversation at one point of its transcript. It is kept in the bookmark, so it is JSON. */
export interface Session {
  conversation?: string | null;
  place?: string | null;
  /** When it began. */
  since?: number | null;
  /** A sub-agent's: its user is another model. */
  delegated?: boolean;
  /** The paths and phrases that tools came upon, and the refs of the capsules that came in, since the last reply. */
  paths?: Record<string, 1>;
  phrases?: number[];
  overflows?: boolean;
  disclosures?: Record<string, 1>;
  usedTools?: boolean;
  /** The ids of the threads that it spawned or goes on from, where only the transcript tells of them. */
  related?: string[];
  /** The folders that the latest tool calls named, from which their output's paths may start. */
  folders?: string[];
  /** A record of the user's role was recognised. */
  understood?: boolean;
  /** A record with words in it was not. */
  puzzling?: boolean;
  /** Where the calls that wait for their results lie. */
  calls?: Record<string, Extent>;
  /** Digests of how each recent command ended, of when each file was edited, and of the branch and the title. */
  latest?: Record<string, string>;
  /** How many prompts it has had. */
  prompts?: number;
  /** The person has given it a title, which the client's own no longer replaces. */
  renamed?: true;
}

/** A prompt, a reply or an action, as a client filed it. */
export interface Turn extends Pick<Message, 'text' | 'parts' | 'form' | 'identity' | 'revises'> {
  role: 'person' | 'assistant';
  ref?: unknown;
  at?: unknown;
  until?: number;
  /** It is no sign that the transcript's prompts can be found. */
  doubtful?: boolean;
  /** A reply that is not to be kept, though an earlier Dory kept it. */
  withdrawn?: boolean;
  /** It comes from a tool's call, and is read only where actions are. */
  isWork?: boolean;
  /** A sub-agent did it, in the transcript of its own. */
  delegated?: boolean;
}

/** Whose transcript is read, and whether the person lets Dory keep the actions in it. */
export interface Reading {
  assistant: string;
  actions: boolean;
}

/** Between two replies. A reply that follows more is contained, so neither list is needed for it. */
const MOST_PATHS = 10_000;
const MOST_PHRASES = 100_000;

const TEXT_TYPE = /^(?:(?:in|out)put_)?text$/;
const DISCLOSURE = /dis_[a-km-np-z2-9]{14}(?![a-z0-9])/g;
/** `/herb mint` and `!ls`, but not `/etc/hosts is wrong`. */
const COMMAND = /^(?:\/[\w:.-]{1,100}(?:\s|$)|!)/;

export function nameOf(value: unknown): string | null {
  return typeof value === 'string' && value !== '' && value.length <= 4096 ? value : null;
}

/** A record's type or role, however it is spelled. */
export function labelOf(value: unknown): string {
  return (nameOf(value) ?? '')
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[^a-z_]/g, '');
}

export function folderOf(value: unknown): string | null {
  const folder = nameOf(value);
  return folder && isAbsolute(folder) && !folder.includes('\0') ? folder : null;
}

/** Clients write ISO times, Unix seconds and milliseconds. */
export function timeOf(value: unknown): number | null {
  const time = typeof value === 'number' ? value * (value < 1e11 ? 1000 : 1) : Date.parse(nameOf(value) ?? '');
  return time > 0 && time < Date.UTC(9999, 0) ? Math.round(time) : null;
}

export function recordsIn(value: unknown): Record<string, unknown>[] {
  return Array.isArray(value) ? value.filter(isRecord) : [];
}

/** The texts in a message's content: a string, or a list of parts of which some are text. */
export function textsIn(content: unknown): string[] {
  if (typeof content === 'string') return [content];
  return recordsIn(content).flatMap(({ type = 'text', text, thought }) =>
    TEXT_TYPE.test(labelOf(type)) && typeof text === 'string' && !thought ? [text] : [],
  );
}

/** Makes a function that drops these elements, with all that is in them. */
export function without(...tags: string[]): (text: string) => string {
  const spans = tags.map(
    (tag) => [RegExp(`<${tag}(?: [^>]{0,90})?>`, 'g'), RegExp(`</${tag}[^>]{0,90}>`, 'g')] as const,
  );
  return (text) => spans.reduce((rest, [opening, closing]) => withoutSpans(rest, opening, closing), text).trim();
}

export function isCommand(typed: string): boolean {
  return COMMAND.test(typed);
}

export function promptTurn(parts: Part[]): Turn {
  const text = parts.map((part) => part.text).join('');
  return { role: 'person', text, ...(parts.some(({ role }) => role !== 'person') && { parts }) };
}

/** Whether an assistant wrote any of a turn. */
export function isGenerated({ role, parts = [] }: Turn): boolean {
  return role === 'assistant' || parts.some((part) => part.role === 'assistant');
}

export function relate(session: Session, given: unknown[]): void {
  const ids = given.flat().flatMap((id) => nameOf(id) ?? []);
  if (ids.length === 0) return;
  session.related = [...new Set([...(session.related ?? []), ...ids])];
  session.usedTools = true;
}

export function noteDisclosures(session: Session, text: string): void {
  for (const [ref] of text.matchAll(DISCLOSURE))
    session.disclosures = Object.assign(session.disclosures ?? {}, { [ref]: 1 as const });
}

export function notePhrases(session: Session, phrases: readonly number[]): void {
  session.phrases ??= [];
  for (const phrase of phrases) session.phrases.push(phrase);
  if (session.phrases.length <= 2 * MOST_PHRASES) return;
  session.phrases = [...new Set(session.phrases)];
  session.overflows ||= session.phrases.length > MOST_PHRASES;
  session.phrases.splice(MOST_PHRASES);
}

/** Takes out of a session what its assistant was shown since this was last called. */
export function takeShown(session: Session): Shown {
  const { since, phrases, disclosures = {} } = session;
  const paths = Object.keys(session.paths ?? {});
  const overflows = Boolean(session.overflows) || paths.length > MOST_PATHS;
  session.paths = session.phrases = session.overflows = session.disclosures = undefined;
  return {
    since,
    paths: overflows ? [] : paths,
    phrases: overflows ? [] : [...new Set(phrases)],
    overflows,
    disclosures: Object.keys(disclosures),
  };
}

/**
 * The message for a turn. A reply loses its long blocks of code, and without actions all of them. What an assistant
 * wrote or did takes along what it was shown before.
 * A prompt without text stays as an empty message, which takes out what was once kept of it.
 */
export function messageOf({ assistant, actions }: Reading, session: Session, given: Turn): Message | null {
  const { ref, at, until, doubtful: _, withdrawn, isWork, delegated, ...turn } = given;
  if (delegated || (!actions && (isWork || turn.form === 'action'))) return null;
  const reply = turn.role === 'assistant';
  const prose = (): string => (actions ? withShortCode(turn.text) : withoutCode(turn.text));
  const text = withinLimit((reply && !turn.form ? prose() : turn.text).trim());
  if (!reply && text !== '') session.prompts = (session.prompts ?? 0) + 1;
  if (isGenerated(given)) notePhrases(session, samplePhrases(turn.text));
  if ((reply && text.replace(GAP_OF_LINES, '').trim() === '' && !withdrawn) || session.delegated) return null;
  if (text !== '') session.since ??= timeOf(at);
  const { conversation = null, place = null } = session;
  const speaker = reply ? assistant : null;
  const message = { ...turn, text, conversation, place, at: timeOf(at), ref: nameOf(ref), title: null, speaker };
  if (text === '' || !isGenerated(given)) return message;
  return { ...message, shown: { ...takeShown(session), ...(until && { until }) } };
}
