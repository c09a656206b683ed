// Cuts a prompt wherever a paste could begin or end, and describes each piece to the tagger.
import type { Span } from '../marks.ts';
import { linesOf, type PromptLine } from './lines.ts';
import { attributes, FURNITURE, laysDown, lookOf, NOTICE, quotes } from './signs.ts';

export interface Piece extends Span {
  text: string;
  /** What parts it from the piece before. */
  gap: 'start' | 'paragraph' | 'line' | 'space';
  line: PromptLine;
  /** Set where the tagger has no say. */
  isPasted?: boolean;
}

const QUOTATION =
  /(?<![\p{L}\p{N}])"[^"]{20,}"|“[^”]{20,}”|„[^“”]{20,}[“”]|«[^»]{20,}»|「[^」]{10,}」|```[^`]{12,}```/u;
const BREAK =
  /(?<=[:.!?…]["”')\]]?) +|(?<=[：。！？])|(?<=[)\]] )(?=\p{Ll}+ \p{Ll}+ )|(?<= [-–—]) +|(?<=\b(?:says|said|wrote|writes|replied|shows)) +(?!that )| +(?=\[?[\w.]*(?:[Ee]rror|Exception|[Ww]arning|fatal|panic)\b[^ ]{0,12}:|[-–—] )/u;
const CUT = new RegExp(`(${QUOTATION.source})|${BREAK.source}`, 'gu');
/** A quotation in which someone speaks of themselves or lays down a rule. Whoever typed it, it is not the person's view, unless they say so. */
const QUOTED_VIEW =
  /^(?:["“„«]|```).*\b(?:I|[Ww]e|[Yy]ou|[Aa]lways|[Nn]ever|should|[Ii]ch|[Ww]ir|[Yy]o|[Jj]e|[Nn]ous)\b.*(?:["“”»]|```)$/u;
/** A quotation mark, a bracket, a banner or a header in capitals. */
const MARKED_OFF = /^(?:["“„«「[]|```|[-=*#]{3}|<<|\p{Lu}{2,} \p{Lu}{3,}\b)/u;
const LONGEST_DOUBTED = 250;
const LONGEST_LEAD_IN = 40;
const MOST_WORDS = 30;

function cut(line: PromptLine): Span[] {
  const cuts = [...line.text.matchAll(CUT)].flatMap(({ 0: found, 1: quotation, index }) =>
    quotation ? [index, index + found.length] : [index + found.length],
  );
  const ends = [...cuts, line.text.length];
  return ends
    .map((end, at) => ({ start: line.start + (ends[at - 1] ?? 0), end: line.start + end }))
    .filter(({ start, end }) => end > start);
}

/** Whether the tagger may take back a line that looks pasted: short prose at a paste's end, or that leads to another. */
function isDoubted(lines: readonly PromptLine[], at: number): boolean {
  const [before, { text, isProse, isOutput }, after] = [lines[at - 1], lines[at] as PromptLine, lines[at + 1]];
  if (!isProse || text.length > LONGEST_DOUBTED || /^\s{2}|^\d/.test(text)) return false;
  if (!before?.isPasted) return !before || !quotes(before.text.trim());
  if (/^#+ /.test(before.text) || FURNITURE.test(before.text)) return false;
  return !after?.isPasted || (!isOutput && text.length < LONGEST_LEAD_IN && /^\p{Ll}/u.test(text) && attributes(text));
}

/** Prose between two pastes that the person has marked off is what they say of them. */
function isBetweenMarks(lines: readonly PromptLine[], at: number): boolean {
  return (
    Boolean(lines[at]?.isProse) && [lines[at - 1], lines[at + 1]].every((line) => line?.isSettled && line.isPasted)
  );
}

export function piecesOf(prompt: string): Piece[] {
  const lines = linesOf(prompt);
  const pieces: Piece[] = [];
  for (const [at, line] of lines.entries()) {
    const isSettled = line.isSettled || (line.isPasted ? !isDoubted(lines, at) : isBetweenMarks(lines, at));
    const isPasted = isSettled ? line.isPasted : undefined;
    for (const span of isPasted === undefined ? cut(line) : [line]) {
      const [text, before] = [prompt.slice(span.start, span.end).trim(), pieces.at(-1)];
      if (text === '') continue;
      const isOwnLine = span.start === line.start && prompt[span.start - 1] === '\n';
      const gap = !before ? 'start' : !isOwnLine ? 'space' : line.opens ? 'paragraph' : 'line';
      // A full stop or a dash that is left over goes with the words before it.
      if (before?.line === line && !/[\p{L}\p{N}]/u.test(text)) before.end = span.end;
      else
        pieces.push({
          start: span.start,
          end: span.end,
          text,
          gap,
          line,
          isPasted: QUOTED_VIEW.test(text) ? (isPasted ?? !laysDown(before?.text ?? '')) : isPasted,
        });
    }
  }
  return pieces;
}

/**
 * Whether a paste may begin with this piece. People type in more ways than any set of examples shows, so plain prose
 * becomes a paste only where the words before it hand over to it.
 */
export function mayBegin({ text, line, gap, isPasted }: Piece, before: Piece | undefined): boolean {
  if (isPasted || line.isPasted || MARKED_OFF.test(text)) return true;
  const { isProse, isOutput } = lookOf(text);
  if (isOutput || (!isProse && !line.isChatty)) return true;
  return before !== undefined && attributes(before.text) && (gap !== 'space' || !/[.!?]$/.test(before.text));
}

/** `B` for a capitalised word, `A` for capitals, `a` for small letters, `9` for digits and `x` for another script. */
function shapeOf(text: string): string {
  return text
    .replace(/\p{Lu}{2,}/gu, 'A')
    .replace(/\p{Lu}\p{Ll}+/gu, 'B')
    .replace(/\p{Lu}/gu, (letter) => (letter === 'A' ? 'A' : 'B'))
    .replace(/\p{Ll}+/gu, 'a')
    .replace(/\p{Lo}+/gu, 'x')
    .replace(/\d+/g, '9');
}

function bucket(count: number): number {
  return Math.min(6, Math.floor(Math.log2(count + 1)));
}

interface Description {
  words: string[];
  signs: string[];
  opening: string;
  ending: string;
}

function describe({ text }: Piece): Description {
  const words = (text.toLowerCase().match(/[\p{sc=Han}\p{sc=Katakana}]{2}|[\p{L}']{1,20}/gu) ?? []).slice(
    0,
    MOST_WORDS,
  );
  const { weight, ...look } = lookOf(text);
  const [opening, ending] = [shapeOf(text.slice(0, 30)).slice(0, 1), shapeOf(text.slice(-30)).slice(-1)];
  const signs = [
    ...Object.entries(look).flatMap(([name, holds]) => (holds ? name : [])),
    `weight ${Math.max(-3, Math.min(5, Math.round(weight)))}`,
    `words ${bucket(words.length)}`,
    `frame ${opening}${ending}`,
    ...(attributes(text) ? [`names a paste ${ending}`] : []),
  ];
  return { words, signs, opening, ending };
}

/** The names of what speaks for each piece being pasted, or for a change between it and the piece before. */
export function featuresOf(pieces: readonly Piece[]): { own: string[]; change: string[] }[] {
  const described = new Map<number, Description>();
  const descriptionOf = (at: number): Description | undefined => {
    if (pieces[at] && !described.has(at)) described.set(at, describe(pieces[at]));
    return described.get(at);
  };
  let [paragraph, handover] = ['', ''];
  return pieces.map(({ text, gap, line, isPasted }, at) => {
    if (gap === 'start' || gap === 'paragraph') paragraph = shapeOf(text.slice(0, 40)).slice(0, 2);
    if (gap !== 'space' && NOTICE.test(line.text)) paragraph = 'notice';
    const previous = pieces[at - 1];
    if (isPasted !== undefined && previous?.isPasted !== undefined) return { own: [], change: [] };
    const [{ words, signs, opening }, before] = [descriptionOf(at) as Description, descriptionOf(at - 1)];
    const shape = shapeOf(text.slice(0, 200));
    const shapes = shape.split(/\s+/);
    const head = `head ${shape.slice(0, 4)}`;
    const isAll = pieces.at(-1)?.line === pieces[0]?.line;
    const named = before?.signs.find((sign) => sign.startsWith('names'));
    handover = named ? `${named} ${gap}` : gap === 'space' ? handover : '';
    const after = descriptionOf(at + 1);
    const own = [
      ...[`paragraph ${paragraph} ${gap}`, `handed ${handover}`, `handed ${handover !== ''} ${opening} ${gap}`],
      ...new Set(pieces[at + 1]?.gap === 'space' ? [] : after?.words.slice(0, 6).map((word) => `next ${word}`)),
      ...[
        '+',
        `lines ${line.isPasted} ${isAll}`,
        `lines ${line.isPasted} ${line.isOutput} ${line.isChatty}`,
        head,
        ...signs,
      ],
      ...(at === pieces.length - 1 ? [`last ${gap} ${opening}`, ...signs.map((sign) => `last ${sign}`)] : []),
      ...new Set(words.map((word) => `word ${word}`)),
      ...new Set(shapes.map((each) => `shape ${each.slice(0, 5)}`)),
      `first ${words[0]}`,
    ];
    const change = [
      ...[gap, `${gap} ${before?.ending}${opening}`, `${gap} ${before?.opening} then ${opening}`, `${gap} ${head}`],
      `lines ${previous?.line.isPasted} ${line.isPasted} ${gap}`,
      `settled ${previous?.isPasted} ${isPasted}`,
      ...[`first ${words[0]}`, `first ${words[0]} ${words[1]}`, `after ${before?.words.at(-1)}`, ...signs],
      ...new Set(words.slice(0, 10).map((word) => `then ${word}`)),
      ...new Set(before?.words.slice(-10).map((word) => `before ${word}`)),
      ...(before?.signs.map((sign) => `before: ${sign}`) ?? []),
      `${named} ${gap} ${opening}`,
      `paragraph ${paragraph} ${gap}`,
      ...(at === 1 ? [`second ${gap}`] : []),
    ];
    return { own, change };
  });
}
