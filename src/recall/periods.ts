import type { ParsedComponents, ParsedResult } from 'chrono-node';
import { Chrono, casual } from 'chrono-node/en';
import { DAY } from '../platform/clock.ts';

/** A stretch of time that a question speaks of. */
export interface Period {
  from: number;
  to: number;
  /** What the words mean to the letter, where `from` and `to` allow for loose speech. */
  strictly?: readonly [from: number, to: number];
  /** The words that name it. */
  words: string;
}

/** The parser's time grows faster than its input, and a question names its date early. */
const PARSED_CHARACTERS = 400;
/** Spares most questions the parser, which is slow beside the rest of a search. */
const MAY_NAME_A_DATE =
  /\d|days?\b|\b(?:ago|night|tomorrow|week|month|year|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)/i;
const YEAR = /(?<=\b(?:in|of|during|since) )(?:19|20)\d\d\b/gi;
const UNIT = /\b(days|week(?!end)|month|year)/i;
const UNIT_DAYS: Record<string, number> = { days: 1, week: 7, month: 30, year: 365 };

/** The periods that a text names ("in March", "on 3 May 2025") or implies ("last week"), counted from `now`. */
export function periodsIn(text: string, now: number): Period[] {
  const opening = text.slice(0, PARSED_CHARACTERS);
  if (!MAY_NAME_A_DATE.test(opening)) return [];
  // "The last week" is the seven days up to now, and the parser would not tell it from "last week".
  const periods = casual
    .parse(opening.replace(/(?<=\bthe )last\b/gi, 'past'), new Date(now))
    .flatMap((result) => periodOf(result, now) ?? []);
  for (const [words] of opening.matchAll(YEAR)) {
    if (periods.some((period) => period.words.includes(words))) continue;
    periods.push({ from: new Date(+words, 0).getTime(), to: new Date(+words + 1, 0).getTime(), words });
  }
  return periods;
}

/** Compiles, a step at a time, the patterns that these questions need. At once it takes a third of a second. */
export function* preparingFor(questions: readonly string[]): Generator<unknown> {
  const dated = questions.find((question) => MAY_NAME_A_DATE.test(question))?.slice(0, PARSED_CHARACTERS);
  if (dated === undefined) return;
  // A pattern is compiled twice: for the interpreter, and on its next use to machine code.
  for (const parser of [...casual.parsers, ...casual.parsers])
    yield new Chrono({ parsers: [parser], refiners: [] }).parse(dated);
}

function periodOf({ start, end, text: words }: ParsedResult, now: number): Period | undefined {
  const unit = UNIT_DAYS[UNIT.exec(words)?.[1]?.toLowerCase() ?? ''];
  if (unit) return relative(start.date().getTime(), unit * DAY, words, now);
  const namesDate = start.isCertain('month') || start.isCertain('weekday');
  // "Now" asks for the present state, whenever it was said, and "for 3 days" is a length.
  if (!namesDate || /^(?:now|for|within)\b/i.test(words)) return undefined;
  const shift = shiftIntoPast(start, words, now);
  return { from: bounds(start, shift)[0], to: bounds(end ?? start, shift)[1], words };
}

function relative(moment: number, unit: number, words: string, now: number): Period | undefined {
  if (moment > now) return undefined;
  // "Two weeks ago" is a rough point. "Last month" and "the past two weeks" may run up to the present.
  if (/\b(?:ago|before|earlier)\b/i.test(words)) return { from: moment - unit / 2, to: moment + unit / 2, words };
  const strictly = byCalendar(words, now) ?? ([moment, now] as const);
  return { from: Math.min(moment - unit / 2, strictly[0]), to: now, strictly, words };
}

/** "This week" and "last week" begin on a Monday, and "last month" on its first day. */
function byCalendar(words: string, now: number): Period['strictly'] {
  const [, which, unit] = /^(this|last) (week|month)$/i.exec(words.toLowerCase()) ?? [];
  if (!unit) return undefined;
  const today = new Date(now);
  const monday = today.getDate() - ((today.getDay() + 6) % 7);
  const start = (back: number): number =>
    unit === 'week'
      ? new Date(today.getFullYear(), today.getMonth(), monday - 7 * back).getTime()
      : new Date(today.getFullYear(), today.getMonth() - back).getTime();
  return which === 'this' ? [start(0), now] : [start(1), start(0)];
}

interface Shift {
  years: number;
  days: number;
}

/** The parser takes the nearest March or Friday. A question to memory means the last one. */
function shiftIntoPast(start: ParsedComponents, words: string, now: number): Shift {
  const none = { years: 0, days: 0 };
  if (start.isCertain('year') || /\bnext\b/i.test(words) || bounds(start, none)[0] <= now) return none;
  return start.isCertain('month') ? { years: 1, days: 0 } : { years: 0, days: 7 };
}

function bounds(date: ParsedComponents, shift: Shift): [number, number] {
  const year = (date.get('year') ?? 0) - shift.years;
  const month = (date.get('month') ?? 1) - 1;
  const day = (date.get('day') ?? 1) - shift.days;
  const at = (inMonth: number, onDay: number): number => new Date(year, inMonth, onDay).getTime();
  const isDay = date.isCertain('day') || date.isCertain('weekday');
  return isDay ? [at(month, day), at(month, day + 1)] : [at(month, 1), at(month + 1, 1)];
}
