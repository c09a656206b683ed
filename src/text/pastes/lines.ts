import type { Span } from '../marks.ts';
import {
  announces,
  BRIEF_HEADING,
  CHAT_HEADER,
  FURNITURE,
  GREETING,
  type Look,
  lookOf,
  NOTICE,
  OUTPUT_BEGINS,
  SIGN_OFF,
  SPEAKER,
} from './signs.ts';

/** A line, or the part of one before or after the point at which a paste may begin. */
interface Row extends Span, Look {
  text: string;
  /** A blank line comes before it. */
  opens: boolean;
  /** It is a command or a name in a small fence. */
  isSnippet?: boolean;
}

/**
 * Plain prose counts as part of a paste that the person has `announced`. It also does, more weakly, in an `article`,
 * which takes several headings or the like to establish.
 */
const STATES = ['typed', 'pasted', 'announced', 'article'] as const;
type State = (typeof STATES)[number];

const CERTAIN = 50;
const FENCE =
  /^\s*(?:.{0,200}: *|[^`]{1,200} (?=`))?(```+|~~~+|""")(?:[\w+#.-]+(?:[ :][^`]{0,80}[=/.][^`]{1,80})?)?\s*$/;
/** People go on typing behind the fence that ends their paste. */
const TYPED_ON = /^(```+) (?=[^`]+$)/;
const QUOTED = /^\s{0,3}>/;
/** A heading has its text below it. */
const LEADS_ON = /^#{1,4} /;
const SIGNATURE = /^\p{Lu}[\p{L} .'’-]{0,40}$/u;
const LIST_ITEM = /^(?:[-*]|\d\d?[.)]) \S/;
const OTHER_SCRIPT = /(?!\p{sc=Latin})\p{L}{3}/u;
const HUNK = /^(?:@@ .* @@|diff --git )/;
/** A command or a name in a fence this small is part of the sentence around it. */
const LONGEST_SNIPPET = 80;
const LONGEST_BRIEF = 1500;
/** What follows a colon on the same line is a paste only if it is this long. */
const SHORTEST_INLINE = { output: 40, prose: 200 };
/** Formal prose counts for a paste by its length, since people seldom type much of it: so much for each character. */
const FORMAL = 1 / 200;
const ANNOUNCED = 1 / 70;
const ARTICLE = { each: 0.15, length: 1 / 400, entry: 4.5 };
/** Output has many lines that begin alike. */
const ALIKE = 1.5;
/** What a change between typing and pasting costs, which keeps a stray line with its neighbours. */
const CHANGE = { anywhere: 2.6, afterBlank: 1.6, afterColon: 0.8, atStart: 3.2 };

function inlineStart(line: string): number | undefined {
  const head = line.slice(0, 600);
  const output = head.search(OUTPUT_BEGINS);
  const colon = [...head.matchAll(/[:：] +/g)].find(({ index }) => index < 160 && announces(head.slice(0, index + 1)));
  const prose = colon ? colon.index + colon[0].length : -1;
  const starts = [
    ...(output > 0 && line.length - output >= SHORTEST_INLINE.output ? [output] : []),
    ...(prose > 0 && line.length - prose >= SHORTEST_INLINE.prose ? [prose] : []),
  ];
  const start = Math.min(...starts);
  if (starts.length === 0) return undefined;
  const { isOutput, isProse } = lookOf(line.slice(0, start));
  return !isOutput && (isProse || /^\p{L}+[:：] +$/u.test(line.slice(0, start))) ? start : undefined;
}

function rowsOf(text: string): Row[] {
  const rows: Row[] = [];
  let [start, opens, inFence, inList] = [0, true, false, false];
  for (const line of text.split('\n')) {
    const fence = FENCE.exec(line)?.[1];
    const closing: number | undefined = inFence ? TYPED_ON.exec(line)?.[1]?.length : undefined;
    const cut = (closing ?? (fence ? line.indexOf(fence) : inlineStart(line))) || line.length;
    if (fence || closing) inFence = !inFence;
    for (const [from, to] of [
      [0, cut],
      [cut, line.length],
    ] as const) {
      const piece = line.slice(from, to);
      if (piece.trim() === '') continue;
      const before = opens ? '' : (rows.at(-1)?.text ?? '');
      // The indent of an item below another is the list's own, and no terminal's.
      inList = LIST_ITEM.test(inList ? piece.trimStart() : piece);
      const look = lookOf(
        inList ? piece.trimStart() : piece,
        before.length >= 55 && before.length <= 100 && /[\p{L},`]$/u.test(before),
      );
      const first = /^\s*[^\s\d*-]\S{4,40} /.exec(piece)?.[0];
      if (first && before.startsWith(first) && !look.isChatty) look.weight += ALIKE;
      rows.push({ ...look, text: piece, start: start + from, end: start + to, opens });
      opens = false;
    }
    opens ||= line.trim() === '';
    start += line.length + 1;
  }
  return rows;
}

