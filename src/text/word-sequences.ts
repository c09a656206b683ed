import { isStopword, stem } from './english.ts';
import { judgeTitle } from './labels/titles.ts';
import { digest } from './statement.ts';
import { fold } from './word-list.ts';

/** A word in the form in which texts are compared, and where it stands in its text. */
export interface Word {
  word: string;
  start: number;
  end: number;
}

const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}`;
/** In a script without spaces, each character is a word. */
const WORD = new RegExp(String.raw`[${UNSPACED}]\p{M}*|(?:(?![${UNSPACED}])[\p{L}\p{M}\p{N}\p{Cf}])+`, 'gu');
const IS_UNSPACED = new RegExp(`[${UNSPACED}]`, 'u');

const LINK_TARGET = /(?<=\])\([^\s()]{1,2000}\)/g;
const CONTRACTED = new Map(
  Object.entries({ re: 'are', ll: 'will', ve: 'have', m: 'am', t: 'not', won: 'will', can: 'can' }),
);

/** The words of a text, whatever their case, accents, punctuation, markup, contractions and line breaks. */
export function wordsIn(text: string): Word[] {
  const words: Word[] = [];
  const shown = text.replace(LINK_TARGET, (target) => ' '.repeat(target.length));
  for (const { 0: written, index } of shown.matchAll(WORD)) {
    const word = /^\w+$/.test(written) ? written.toLowerCase() : fold(written).replace(/\p{Cf}/gu, '');
    const before = words.at(-1);
    const whole = before?.end === index - 1 && /['’]/.test(text.charAt(index - 1)) ? CONTRACTED.get(word) : undefined;
    if (before && whole === 'not') before.word = CONTRACTED.get(before.word) ?? before.word.replace(/n$/, '');
    if (word !== '') words.push({ word: whole ?? word, start: index, end: index + written.length });
  }
  return words;
}

/** What any conversation is full of: assent, courtesy, and the plainest requests. It tells no statement from another. */
const COMMONPLACE = new Set(
  fold(`yes yeah yep yup nope ok okay sure right fine good great nice cool perfect awesome excellent exactly correct true alright agree
  hi hello hey dear bye morning evening night day weekend week today tomorrow thank thx ty please pls plz sorry welcome cheers regards best kind
  sincerely warm appreciate advance lot much hope glad happy luck let know think thought feel free reach contact hesitate help helpful
  assist question concern comment feedback opinion idea suggestion anything everything nothing further detail information info clarify clear
  need want like prefer wish make sense sound look forward hear soon later take care see talk chat touch posted update keep time moment chance
  quick possible convenience worry problem issue mean understand note noted remember said say tell told ask answer reply read go ahead way
  proceed continue carry try again now yet still already first next one two thing stuff maybe perhaps well never always done ready wait stop start
  work run test fix check commit push merge ship build change review use add code file error plan step summary decision todo action item result
  reasonable sensible acceptable lovely wonderful holiday vacation enjoy sent iphone ipad android outlook mobile
  reminder fyi btw tl dr important s t m d ll re ve don doesn didn isn aren wasn won couldn wouldn shouldn haven im ive dont cant lets u
  ja nein danke vielen dank bitte gut gerne genau sag sagen lass mich mir wissen bescheid was du ihr sie davon denkst hältst meinst viele grüße
  mit freundlichen grüßen beste liebe bei fragen melden schönen schönes tag wochenende stehe zur verfügung
  oui non merci beaucoup bien accord dis dites moi ce que tu vous en penses pensez cordialement il plaît te bonne journée hésitez pas
  sí gracias muchas por favor vale dime qué piensas opinas saludos obrigado obrigada sim não grazie mille
  да нет спасибо большое пожалуйста хорошо дай дайте знать что ты вы думаешь думаете`)
    .split(/\s+/)
    .map(stem),
);
const UNSPACED_COMMONPLACE =
  /谢谢|多谢|好的|是的|不是|没问题|可以|继续|麻烦|辛苦|告诉我|让我知道|想法|意见|如果|有问题|[请你您我的了吗吧呢好不是]|ありがとう|ございます|よろしく|お願いいたします|お願いします|はい|いいえ/gu;
/** A name in mid-sentence, or a number that is more than a count or an item's place. */
const PARTICULAR = /[\p{Ll},] \p{Lu}\p{L}|\d{3}|\p{L}\d|@\w/u;

/** A question that points back at what was said, and so says nothing by itself: "Does that seem fair to you?" */
const ASKS_FOR_ASSENT = /^\s*(?:does|do|would|is|will|how does) (?:that|this|it|these|those) [^?]{0,60}\?\s*$/i;

/** A line of a stack trace, which ends in a place in the code or begins with one. */
const FRAME =
  /^\s*(?:at (?:async |new )?\S+(?: \[as \w+\])?(?: ?\([^()]*\))?(?: in \S+:line \d+| ~?\[\S+\])?|File "[^"]+", line \d+.*|from \S+:\d+:in .*|(?:\d+:|#\d+) \S+(?: \S+){0,3})\s*$/;
/** A runtime or a library puts these into unrelated traces alike. */
const STOCK_PLACE =
  /\bnode:|<anonymous>|<frozen |\/(?:node_modules|(?:site|dist)-packages|python3\.\d+|gems|rustc|vendor)\/|(?<![\w./])(?:javax?|jdk|sun|kotlinx?|org\.(?:junit|apache|springframework)|System|Microsoft)\.\w/;
const TRACE_HEADER = /^\s*(?:Traceback \(most recent call last\):|goroutine \d+ \[[\w ]+\]:)?\s*$/;

function isStockFrame(line: string): boolean {
  return TRACE_HEADER.test(line) || (FRAME.test(line) && STOCK_PLACE.test(line));
}

/** The words of a text that say what it is about. */
export function contentWords(text: string): string[] {
  return wordsIn(text.replace(UNSPACED_COMMONPLACE, ' '))
    .map(({ word }) => word)
    .filter((word) => !isStopword(word) && !COMMONPLACE.has(stem(word)) && !/^\d{1,2}$/.test(word));
}

/**
 * How surely a sentence tells one statement from all others. `anywhere`: these words in this order are that statement,
 * even inside another sentence. `alone`: only a sentence of just these words is. `never`: anyone might say it of anything.
 */
export function identifies(sentence: string): 'anywhere' | 'alone' | 'never' {
  const content = contentWords(sentence);
  if (content.length === 0 || sentence.split('\n').every(isStockFrame)) return 'never';
  const weight = content.reduce((sum, word) => sum + (IS_UNSPACED.test(word) ? 0.5 : 1), 0);
  const words = wordsIn(sentence).map(({ word }) => word);
  const isMarked = PARTICULAR.test(sentence) || judgeTitle(sentence) !== 0;
  if (weight <= 2 && !isMarked && ASKS_FOR_ASSENT.test(sentence)) return 'never';
  if (words.length >= 3 && (weight >= 2 || isMarked)) return 'anywhere';
  const isOfSpeaker = ['i', 'im', 'we', 'my'].includes(words[0] ?? '');
  return words.length >= 3 || weight >= 2 || isMarked || isOfSpeaker ? 'alone' : 'never';
}

/** How one text came from another: with the `same` words but for a typo, by a `small` edit, by a `large` one, or not at all. */
export type Likeness = 'same' | 'small' | 'large';

/** What `likeness` needs of a text, so that one text can be held against many. */
export interface Profile {
  words: string[];
  /** The beginnings of its content words, which outlast most typos and inflections. */
  subjects: Set<string>;
}

export function profileOf(text: string): Profile {
  const words = wordsIn(text).map(({ word }) => word);
  const content = contentWords(text);
  return {
    words,
    subjects: new Set(
      (content.length > 0 ? content : words).map((word) => (/\d/.test(word) ? word : word.slice(0, 4))),
    ),
  };
}

/** The word, and what is left of it without any one letter but the first. Two words that share one of these differ by a typo. */
export function slipsOf(word: string): string[] {
  if (word.length < 3 || word.length > 40 || /\d/.test(word)) return [word];
  // A letter less would make most short words alike, so only a swap counts in them.
  if (word.length === 3) return [word, `${word[0]}${word[2]}${word[1]}`];
  return [word, ...Array.from({ length: word.length - 1 }, (_, at) => word.slice(0, at + 1) + word.slice(at + 2))];
}

export function likeness(before: Profile, after: Profile): Likeness | null {
  const added = after.words.filter((word) => !before.words.includes(word));
  const isTypo = (word: string, at: number): boolean =>
    slipsOf(word).some((slip) => slipsOf(before.words[at] ?? '').includes(slip));
  if (before.words.length === after.words.length && added.length <= 1 && after.words.every(isTypo)) return 'same';
  const shared = [...after.subjects].filter((subject) => before.subjects.has(subject)).length;
  const isOneWordApart =
    added.length <= 1 && after.words.length > 2 && Math.abs(after.words.length - before.words.length) <= 1;
  if (!isOneWordApart && (shared === 0 || shared * 2 < Math.min(before.subjects.size, after.subjects.size)))
    return null;
  return added.length <= Math.max(2, 0.15 * after.words.length) ? 'small' : 'large';
}

/** Short hashes of a text's subjects, in no order. They tell a later wording of it, and do not give it back. */
export function sketchOf({ subjects }: Profile): string[] {
  return [...subjects].map((subject) => digest(subject).slice(0, 3)).sort();
}

export function isLaterWording(before: readonly string[], after: ReadonlySet<string>): boolean {
  const shared = before.filter((subject) => after.has(subject)).length;
  return shared >= 3 && shared >= 0.65 * Math.max(before.length, after.size);
}
