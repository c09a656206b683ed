// Fits both floors and writes their weights. PYTHON names an interpreter that has PyTorch.
//   npm run train:floor
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { oddsByWords } from '../../src/text/labels/by-words.ts';
import { CLASSES, oddsIn } from '../../src/text/labels/odds.ts';
import { report } from './check.js';
import { readExamples } from './examples.js';
import { CACHE, centreOf, writeStates } from './states.js';
import { trainingTexts } from './texts.js';
import { fitWords } from './words.js';

const cached = (name) => JSON.parse(readFileSync(join(CACHE, `${name}.json`), 'utf8'));
const write = (path, weights) =>
  writeFileSync(join(import.meta.dirname, '../../src', path), `${JSON.stringify(weights)}\n`);

const examples = readExamples();
const english = examples.filter(({ language, isMixed }) => language === 'en' && !isMixed);
const features = fitWords(english.filter(({ validates }) => !validates));
write('text/labels/by-words.weights.json', { features });

await writeStates('train', trainingTexts());
const script = [join(import.meta.dirname, 'fit.py'), CACHE, CLASSES.join(), 'train'];
execFileSync(process.env.PYTHON ?? 'python3', script, { stdio: 'inherit' });
write('models/encoder.weights.json', { centre: await centreOf(examples), head: cached('head') });

const fitted = new Map(Object.entries(features));
report(
  'By words',
  english.filter(({ validates }) => validates),
  ({ text }) => oddsByWords(text, fitted),
);
report('With the model', cached('train.odds'), ({ odds }) => oddsIn(odds));
