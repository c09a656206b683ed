import { phrase } from './word-list.ts';

/** Splits a text so that the pieces, joined, give it back. Erasures and rules keep digests of these pieces. */
export function sentencesOf(text: string): string[] {
  return text.split(/(?<=\n|[.!?][ \t]|[。！？])/);
}

/** Splits folded text for the classifier, whose weights were trained on these pieces. */
export function clausesForLabels(folded: string): string[] {
  return folded.split(/[.!?;]\s|\n/).filter((sentence) => sentence.trim() !== '');
}

/** An edit can make an atom longer than a passage. */
const MOST_READ = 2000;
const CODE = /```[\s\S]*?(?:```|$)/g;
const END = /\n|(?<=[.!?]["”')]?)(?<!\b(?:Dr|Mr|Mrs|Ms|Prof|St|vs|e\.g|i\.e|a\.k\.a|[A-Z])\.)[ \t]+|(?<=[。！？])/;
const BULLET = /^\s*(?:[-*•>]|\d{1,2}[.)])\s+/;
const LEAD_IN = phrase(
  String.raw`^(?:(?:{yes yeah yep no nope oh ah hi hey hello wow well ok okay right sure thanks great cool indeed exactly
    update correction reminder note heads_up good_news you_know sorry finally again plus anyway}\s*[,:!.–—-]+|
    {oh ok okay yeah yes well and but so also actually honestly anyway btw fyi by_the_way for_the_record just_so_you_know please
    remember_that note_that keep_in_mind_that}\b[,:]?|{speaking talking} {of about} [^,;]{1,60}[,;])\s+)+`,
);
const CORRECTS = /\b(?:actually|update|correction)\b/i;
const ASKS = phrase(
  String.raw`^(?:{what what's how how's why where who which when}\s+{is are was were do does did can could should would
    will if about many much exactly}|{do does did is are can could would should will have} {you i we there})\b`,
);

export interface Sentence {
  /** Without a list's bullet, emphasis, or the words that only lead into it. */
  text: string;
  asks: boolean;
  /** It was led into as a correction: "Actually, …". */
  corrects: boolean;
}

/** The prose of a passage, a sentence at a time. Fenced code is left out. */
export function proseOf(passage: string): Sentence[] {
  return passage
    .slice(0, MOST_READ)
    .replace(CODE, '\n')
    .replace(/[’‘]/g, "'")
    .replace(/\*\*|`/g, '')
    .split(END)
    .map((sentence) => sentence.replace(BULLET, '').replace(/\s+/g, ' ').trim())
    .filter((written) => written !== '')
    .map((written) => {
      const text = written.replace(LEAD_IN, '');
      const corrects = CORRECTS.test(written.slice(0, written.length - text.length));
      return { text, asks: /[?？]["”')!]{0,2}$/.test(text) || ASKS.test(text), corrects };
    });
}
