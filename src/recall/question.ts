import { indexTerms } from '../text/terms.ts';
import { type Period, periodsIn } from './periods.ts';
import type { Survey } from './survey.ts';

/** A question, taken apart. */
export interface Question {
  text: string;
  /** What it is about: the text without the speakers' names, since people do not call themselves by name. */
  subject: string;
  /** The terms of its subject. */
  terms: string[];
  /** The terms of the names and dates in it, which say more about who spoke and when than about what was said. */
  asides: string[];
  /** The terms that join the parts of a path or an identifier. A text may hold the same parts in a longer one. */
  joins: string[];
  /** For each name in it, in order, the speakers who bear that name. */
  speakers: number[][];
  periods: Period[];
  /** The terms of the other names in it, known by their capitals. */
  names: string[];
  asksWhen: boolean;
  asksAmount: boolean;
  /** What an answer looks like, if it asks how often, at what time, on which day or how many. */
  askedValue: RegExp | undefined;
  asksLatest: boolean;
  /** Whether it asks how things were, not how they are. */
  looksBack: boolean;
  /** Whether it says so outright. "Which did we choose?" looks back, and still wants the choice that stands. */
  asksPast: boolean;
}

const WORD = /(\p{L}[\p{L}\p{M}]*)(?:['’]s\b)?/gu;
const CAPITALISED = /(?<=\p{Ll} )\p{Lu}\p{Ll}+(?![\p{L}\d])/gu;
const ASKS_WHEN = /^\W{0,4}when\b|\bhow long\b|\b(?:what|which) (?:year|month|day|date|time)\b/i;
const ASKS_AMOUNT = /\bhow (?:many|much|old|long|often|far)\b/i;
export const TELLS_AMOUNT = /\d|\b(?:two|three|four|five|six|seven|eight|nine|ten|twelve|twice)\b/i;
const ASKS_LATEST = /\b(?:now|nowadays|current(?:ly)?|latest|most recent(?:ly)?|still|these days)\b/i;
const LOOKS_BACK = /\b(?:did|was|were|used to|before|first|originally|previous(?:ly)?|initial(?:ly)?)\b/i;
const ASKS_PAST =
  /\b(?:was|were|used to|before|first|original(?:ly)?|previous(?:ly)?|initial(?:ly)?|former(?:ly)?|earlier|old|in the past)\b(?<!how old)/i;
const VALUES: readonly (readonly [RegExp, RegExp])[] = [
  [/\bhow (?:often|frequently)\b/i, /\b(?:every|once|twice|times|daily|(?:bi)?weekly|monthly)\b/i],
  [/\bwhat time\b/i, /\d:\d\d|\d ?[ap]m\b|\bnoon\b/i],
  [/\b(?:what|which) days?\b/i, /(?:mon|tues|wednes|thurs|fri|satur|sun)day/i],
  [ASKS_AMOUNT, TELLS_AMOUNT],
];

export function readQuestion(text: string, now: number, survey: Survey): Question {
  const periods = periodsIn(text, now);
  const names = namesIn(survey);
  const speakers: number[][] = [];
  const named: string[] = [];
  const subject = text.replace(WORD, (written, word: string) => {
    const bearers = names.get(word.toLowerCase());
    if (!bearers || !isName(word) || periods.some(({ words }) => words.includes(word))) return written;
    speakers.push(bearers);
    named.push(word);
    return '';
  });
  const asides = new Set(indexTerms([...named, ...periods.map(({ words }) => words)].join(' ')));
  const terms = [...new Set(indexTerms(text))].filter((term) => !asides.has(term));
  const asksLatest = ASKS_LATEST.test(text);
  return {
    text,
    subject: terms.length > 0 ? subject : text,
    terms,
    asides: [...asides],
    joins: text.split(/\s+/).flatMap((word) => indexTerms(word).slice(1).slice(-1)),
    speakers,
    periods,
    names: indexTerms(text.match(CAPITALISED)?.join(' ') ?? '').filter((term) => !asides.has(term)),
    asksWhen: ASKS_WHEN.test(text),
    asksAmount: ASKS_AMOUNT.test(text),
    askedValue: VALUES.find(([asks]) => asks.test(text))?.[1],
    asksLatest,
    looksBack: !asksLatest && (periods.length > 0 || LOOKS_BACK.test(text)),
    asksPast: !asksLatest && (periods.length > 0 || ASKS_PAST.test(text)),
  };
}

/** The reranker reads Latin script. In any other, all texts look alike to it. */
export function suitsReranker({ text }: Question): boolean {
  return 2 * (text.match(/\p{sc=Latin}/gu)?.length ?? 0) > (text.match(/\p{L}/gu)?.length ?? 0);
}

/** "Will" is a name and "will" is not; "ana" is one however it is typed. */
function isName(word: string): boolean {
  return indexTerms(word).length > 0 || /^\p{Lu}\p{Ll}{3}/u.test(word);
}

const knownNames = new WeakMap<Survey, Map<string, number[]>>();

/** Each speaker answers to the first word of their name. */
function namesIn(survey: Survey): Map<string, number[]> {
  let names = knownNames.get(survey);
  if (names) return names;
  names = new Map();
  for (const speaker of survey.speakers) {
    const name = /\p{L}[\p{L}\p{M}]+/u.exec(survey.columns.speakers[speaker] ?? '')?.[0].toLowerCase();
    if (name) names.set(name, [...(names.get(name) ?? []), speaker]);
  }
  knownNames.set(survey, names);
  return names;
}
