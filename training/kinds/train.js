// Fits both classifiers of kinds and writes their weights. Run `npm run train:changes` after it.
//   npm run train:kinds
import { kindOddsOf } from '../../src/text/kinds/by-words.ts';
import { KIND_OUTPUTS, kindOdds } from '../../src/text/kinds/odds.ts';
import { fitHead, writeWeights } from '../heads.js';
import { trainingTexts } from './texts.js';
import { fitWords } from './words.js';

const texts = trainingTexts();
const weights = fitWords(texts.filter(({ validates }) => !validates));
writeWeights('text/kinds/by-words.weights.json', { features: weights });
const keptOut = await fitHead('kinds', texts, KIND_OUTPUTS);

const fitted = new Map(Object.entries(weights));
for (const [title, modelOf] of Object.entries({
  'By words': () => undefined,
  'With the model': ({ odds }) => kindOdds((at) => odds[at] / 255),
})) {
  const judged = keptOut.map((row) => ({ wants: row.wants, odds: kindOddsOf(row.text, modelOf(row), fitted) }));
  const above = (name, wanted, least) => {
    const some = judged.filter(({ wants }) => wants[name] === wanted);
    return Math.round((1000 * some.filter(({ odds }) => odds[name] > least).length) / some.length) / 10;
  };
  const shares = (name) =>
    [0.3, 0.5, 0.7, 0.85].map((least) => [`> ${least}`, `${above(name, 1, least)}, ${above(name, 0, least)}`]);
  console.log(`${title}: the percentages of those that have each, and of those that do not, above each threshold`);
  console.table(Object.fromEntries(KIND_OUTPUTS.map((name) => [name, Object.fromEntries(shares(name))])));
}
