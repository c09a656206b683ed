import type { Kind } from '../contract/labels.ts';
import { kindOf } from './kinds.ts';
import { statementOf } from './statement.ts';
import { indexTerms } from './terms.ts';

/** The longest passage, in UTF-16 units. */
const LONGEST = 600;
/** No cut leaves less than this on either side: a scrap says nothing alone. */
const SHORTEST = 150;

/** Where a passage may end, best first: a paragraph, a line, a sentence, a clause, a word. */
const ENDINGS = [
  /\n[ \t\r]{0,8}\n/g,
  /(?<!:\r?)\n/g,
  /(?<!\s\d{1,2})[.!?…]["'”’)\]*]{0,3}\s|[。！？।؟][」』”）]?/g,
  /[,;:]\s|[，、；]/g,
  /\s/g,
];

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

function endOfPassage(text: string, start: number): number {
  if (text.length - start <= LONGEST) return text.length;
  const earliest = start + SHORTEST;
  const latest = Math.min(start + LONGEST, text.length - SHORTEST);
  const stretch = text.slice(earliest, latest);
  for (const ending of ENDINGS) {
    const last = [...stretch.matchAll(ending)].at(-1);
    if (last) return earliest + last.index + last[0].length;
  }
  const splitsPair = (text.codePointAt(latest - 1) ?? 0) > 0xffff;
  return splitsPair ? latest - 1 : latest;
}

/** The words of one atom, with all that is worked out from them alone. */
export interface Passage {
  text: string;
  terms: string[];
  kind: Kind;
  statement: string;
}

/** The terms that an atom is indexed with. Erasing its postings takes exactly the same ones. */
export function termsOfPassage({ title, text }: { title: string | null; text: string }): string[] {
  return indexTerms(title === null ? text : `${title}\n${text}`);
}

export function passageOf(text: string, title: string | null): Passage {
  return { text, terms: termsOfPassage({ title, text }), kind: kindOf(text), statement: statementOf(text) };
}
