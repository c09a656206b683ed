// Chooses the talk among which an example is put. Work is mixed in the same ways, so that the mixing itself tells nothing.
import { hashOf } from '../examples.js';
import { mixed } from '../mixing.js';
import { seeded } from '../random.js';

/** This mix puts the example in the middle of a sentence, where there is one that is long enough. */
export const SPLIT = 2;
/** The head reads windows of a few tokens, so a longer mix would cost more and teach no more. */
const MOST_CHARACTERS = 320;

/** Makes a function that gives an example's `nth` mix with some of `talk`. More talk changes few of the mixes. */
export function mixer(talk) {
  const hashed = talk.map((each) => ({ each, hash: hashOf(each.text) }));
  const pools = new Map();
  return (example, nth) => {
    const seed = hashOf(`${nth} ${example.text}`);
    const random = seeded(Math.imul(seed, 0x9e3779b1));
    const isOwnLanguage = example.language !== 'en' && random.next() < 0.6;
    const subject = example.isPrivate && random.next() < 0.12 ? 'personal' : 'work';
    const fits = ({ each }) =>
      each.validates === example.validates &&
      each.classes[0] === subject &&
      (!isOwnLanguage || each.language === example.language);
    const key = [example.validates, subject, isOwnLanguage && example.language].join();
    if (!pools.has(key))
      pools.set(key, hashed.filter(hashed.some(fits) ? fits : ({ each }) => each.classes[0] === 'work'));
    const pool = pools.get(key);
    const company = Array.from({ length: random.pick([1, 1, 1, 2, 2, 3]) }, (_, at) => {
      const rankOf = ({ hash }) => Math.imul(hash ^ Math.imul(seed + at, 0x85ebca6b), 0xc2b2ae35) >>> 0;
      let [best, lowest] = [pool[0], Number.POSITIVE_INFINITY];
      for (const next of pool) if (rankOf(next) < lowest) [best, lowest] = [next, rankOf(next)];
      return best.each;
    });
    while (
      company.length > 1 &&
      [example, ...company].reduce((all, { text }) => all + text.length, 0) > MOST_CHARACTERS
    )
      company.pop();
    return mixed(example, company, random, nth === SPLIT);
  };
}
