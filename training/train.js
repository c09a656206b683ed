// node --import tsx training/train.js <models folder> [--check [--misses]]
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { leaningsOf } from '../src/text/labels/classifier.ts';
import { check, readHeldOut } from './check.js';
import { readExamples } from './examples.js';
import { fitLeanings, fitMeaning, fitWords } from './fit.js';
import { embedAll, vocabulary } from './vectors.js';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { check: { type: 'boolean' }, misses: { type: 'boolean' } },
});
const [modelsDir] = positionals;
if (!modelsDir) throw new Error('Usage: node --import tsx training/train.js <models folder> [--check [--misses]]');

const words = vocabulary(modelsDir);
const texts = readExamples();
const heldOut = ['other-languages', 'prompts-and-posts'].map((file) => [file, readHeldOut(file)]);
const unseen = heldOut.flatMap(([, lines]) => lines);
const vectors = await embedAll(modelsDir, [...words, ...[...texts, ...unseen].map(({ text }) => text)]);
const withVector = (example) => ({ ...example, vector: vectors.get(example.text) });
const examples = texts.map(withVector);
const wordVectors = words.map((word) => [word, vectors.get(word)]);

function fit(taught) {
  const leanings = fitLeanings(taught, wordVectors);
  return { leanings, words: fitWords(taught, leaningsOf(leanings)), ...fitMeaning(taught) };
}

if (values.check)
  check(
    examples,
    Object.fromEntries(heldOut.map(([file, lines]) => [file, lines.map(withVector)])),
    fit,
    values.misses,
  );
else
  writeFileSync(
    join(import.meta.dirname, '../src/text/labels/classifier.weights.json'),
    `${JSON.stringify(fit(examples))}\n`,
  );
