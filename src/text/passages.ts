import type { Kind } from '../contract/labels.ts';
import { sentencesOf } from './sentences.ts';
import { statementOf } from './statement.ts';
import { indexTerms } from './terms.ts';

/** The longest passage, in UTF-16 units. */
const LONGEST = 600;
/** No cut leaves less than this on either side: a scrap says nothing alone. */
const SHORTEST = 150;

const PARAGRAPH_END = /\n[ \t\r]{0,8}\n/g;
/** Where a passage may end inside a sentence that is too long for one, best first. */
const INNER_ENDINGS = [/\n/g, /[,;:]\s|[，、；।؟]/g, /\s/g];

/** Cuts a message into verbatim pieces. Only the white space around them is lost. */
export function splitIntoPassages(text: string): string[] {
  const whole = text.trim();
  const passages: string[] = [];
  for (let start = 0; start < whole.length; ) {
    const end = endOfPassage(whole, start);
    const passage = whole.slice(start, end).trim();
    if (passage) passages.push(passage);
    start = end;
  }
  return passages;
}

/** The end of a line is best. A list's introduction and an item's number stay with what follows them. */
function lastSentenceEnd(text: string, start: number, earliest: number, latest: number): number | undefined {
  let [at, ofLine, ofSentence] = [start, 0, 0];
  for (const sentence of sentencesOf(text.slice(start, latest + SHORTEST))) {
    at += sentence.length;
    if (at <= earliest || at > latest || /:\r?\n$|(?:^|\s)\d{1,2}\.\s+$/.test(sentence)) continue;
    if (sentence.endsWith('\n')) ofLine = at;
    else ofSentence = at;
  }
  return ofLine || ofSentence || undefined;
}

function endOfPassage(text: string, start: number): number {
  if (text.length - start <= LONGEST) return text.length;
  const earliest = start + SHORTEST;
  const latest = Math.min(start + LONGEST, text.length - SHORTEST);
  const stretch = text.slice(earliest, latest);
  const lastOf = (ending: RegExp): number | undefined => {
    const last = [...stretch.matchAll(ending)].at(-1);
    return last && earliest + last.index + last[0].length;
  };
  const end =
    lastOf(PARAGRAPH_END) ?? lastSentenceEnd(text, start, earliest, latest) ?? INNER_ENDINGS.map(lastOf).find(Boolean);
  if (end) return end;
  const splitsPair = (text.codePointAt(latest - 1) ?? 0) > 0xffff;
  return splitsPair ? latest - 1 : latest;
}

/** The words of one atom, with all that is worked out from them alone. */
export interface Passage {
  text: string;
  terms: string[];
  statement: string;
  /** Only if whoever tells it gives one. Otherwise the labeller finds it. */
  kind?: Kind;
}

/** The terms that an atom is indexed with. Erasing its postings takes exactly the same ones. */
export function termsOfPassage({ title, text }: { title: string | null; text: string }): string[] {
  return indexTerms(title === null ? text : `${title}\n${text}`);
}

export function passageOf(text: string, title: string | null): Passage {
  return { text, terms: termsOfPassage({ title, text }), statement: statementOf(text) };
}
