// Fits both floors and writes their weights.
//   npm run train:floor
import { oddsByWords } from '../../src/text/labels/by-words.ts';
import { CLASSES, oddsIn } from '../../src/text/labels/odds.ts';
import { addToEncoder, fitHead, writeWeights } from '../heads.js';
import { centreOf } from '../states.js';
import { report } from './check.js';
import { readExamples } from './examples.js';
import { trainingTexts } from './texts.js';
import { fitWords } from './words.js';

const examples = readExamples();
const english = examples.filter(({ language, isMixed }) => language === 'en' && !isMixed);
const features = fitWords(english.filter(({ validates }) => !validates));
writeWeights('text/labels/by-words.weights.json', { features });

const keptOut = await fitHead('floor', trainingTexts(), CLASSES);
addToEncoder({ centre: await centreOf(examples) });

const fitted = new Map(Object.entries(features));
report(
  'By words',
  english.filter(({ validates }) => validates),
  ({ text }) => oddsByWords(text, fitted),
);
report('With the model', keptOut, ({ odds }) => oddsIn(odds));
