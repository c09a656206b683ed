import { stemmer } from 'stemmer';
import { TOPICS } from '../../contract/labels.ts';
import { remembering } from '../../platform/remembering.ts';
import { clausesForLabels } from '../sentences.ts';
import { wordList } from '../word-list.ts';
import { BUSINESS, IDIOMS, LEISURE, RELATIVES, SOFTWARE } from './subject-words.ts';
import { TOPIC_WORDS } from './topic-words.ts';

/** Feature names with their values. */
export type Features = Map<string, number>;

export const CUES: ReadonlyMap<string, RegExp> = new Map([
  ...TOPICS.flatMap((topic): [string, RegExp][] => [
    [`${topic}-term`, wordList(TOPIC_WORDS[topic].terms)],
    [`${topic}-hint`, wordList(TOPIC_WORDS[topic].hints)],
  ]),
  ['software', wordList(SOFTWARE)],
  ['business', wordList(BUSINESS)],
  ['leisure', wordList(LEISURE)],
  ['relative', wordList(RELATIVES)],
  ['self', wordList("i i'm im i've my me myself")],
  ['another', wordList('he she his her him')],
  ['amount', /[$£€] ?\d|\d ?(?:k|dollars|euros|pounds)\b/g],
  ['syntax', /[{}<>=|\\`]|\(\)|\s--?[a-z]|\w[_/]\w|[a-z]\.[a-z]{2}/g],
]);

export const IDIOM: RegExp = wordList(IDIOMS);
const PEOPLE = ['self', 'another', 'relative'];
const MOST_COUNTED = 3;
/** A list speaks for many words that no example has, so it counts for more than any one word. */
const WORD_VALUE = 0.5;

const stemOf = remembering(20_000, (word) => (/^\d+$/.test(word) ? '0' : /\d/.test(word) ? 'x0' : stemmer(word)));

/** Every number is one word, and every id another. */
function stemsOf(folded: string): string[] {
  const words = folded.replaceAll("'", '').match(/[a-z\d]{1,64}/g) ?? [];
  return words.map(stemOf);
}

export function hasCue(name: string, folded: string): boolean {
  const cue = CUES.get(name);
  return cue !== undefined && folded.search(cue) >= 0;
}

function addCues(features: Features, folded: string): void {
  const met = new Map<string, Set<string>>();
  for (const sentence of clausesForLabels(folded)) {
    const found: string[] = [];
    for (const [name, cue] of CUES) {
      const words = sentence.match(cue);
      if (!words) continue;
      found.push(name);
      met.set(name, new Set([...(met.get(name) ?? []), ...words].slice(0, 2 * MOST_COUNTED)));
    }
    const setting = found.includes('software') || found.includes('business') ? 'at-work' : 'elsewhere';
    const isOwned = PEOPLE.some((name) => found.includes(name));
    for (const name of found.filter((cue) => cue.includes('-'))) {
      features.set(`#${name}:${setting}`, 1);
      if (isOwned) features.set(`#${name}:owned`, 1);
    }
  }
  for (const [name, { size }] of met) {
    for (let nth = 1; nth <= Math.min(size, MOST_COUNTED); nth++) features.set(`#${name}:${nth}`, 1);
  }
}

/** What the word classifier sees of folded text. Names that start with `#` stand for a group of words. */
export function featuresOf(folded: string): Features {
  const features: Features = new Map();
  const plain = folded.replace(IDIOM, 'code');
  const stems = stemsOf(plain);
  const value = WORD_VALUE * Math.min(1.5, Math.sqrt(12 / stems.length));
  stems.forEach((stem, at) => {
    features.set(stem, value);
    features.set(`${stems[at - 1] ?? '^'} ${stem}`, value);
  });
  features.set(`#length:${Math.min(5, Math.floor(Math.log2(stems.length + 1)))}`, 1);
  features.set('#bias', 1);
  addCues(features, plain);
  return features;
}
