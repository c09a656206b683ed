import { phrase } from '../word-list.ts';
import type { Claim } from './claim.ts';
import { termsOf } from './clauses.ts';

const NUMBERS = 'zero one two three four five six seven eight nine ten eleven twelve'.split(' ');
export const NUMBER = String.raw`(?:\d+(?:[.,:]\d+)*|{${NUMBERS.slice(2).join(' ')}}\b)`;
const MONTH = '{january february march april may june july august september october november december}';
const DAY = '{mon tues wednes thurs fri satur sun}day';

/** The sorts of value, in the order in which they are taken out of a clause. */
const SORTS = Object.entries({
  often: String.raw`\b(?:(?:once|twice|${NUMBER} times) {a per every} |every (?:other |${NUMBER} )?){day week month year}s?\b|\b{daily weekly monthly fortnightly}$`,
  day: String.raw`\b(?:${DAY}s?|${MONTH} \d{1,2}(?:st|nd|rd|th)?|\d{1,2}(?:st|nd|rd|th)? (?:of )?${MONTH}|(?<=in |to )${MONTH}|\d{4}-\d\d-\d\d)\b`,
  hour: String.raw`\b(?:\d{1,2}(?::\d\d)? ?[ap]m\b|(?<=at |to )\d{1,2}:\d\d|noon|midnight|(?<=at )\d{1,2}(?=$| on | every ))`,
  length: String.raw`\b${NUMBER}[ -]?{ms s seconds? minutes? mins? hours? days? weeks? months?}\b`,
  amount: String.raw`(?<![\w.-])v?${NUMBER}k?`,
}).map(([sort, source]): [string, RegExp] => [sort, phrase(source, 'gi')]);

export const LINKING = new Set(termsOf('run take place around per set new current due scheduled'));

function plain(value: string): string {
  return value
    .toLowerCase()
    .replace(/[a-z]+/g, (word) => (NUMBERS.includes(word) ? String(NUMBERS.indexOf(word)) : word))
    .replace(/(?<=\d)(?:st|nd|rd|th)\b|(?<=[a-z]{3})s$|:00|^v|[ ,-]| ?[ap]m$/g, '');
}

export type Frame = Omit<Claim, 'matter' | 'about' | 'values'>;

/** One claim for each sort of value in `rest`. Its other words join those that say what it is about. */
export function measures(thing: string, rest: string, frame: Frame, sorts?: string[]): Claim[] {
  let left = rest.replace(/,? (?:instead of|rather than|not|up from|down from) .*/, '');
  const found = SORTS.map(([sort, pattern]): [string, string[]] => {
    const values = left.match(pattern)?.map(plain) ?? [];
    left = left.replace(pattern, ' ');
    return [sort, values];
  }).filter(([, values]) => values.length > 0);
  const about = termsOf(`${thing} ${left}`).filter((term) => !LINKING.has(term));
  if (about.length === 0 || about.length > 8) return [];
  if (/\bfor [a-z]/i.test(`${thing} ${left}`)) about.push('for');
  return found
    .filter(([sort]) => sorts?.includes(sort) ?? true)
    .map(([sort, values]) => {
      const given = found.flatMap(([other, others]) => (other === sort ? [] : others));
      return { ...frame, matter: `${sort} ${about[0]}`, about, given, values };
    });
}

/** A figure this exact identifies its statement, however that named the thing. */
const EXACT = /\d[\d,.]{2,}\d/g;

/** Lets "the cap went from 65,000 to 250,000" end whichever statement gave the cap as 65,000. */
export function figures(thing: string, words: string, ends: boolean): Claim[] {
  return (words.match(EXACT) ?? []).map(plain).map((value) => ({
    matter: `figure ${value}`,
    about: termsOf(thing),
    values: [value],
    ends,
    changes: ends,
    loose: true,
    scope: 'project',
  }));
}
