import { join } from 'node:path';
import { examplesIn, hashOf, unwoven } from '../examples.js';
import { mixed } from '../mixing.js';
import { seeded } from '../random.js';

const CLASSES = ['rule', 'habit', 'decision', 'lesson', 'fact', 'self', 'task', 'passing', 'change'];
/** The classes of an assistant's last message. */
export const REPLIES = ['finished', 'unfinished', 'reply'];
const PASSING = ['task', 'passing'];
const LONGEST_MIXED = 150;

/** A marked part is an example by itself too. */
export function readKindExamples() {
  return examplesIn(join(import.meta.dirname, 'examples'), [...CLASSES, ...REPLIES]).flatMap((example) => {
    if (!example.text.includes('«')) return example;
    const [whole, part] = unwoven(example);
    return [whole, { ...part, isPart: true }];
  });
}

/** Short examples put among passing talk. Some of that talk is mixed too, so that a seam tells nothing. */
export function mixesOf(examples) {
  const short = examples.filter(
    ({ text, isMixed, classes }) => !isMixed && text.length < LONGEST_MIXED && !REPLIES.includes(classes[0]),
  );
  const talk = short.filter(({ classes, language }) => PASSING.includes(classes[0]) && language === 'en');
  const pools = [false, true].map((isKeptOut) => talk.filter(({ validates }) => validates === isKeptOut));
  return short.flatMap((example) => {
    const hash = hashOf(example.text);
    if (example.isPart || example.language !== 'en' || hash % (PASSING.includes(example.classes[0]) ? 3 : 1)) return [];
    const random = seeded(Math.imul(hash, 0x9e3779b1));
    const company = Array.from({ length: random.pick([1, 1, 2]) }, () => random.pick(pools[Number(example.validates)]));
    return mixed(example, company, random, false);
  });
}
