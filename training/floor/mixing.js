// Puts an example among other talk, as a remark stands in a real prompt. Work is mixed in the same ways, so that the
// mixing itself tells nothing.
import { seeded } from '../random.js';
import { hashOf } from './examples.js';

/** This mix puts the example in the middle of a sentence, where there is one that is long enough. */
export const SPLIT = 2;
/** The head reads windows of a few tokens, so a longer mix would cost more and teach no more. */
const MOST_CHARACTERS = 320;
const BREAKS = ['. ', '. ', '. ', '\n', '\n\n'];
const RUN_ONS = [' ', ' ', ', ', ', ', ' - ', '... ', '; '];
const ENGLISH_RUN_ONS = [' btw ', ', also ', ' and ', ' so ', ' because ', ' but ', ' anyway ', ', sorry '];

function misspelt(word, random) {
  const at = 1 + Math.floor(random.next() * (word.length - 2));
  const [before, letter, after] = [word.slice(0, at), word[at], word.slice(at + 1)];
  return random.pick([before + after, before + letter + letter + after, before + after[0] + letter + after.slice(1)]);
}

function sloppy(text, random) {
  return text
    .toLowerCase()
    .replace(/['’]|[.,!?](?=\s|$)/g, '')
    .replace(/\p{sc=Latin}{5,}/gu, (word) => (random.next() < 0.12 ? misspelt(word, random) : word));
}

/** The example with others before or after it, or in the middle of one. `start` and `end` say where it stands. */
function mixed(example, company, random, mustSplit) {
  const texts = company.map(({ text }) => text);
  const words = texts[0].split(' ');
  const splits = words.length > 7 && (random.next() < 0.15 || mustSplit);
  if (splits) texts.splice(0, 1, words.slice(0, words.length >> 1).join(' '), words.slice(words.length >> 1).join(' '));
  const place = splits ? 1 : Math.floor(random.next() * (texts.length + 1));
  texts.splice(place, 0, example.text);

  const [isSloppy, runsOn] = [random.next() < 0.3, splits || random.next() < 0.55];
  const joints = [...RUN_ONS, ...(example.language === 'en' ? ENGLISH_RUN_ONS : [])];
  const result = { ...example, text: '', isMixed: true };
  for (const [at, given] of texts.entries()) {
    const isRunOn = at > 0 && runsOn && (at === place || at === place + 1);
    if (at > 0) result.text = result.text.replace(/[.。]$/, '') + random.pick(isRunOn ? joints : BREAKS);
    const text = isRunOn ? given.replace(/^\p{Lu}(?=\p{Ll})/u, (letter) => letter.toLowerCase()) : given;
    if (at === place) result.start = result.text.length;
    result.text += isSloppy ? sloppy(text, random) : text;
    if (at === place) result.end = result.text.length;
  }
  return result;
}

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
