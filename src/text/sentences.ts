import { phrase } from './word-list.ts';

const ENDING =
  /\n|(?<=[.!?…]["'”’)\]*]{0,3})(?<!\b(?:Dr|Mr|Mrs|Ms|Prof|St|vs|e\.g|i\.e|a\.k\.a|[A-Z])\.)[ \t]+(?![ \t]*\n)|[。！？][」』”）]?/g;
/** A line that stands alone: a list item, a heading, a table's row or a fence. */
const OWN_LINE = /^\s*(?:[-*•+]\s|\d{1,3}[.)]\s|#|\||```|$)/;
const RUNS_ON = /[\p{L}\p{M}\p{N},'’)`*]\s*$/u;
/** The rest of a paragraph, up to the end of a sentence. */
const ENDS_LATER = /^(?:[^\n]|\n(?!\s*\n)){0,600}?[.!?](?:\s|$)/;

/** Whether the line break before `at` only wraps a sentence. A short line was ended on purpose, unless the next goes on in lower case. */
function isWrap(text: string, at: number): boolean {
  const line = text.slice(text.lastIndexOf('\n', at - 2) + 1, at - 1);
  const rest = text.slice(at, at + 602);
  if (
    line.length < 20 ||
    !RUNS_ON.test(line.slice(-4)) ||
    /^\s*[#|]/.test(line) ||
    OWN_LINE.test(rest.split('\n', 1)[0] ?? '')
  )
    return false;
  const lower = /^[\s>]*\p{Ll}/u.test(rest);
  return ENDS_LATER.test(rest) ? lower || line.length >= 50 : lower && line.length >= 60;
}

/** Dory's one sentence splitter. The pieces, joined, give the text back. */
export function sentencesOf(text: string): string[] {
  const sentences: string[] = [];
  let start = 0;
  for (const { 0: ending, index } of text.matchAll(ENDING)) {
    const end = index + ending.length;
    if (ending === '\n' && isWrap(text, end)) continue;
    sentences.push(text.slice(start, end));
    start = end;
  }
  return start < text.length ? [...sentences, text.slice(start)] : sentences;
}

/** The sentences of a text, also cut at semicolons, without blank ones. */
export function clausesForLabels(text: string): string[] {
  return sentencesOf(text)
    .flatMap((sentence) => sentence.replace(/[.!?]?\s+$/, '').split(/;\s/))
    .filter((clause) => clause.trim() !== '');
}

/** An edit can make an atom longer than a passage. */
const MOST_READ = 2000;
const CODE = /```[\s\S]*?(?:```|$)/g;
const BULLET = /^\s*(?:[-*•>]|\d{1,2}[.)])\s+/;
const LEAD_IN = phrase(
  String.raw`^(?:(?:{yes yeah yep no nope oh ah hi hey hello wow well ok okay right sure thanks great cool indeed exactly
    update correction reminder note heads_up good_news you_know sorry finally again plus anyway}\s*[,:!.–—-]+|
    {oh ok okay yeah yes well and but so also actually honestly anyway btw fyi by_the_way for_the_record just_so_you_know please
    remember_that note_that keep_in_mind_that}\b[,:]?|{speaking talking} {of about} [^,;]{1,60}[,;])\s+)+`,
);
const ASKS = phrase(
  String.raw`^(?:{what what's how how's why where who which when}\s+{is are was were do does did can could should would
    will if about many much exactly}|{do does did is are can could would should will have} {you i we there})\b`,
);

export interface Sentence {
  /** Without a list's bullet, emphasis, or the words that only lead into it. */
  text: string;
  asks: boolean;
}

/** The prose of a passage, a sentence at a time, without bullets and emphasis. Fenced code is left out. */
export function proseIn(passage: string): string[] {
  const prose = passage
    .slice(0, MOST_READ)
    .replace(CODE, '\n')
    .replace(/[’‘]/g, "'")
    .replace(/\*\*|`/g, '');
  return sentencesOf(prose)
    .map((sentence) => sentence.replace(BULLET, '').replace(/\s+/g, ' ').trim())
    .filter((written) => written !== '');
}

export function proseOf(passage: string): Sentence[] {
  return proseIn(passage).map((written) => {
    const text = written.replace(LEAD_IN, '');
    return { text, asks: /[?？]["”')!]{0,2}$/.test(text) || ASKS.test(text) };
  });
}