/** The row that closes a fence, or the number of rows. A fence that names a language opens another inside it. */
function endOfFence(rows: readonly Row[], start: number, fence: string): number {
  let [depth, last] = [1, rows.length];
  for (let at = start + 1; at < rows.length && depth > 0; at++) {
    const text = (rows[at] as Row).text.trim();
    if (text.endsWith(fence)) [depth, last] = [depth - 1, at];
    else if (text.startsWith(fence) && FENCE.test(text)) depth++;
  }
  return last;
}

/** Settles the rows that the person marked off themselves, and those of a diff. */
function settleMarked(rows: Row[]): void {
  // Without this, each fence of a kind that is never closed would search to the end again.
  const unclosed = new Set<string>();
  let inHunk = false;
  for (let at = 0; at < rows.length; at++) {
    const row = rows[at] as Row;
    inHunk =
      HUNK.test(row.text) || (inHunk && (row.opens ? /^(?!- \p{L})(?:[-+]\S|[-+ ]\s)/u : /^[-+ \\]/).test(row.text));
    if (inHunk || QUOTED.test(row.text)) row.weight = CERTAIN;
    const fence = FENCE.exec(row.text)?.[1];
    if (!fence) continue;
    const end = unclosed.has(fence) ? rows.length : endOfFence(rows, at, fence);
    if (end === rows.length) unclosed.add(fence);
    // What follows a fence that is never closed is judged by its looks.
    const fenced = rows.slice(at, end < rows.length ? end + 1 : at + 1);
    const inner = fenced.slice(1, -1);
    const isSnippet =
      inner.length > 0 &&
      inner.reduce((length, { text }) => length + text.length, 0) <= LONGEST_SNIPPET &&
      inner.every(({ weight, isFormal }) => weight < 4 && weight > -2 && !isFormal);
    for (const each of fenced) Object.assign(each, { weight: isSnippet ? 0 : CERTAIN, isChatty: false, isSnippet });
    at += fenced.length - 1;
  }
}

/** Letters and chats sound as typed as the person's own words do, so only what frames them can tell. */
function settleCorrespondence(rows: Row[]): void {
  let greeting: number | undefined;
  for (const [at, row] of rows.entries()) {
    if (!row.opens && row.weight < CERTAIN && CHAT_HEADER.test(rows[at - 1]?.text.trim() ?? ''))
      Object.assign(row, { weight: Math.max(row.weight, CHANGE.atStart), isChatty: false });
    // A prompt that opens with a greeting and no name greets the assistant.
    if (GREETING.test(row.text) && (at > 0 || / \p{Lu}/u.test(row.text))) greeting ??= at;
    const name = rows[at + 1];
    if (greeting === undefined || !SIGN_OFF.test(row.text) || !name || !SIGNATURE.test(name.text)) continue;
    for (const each of rows.slice(greeting, at + 2)) Object.assign(each, { weight: CERTAIN, isChatty: false });
    greeting = undefined;
  }
}

/** Lines in a row that name their speakers are a chat, once someone answers and the first speaks again. */
function settleChats(rows: Row[]): void {
  const names = rows.map(({ text }) => SPEAKER.exec(text)?.[0]);
  for (let start = 0, end = 0; start < rows.length; start = ++end) {
    while (names[end]) end++;
    const speakers = new Set(names.slice(start, end)).size;
    if (speakers > 1 && speakers < end - start)
      for (const row of rows.slice(start, end)) Object.assign(row, { weight: CERTAIN, isChatty: false });
  }
}

