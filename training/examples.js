import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { TOPICS } from '../src/contract/labels.ts';
import { CLASSES } from '../src/text/labels/classifier.ts';
import { seeded } from './random.js';

export const FOLDS = 5;
const JOINED_SHARE = 0.8;

export function readLines(folder, name) {
  return readFileSync(join(import.meta.dirname, folder, `${name}.txt`), 'utf8')
    .split('\n')
    .filter(Boolean);
}

/** A number that depends on the text alone, so that a new example leaves the others in their folds. */
function hashOf(text) {
  return [...text].reduce((hash, character) => Math.imul(hash ^ character.codePointAt(0), 16777619) >>> 0, 2166136261);
}

const sentence = (text) => (/[.!?]$/.test(text) ? text : `${text}.`);

/** The classes that may stand beside an example without changing its own. */
function companyOf(name) {
  if (name === 'work') return ['work', 'work', 'work', 'follow-up'];
  if (name === 'personal') return ['personal', 'personal', 'follow-up'];
  return ['work', 'work', 'personal', 'follow-up'];
}

/** The example among others of its fold, as a remark stands in a longer message. */
function joined(example, written) {
  const random = seeded(hashOf(example.text));
  if (example.name === 'follow-up' || random.next() > JOINED_SHARE) return [];
  const company = random.pick(companyOf(example.name));
  const others = written
    .filter((other) => other.fold === example.fold && other.name === company && other !== example)
    .map((other) => ({ text: other.text, rank: hashOf(other.text + example.text) }))
    .sort((a, b) => a.rank - b.rank)
    .slice(0, random.pick([1, 2, 2, 3]));
  const text = random.shuffle([example, ...others]).map((part) => sentence(part.text));
  return [{ ...example, text: text.join(' '), isJoined: true }];
}

export function readExamples() {
  const written = CLASSES.flatMap((name, label) =>
    readLines('examples', name).map((text) => ({
      text,
      name,
      label,
      isSensitive: TOPICS.includes(name),
      fold: (hashOf(text) >>> 8) % FOLDS,
    })),
  );
  return [...written, ...written.flatMap((example) => joined(example, written))];
}
