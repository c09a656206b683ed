// A mark recognises a statement when it is read again, and holds none of its words. There are three forms:
//   <digest>                       a sentence, or a whole passage, of just these words
//   <anchor>.<length>.<digest>     these words in this order, wherever they stand
//   <anchor>:<length>:<digests>    the same with one typo
// An anchor is a hash of a few words or initials. It is short enough to be shared by many, and spares hashing every
// run of words in a text.

import { remembering } from '../platform/remembering.ts';
import { ACTION_LEAD_IN } from './actions.ts';
import { sentencesOf } from './sentences.ts';
import { digest, statementOf } from './statement.ts';
import { contentWords, identifies, slipsOf, type Word, wordsIn } from './word-sequences.ts';

export interface Span {
  start: number;
  end: number;
}

/** Stands where erased words were cut out of a longer sentence. */
const GAP = '[…]';
const ANCHOR_WORDS = 3;
const ANCHOR_INITIALS = 6;
const HASH_START = 0x811c9dc5;
/** It leaves 20 bits. */
const ANCHOR_SHIFT = 12;
const SLIP_DIGEST = 6;
/** A longer run is a log or a table, in which nobody fixes a typo. */
const MOST_WORDS_WITH_SLIPS = 60;
/** A bullet, a quotation mark or a short label, as in `- Decision: `. */
const LEAD_IN = new RegExp(
  String.raw`^(?:${ACTION_LEAD_IN.source})?[\s>*_#•+-]*(?:\d{1,3}[.)]\s+)?(?:\[[ x]\]\s*)?(?:[^\s:.!?]{1,30}(?: [^\s:.!?]{1,30}){0,2}[*_]*[:：][*_]*\s+)?`,
  'u',
);
const AFTER_A_LABEL = /(?<=:[*_]{0,2} | [-–—] )/;
/** Words that follow one of these say the opposite. */
const NEGATION = /(?:\b(?:never|not|no longer|nicht|nie|jamais|nunca)|n['’]t)[*_]{0,2}[ \t]+$/i;
const FULL_STOP = /[.!?。！？][\s"'”’)*_]*$/;
/** Format 1 kept the digests of these pieces, which are also the lines of a wrapped sentence. */
const FORMAT_1_ENDING = /(?<=\n|[.!?][ \t]|[。！？])/;

/** FNV-1a, one part at a time. */
function hashed(hash: number, part: string): number {
  let next = hash;
  for (let at = 0; at < part.length; at++) next = Math.imul(next ^ part.charCodeAt(at), 0x01000193);
  return next;
}

function anchorOf(parts: readonly string[]): string {
  return (parts.reduce(hashed, HASH_START) >>> ANCHOR_SHIFT).toString(36);
}

function initialsOf(words: readonly string[]): string[] {
  return words.slice(0, ANCHOR_INITIALS).map((word) => word.slice(0, 1));
}

function slipDigests(words: readonly string[]): string[] {
  return words.flatMap((word, at) =>
    slipsOf(word).map((slip) => digest(words.with(at, slip).join(' ')).slice(0, SLIP_DIGEST)),
  );
}

function spansOf(pieces: readonly string[]): (Span & { text: string })[] {
  let end = 0;
  return pieces.map((text) => {
    end += text.length;
    return { text, start: end - text.length, end };
  });
}

/** The sentences of a text, each also without its lead-in, and the lines of any that is wrapped. */
function piecesOf(text: string): (Span & { text: string })[] {
  const sentences = spansOf(sentencesOf(text));
  const cores = sentences.map((sentence) => ({ ...sentence, text: sentence.text.replace(LEAD_IN, '') }));
  const parts = sentences.flatMap(({ text: sentence, start }) =>
    spansOf(sentence.split(AFTER_A_LABEL)).map((part) => ({
      ...part,
      start: start + part.start,
      end: start + part.end,
    })),
  );
  const all = [
    ...sentences,
    ...cores,
    ...parts.filter(({ start }) => !sentences.some((each) => each.start === start)),
    ...spansOf(text.split(FORMAT_1_ENDING)),
  ];
  return [...new Map(all.map((piece) => [`${piece.start} ${piece.text.trim()}`, piece])).values()];
}

/** The parts of a text by which it is known elsewhere. A label goes, and so does a courtesy. */
export function tellingPartsOf(text: string): string[] {
  return sentencesOf(text).flatMap((piece, at, all) => {
    const rest = all[at + 1] ?? '';
    // In a narrow column, a few words at a line's end begin the sentence that the next line ends.
    const runsOn = /\p{L}\n$/u.test(piece) && /^\p{L}/u.test(rest) && FULL_STOP.test(rest);
    const sentence = runsOn && identifies(piece) === 'alone' ? piece + rest : piece;
    const core = sentence.replace(LEAD_IN, '');
    const whole = identifies(core) === 'anywhere' ? core : sentence;
    // Lines that end in no full stop may be several statements. The lines of a wrapped sentence are none.
    const isList = whole.trim().includes('\n') && !FULL_STOP.test(whole);
    const lines = isList ? whole.split('\n').filter((line) => contentWords(line).length >= 3) : [];
    return [whole, ...lines].map((part) => part.trim()).filter((part) => identifies(part) !== 'never');
  });
}

export function marksOfPart(part: string): string[] {
  if (identifies(part) === 'alone') return [statementOf(part)];
  const words = wordsIn(part).map(({ word }) => word);
  const exact = `${anchorOf(words.slice(0, ANCHOR_WORDS))}.${words.length}.${digest(words.join(' '))}`;
  if (words.length > MOST_WORDS_WITH_SLIPS) return [exact];
  return [exact, `${anchorOf(initialsOf(words))}:${words.length}:${[...new Set(slipDigests(words))].join('')}`];
}

/** The marks of a text. Its parts that one of the `spared` texts has too get none. */
export function marksOf(text: string, spared: readonly string[] = []): string[] {
  const parts = tellingPartsOf(text).map((part) => ({ part, marks: marksOfPart(part) }));
  const kept = parts.flatMap(({ part, marks }) => {
    const holds = (some: string[]): boolean => spared.some((other) => new Marks(some).isIn(other));
    if (!holds(marks)) return marks;
    // The spared text may be this part with its typo fixed.
    return holds(marks.slice(0, 1)) || identifies(part) === 'alone' ? [] : marks.slice(0, 1);
  });
  const isWhole = parts.length > 0 && !spared.some((other) => new Marks([statementOf(text)]).isIn(other));
  return [...new Set(isWhole ? [statementOf(text), ...kept] : kept)];
}

/** The digests that a whole passage and its sentences would have left, each with the span that it stands for. */
export function statementsIn(text: string): (Span & { statement: string; text: string })[] {
  return [{ text, start: 0, end: text.length }, ...piecesOf(text)].map((piece) => ({
    ...piece,
    statement: statementOf(piece.text),
  }));
}

interface Analysis {
  words: Word[];
  plain: string[];
  /** The positions of the words at which each anchor begins. An anchor of initials is kept with its bits inverted. */
  anchors: Map<number, number[]>;
  statements?: ReturnType<typeof statementsIn>;
}

/** Every rule asks about the same text in turn. */
const analysisOf = remembering(2, (text): Analysis => {
  const words = wordsIn(text);
  const plain = words.map(({ word }) => word);
  const anchors = new Map<number, number[]>();
  const note = (key: number, at: number): unknown => anchors.get(key)?.push(at) ?? anchors.set(key, [at]);
  for (let at = 0; at + ANCHOR_WORDS <= plain.length; at++) {
    let [ofWords, ofInitials] = [HASH_START, HASH_START];
    for (const [count, word] of plain.slice(at, at + ANCHOR_INITIALS).entries()) {
      if (count < ANCHOR_WORDS) ofWords = hashed(ofWords, word);
      ofInitials = hashed(ofInitials, word.slice(0, 1));
      if (count + 1 >= ANCHOR_WORDS) note(~(ofInitials >>> ANCHOR_SHIFT), at);
    }
    note(ofWords >>> ANCHOR_SHIFT, at);
  }
  return { words, plain, anchors };
});

/** A set of marks, which finds their statements in a text. */
export class Marks {
  readonly #statements = new Set<string>();
  /** By anchor, as an analysis has them. */
  readonly #runs = new Map<number, { length: number; digests: string }[]>();

  constructor(marks: Iterable<string> = []) {
    for (const mark of marks) this.add(mark);
  }

  get isEmpty(): boolean {
    return this.#statements.size + this.#runs.size === 0;
  }

  add(mark: string): void {
    const [, written, sign, length, digests = ''] = /^(\w+)([.:])(\d+)[.:](.+)$/.exec(mark) ?? [];
    if (written) {
      const anchor = sign === ':' ? ~Number.parseInt(written, 36) : Number.parseInt(written, 36);
      this.#runs.set(anchor, [...(this.#runs.get(anchor) ?? []), { length: Number(length), digests }]);
    } else if (mark !== '') this.#statements.add(mark);
  }

  isIn(text: string): boolean {
    return this.spansIn(text).length > 0;
  }

  /** Whether the text is, from end to end, one of the marked statements. */
  isWhole(text: string): boolean {
    return this.#statements.has(statementOf(text));
  }

  /** With `exactly`, words that differ by a typo are taken for other words. */
  spansIn(text: string, exactly = false): Span[] {
    if (this.isEmpty) return [];
    const analysis = analysisOf(text);
    const { words, plain, anchors } = analysis;
    const spans: Span[] = [];
    for (const anchor of (this.#runs.size < anchors.size ? this.#runs : anchors).keys()) {
      const withSlips = anchor < 0;
      for (const { length, digests } of (exactly && withSlips ? undefined : this.#runs.get(anchor)) ?? []) {
        for (const at of anchors.get(anchor) ?? []) {
          const [run, last] = [plain.slice(at, at + length), words[at + length - 1]];
          if (!last) continue;
          const found = withSlips
            ? slipDigests(run).some((slip) => digests.indexOf(slip) % SLIP_DIGEST === 0)
            : digests === digest(run.join(' '));
          if (found) spans.push({ start: (words[at] as Word).start, end: last.end });
        }
      }
    }
    if (this.#statements.size === 0) return spans;
    analysis.statements ??= statementsIn(text);
    return [
      ...spans,
      ...analysis.statements.filter((piece) => this.#statements.has(piece.statement) && standsFor(piece, text)),
    ];
  }
}

/** Whether a piece with a known digest is that statement. Format 1 also kept digests of "No." and of courtesies. */
export function standsFor(piece: { text: string }, text: string): boolean {
  return piece.text === text || identifies(piece.text) !== 'never';
}

/** The text without these spans, but for those that it denies. A sentence goes whole where nothing but its frame would be left of it. */
export function cutOut(text: string, spans: readonly Span[]): string {
  const sorted = spans
    .filter(({ start }) => !NEGATION.test(text.slice(Math.max(0, start - 16), start)))
    .sort((first, second) => first.start - second.start);
  if (sorted.length === 0) return text;
  const left = spansOf(sentencesOf(text)).map((sentence) => {
    const kept: string[] = [];
    let at = sentence.start;
    for (const { start, end } of sorted) {
      if (end <= at || start >= sentence.end) continue;
      if (start > at || kept.length === 0) kept.push(text.slice(at, Math.max(at, start)));
      at = Math.min(end, sentence.end);
    }
    if (kept.length === 0) return sentence.text;
    kept.push(text.slice(at, sentence.end));
    return contentWords(kept.join(' ')).length === 0 ? '' : kept.join(GAP);
  });
  return left.join('').trim();
}