/** A notice is its header and the line below, if the header stands alone. How much further it goes is left open. */
function settleNotices(rows: Row[]): void {
  for (const [at, row] of rows.entries()) {
    const header = NOTICE.exec(row.text)?.[0];
    if (!header) continue;
    const [rest, below] = [row.text.slice(header.length).trim(), rows[at + 1]];
    // People put such a label before a request of their own too, and go on in lower case.
    if (/^\p{Ll}/u.test(rest)) continue;
    const isWhole = rest !== '' || /\bend\b|\[\/|:.{20}/i.test(header) || !below || /^\p{Ll}/u.test(below.text);
    for (const each of isWhole ? [row] : [row, below]) Object.assign(each, { weight: CERTAIN, isChatty: false });
  }
}

/** Programs mostly write English, so a last sentence in another script than the output above it was typed. */
function settleLastSentence(rows: Row[]): void {
  const last = rows.at(-1);
  if (!last?.isProse || last.isOutput || last.weight === CERTAIN || !OTHER_SCRIPT.test(last.text)) return;
  const above = rows.slice(Math.max(0, rows.length - 4), -1);
  if (above.some(({ isOutput }) => isOutput) && !OTHER_SCRIPT.test(above.at(-1)?.text ?? ''))
    last.weight -= CHANGE.atStart;
}

/** A short, plain brief was typed, headings and all. A model's plan is longer, and has more polish than its headings. */
function isTypedBrief(rows: readonly Row[]): boolean {
  return (
    (rows.at(-1)?.end ?? 0) <= LONGEST_BRIEF &&
    rows.filter(({ text }) => BRIEF_HEADING.test(text)).length >= 2 &&
    rows.every(
      ({ text, weight, isPolished, isOutput }) =>
        weight !== CERTAIN && !isOutput && !announces(text) && (!isPolished || LEADS_ON.test(text)),
    )
  );
}

/** How much speaks for a row being in this state, beside being typed. */
function gainOf(rows: readonly Row[], at: number, state: State): number {
  if (state === 'typed') return 0;
  const { weight, text, isProse, isChatty, isFormal, isOutput, isPolished, opens } = rows[at] as Row;
  if (weight === CERTAIN) return weight;
  if (isOutput) return weight + Math.min(text.length, 400) / 150;
  // People frame a paste with a short line of their own.
  const before = rows[at - 1];
  const closes =
    at === rows.length - 1 && opens && !LEADS_ON.test(before?.text ?? '') && !FURNITURE.test(before?.text ?? '');
  const isHandedOver = state === 'announced' && before !== undefined && announces(before.text);
  const frames = !isPolished && !isHandedOver && text.length < (isChatty ? 320 : 160) && (at === 0 || closes);
  const framing = frames && /^[\p{L}\p{N}]/u.test(text) && (isProse || text.length < 20) ? -2.5 : 0;
  const isInside = !frames && (!isChatty || /^[^\p{Ll}]/u.test(text));
  if (state === 'announced' && isInside) return Math.max(weight, -1) + ANNOUNCED * text.length;
  if (state === 'article' && isInside)
    return isChatty ? Math.max(weight, -0.5) : weight + ARTICLE.each + ARTICLE.length * Math.min(text.length, 400);
  if (isChatty) return weight + framing - text.length / 150;
  return weight + framing + (isFormal && text.length > 120 ? FORMAL * text.length : 0) - (isProse ? 0.35 : 0);
}

function costOf(rows: readonly Row[], at: number, from: State, to: State): number {
  const [row, before] = [rows[at] as Row, rows[at - 1]];
  if (to === 'article' && from === to) return 0;
  if (to === 'article') return from === 'typed' ? ARTICLE.entry + (row.opens ? 0 : 0.5) : Number.POSITIVE_INFINITY;
  // A paste that the person marked off ends there, and another has to earn its start.
  if (before?.weight === CERTAIN && row.weight !== CERTAIN && to !== 'announced')
    return to === 'typed' ? 0 : CHANGE.anywhere;
  if (from === to || (from !== 'typed' && to === 'pasted')) return 0;
  if (to === 'announced') {
    if (FURNITURE.test(row.text)) return from === 'pasted' ? 0 : CHANGE.atStart;
    const isAnnounced = from === 'typed' && before && announces(before.text) && row.weight !== CERTAIN;
    return isAnnounced ? CHANGE.afterBlank : Number.POSITIVE_INFINITY;
  }
  if (!before || (to === 'typed' && LEADS_ON.test(before.text))) return CHANGE.atStart;
  if (from === 'typed' && /[:：]\s*$/.test(before.text) && row.isOutput) return CHANGE.afterColon;
  return row.opens ? CHANGE.afterBlank : CHANGE.anywhere;
}

/** The likeliest state of each row, by Viterbi's algorithm. A tie goes to typing. */
function statesOf(rows: readonly Row[]): State[] {
  let scores = STATES.map((state) => (state === 'typed' ? 0 : Number.NEGATIVE_INFINITY));
  // Fences and quotations alone make no article of the words between them.
  const isPlain =
    rows.some(({ weight }) => weight === CERTAIN) &&
    !rows.some(({ weight, isPolished }) => isPolished && weight !== CERTAIN);
  const best = (values: number[]): number => values.indexOf(Math.max(...values));
  const sources = rows.map((_, at) => {
    const ways = STATES.map((to) => STATES.map((from, n) => (scores[n] as number) - costOf(rows, at, from, to)));
    const bridge = isPlain && rows[at - 1]?.weight === CERTAIN && rows[at]?.weight !== CERTAIN ? CHANGE.anywhere : 0;
    scores = STATES.map(
      (state, n) => Math.max(...(ways[n] as number[])) + gainOf(rows, at, state) - (state === 'article' ? bridge : 0),
    );
    return ways.map(best);
  });
  const states: State[] = [];
  for (let [at, state] = [rows.length - 1, best(scores)]; at >= 0; state = sources[at--]?.[state] as number)
    states[at] = STATES[state] as State;
  return states;
}

/** A row, and what the shape of the whole prompt makes of it. */
export interface PromptLine extends Row {
  isPasted: boolean;
  /** A fence, a letter or the like leaves no doubt of that. */
  isSettled: boolean;
}

export function linesOf(prompt: string): PromptLine[] {
  const rows = rowsOf(prompt);
  settleMarked(rows);
  settleCorrespondence(rows);
  settleChats(rows);
  settleNotices(rows);
  settleLastSentence(rows);
  if (isTypedBrief(rows)) return rows.map((row) => ({ ...row, isPasted: false, isSettled: true }));
  const states = statesOf(rows);
  return rows.map((row, at) => ({
    ...row,
    isPasted: states[at] !== 'typed',
    isSettled: row.weight === CERTAIN || Boolean(row.isSnippet),
  }));
}
