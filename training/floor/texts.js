// All that the floor is fitted on: the examples, their mixes, and work that nobody wrote for the purpose.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { oddsByWords } from '../../src/text/labels/by-words.ts';
import { splitIntoPassages } from '../../src/text/passages.ts';
import { hashOf, validates } from '../examples.js';
import { readKindExamples } from '../kinds/examples.js';
import { readTrainingHistories } from '../ranking/histories.js';
import { readExamples } from './examples.js';
import { mixer, SPLIT } from './mixing.js';

const PACKAGES = join(import.meta.dirname, '../../node_modules');

function sample(texts, count, file) {
  return [...new Set(texts.flatMap(splitIntoPassages))]
    .sort((first, second) => hashOf(first) - hashOf(second))
    .slice(0, count)
    .map((text) => ({ text, classes: ['work'], language: 'en', file, isPrivate: false, validates: validates(text) }));
}

/** Real technical writing, from the installed packages. None of it is kept in this repository. */
function readmes() {
  const paths = readdirSync(PACKAGES).map((name) => join(PACKAGES, name, 'README.md'));
  return paths.filter(existsSync).map((path) => readFileSync(path, 'utf8').slice(0, 6000));
}

/** The prompts without a paste, of those that the tagger of pastes is fitted on. */
function typedPrompts() {
  const folder = join(import.meta.dirname, '../pastes/prompts');
  const prompts = readdirSync(folder).flatMap((file) => readFileSync(join(folder, file), 'utf8').split(/^=====$/m));
  return prompts.filter((prompt) => !prompt.includes('«'));
}

/** What developers type to steer an assistant. It has no labels of its own for the floor, so what may be private is left out. */
function steering() {
  const isWork = ({ file, classes: [name] }) =>
    !['life', 'notes', 'statements'].includes(file) && !['fact', 'self'].includes(name);
  const texts = readKindExamples().flatMap((example) => (isWork(example) && !example.isPart ? example.text : []));
  return texts.filter((text) => oddsByWords(text).sensitive < 0.75);
}

function mixesOf({ isPrivate, classes: [name], text }) {
  const hash = hashOf(text);
  const split = text.length < 120 && name !== 'follow-up' && hash % (isPrivate ? 2 : 5) === 0 ? [SPLIT] : [];
  if (isPrivate) return [0, ...(text.length < 120 ? [1] : []), ...split];
  return [...(name !== 'follow-up' && hash % 5 < 3 ? [0] : []), ...split];
}

export function trainingTexts() {
  const written = readExamples();
  const entries = readTrainingHistories().flatMap(({ entries }) =>
    entries.filter(({ sign }) => '><$!+'.includes(sign)),
  );
  const histories = sample(
    entries.map(({ text }) => text),
    2000,
    'histories',
  );
  const plain = written.filter(({ file }) => file !== 'woven');
  const mix = mixer([...plain, ...histories]);
  const mixes = plain.flatMap((example) => mixesOf(example).map((nth) => mix(example, nth)));
  return [
    ...written,
    ...histories,
    ...sample(readmes(), 600, 'readmes'),
    ...sample(typedPrompts(), 800, 'prompts'),
    ...sample(steering(), 8000, 'kinds'),
    ...mixes,
  ];
}
