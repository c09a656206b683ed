// All that the floor is fitted on: the examples, their mixes, and work that nobody wrote for the purpose.
import { readdirSync, readFileSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { splitIntoPassages } from '../../src/text/passages.ts';
import { readTrainingHistories } from '../ranking/histories.js';
import { exampleOf, hashOf, readExamples } from './examples.js';
import { mixer } from './mixing.js';

const PACKAGES = join(import.meta.dirname, '../../node_modules');

function sample(texts, count, file) {
  return [...new Set(texts.flatMap(splitIntoPassages))]
    .sort((first, second) => hashOf(first) - hashOf(second))
    .slice(0, count)
    .map((text) => exampleOf(text, ['work'], 'en', file));
}

/** Real technical writing, from the installed packages. None of it is kept in this repository. */
function readmes() {
  const paths = readdirSync(PACKAGES).map((name) => join(PACKAGES, name, 'README.md'));
  return paths.filter(existsSync).map((path) => readFileSync(path, 'utf8').slice(0, 6000));
}

export function trainingTexts() {
  const written = readExamples();
  const entries = readTrainingHistories().flatMap(({ entries }) => entries.filter(({ sign }) => '><$!+'.includes(sign)));
  const histories = sample(entries.map(({ text }) => text), 2000, 'histories');
  const mix = mixer([...written, ...histories]);
  const mixesOf = ({ isPrivate, classes, text }) =>
    isPrivate ? (text.length < 120 ? 2 : 1) : Number(classes[0] !== 'follow-up' && hashOf(text) % 5 < 3);
  const mixes = written.flatMap((example) => Array.from({ length: mixesOf(example) }, (_, nth) => mix(example, nth)));
  return [...written, ...histories, ...sample(readmes(), 600, 'readmes'), ...mixes];
}
