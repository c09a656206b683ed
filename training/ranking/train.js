// Fits the ranking of past work on the model-written histories, and writes its weights.
//   npm run train:ranking
import { writeFileSync } from 'node:fs';
import { writeHistory } from '../../bench/histories/sets.js';
import { Hosted } from '../../test/support/in-process.js';
import { examplesOf } from './examples.js';
import { fit, isRight } from './fit.js';
import { readTrainingHistories } from './histories.js';

const WEIGHTS = new URL('../../src/recall/work/ranking.weights.json', import.meta.url);

const histories = readTrainingHistories();
const examples = [];
const dory = await Hosted.onboarded(null, { model: true });
try {
  dory.now = Date.now();
  for (const history of histories) writeHistory(dory, history, history.name);
  await dory.person('source connect --kind claude-code');
  await dory.idle(3600);
  for (const history of histories) examples.push(...(await examplesOf(history, dory.services)));
} finally {
  await dory.remove();
}

const results = {};
for (const name of new Set(examples.map(({ history }) => history))) {
  const model = fit(examples.filter(({ history }) => history !== name));
  for (const example of examples.filter(({ history, isWhole }) => history === name && isWhole)) {
    const row = `${example.search}: ${example.category === 'none' ? 'silent' : 'answered'}`;
    results[row] ??= { right: 0, of: 0 };
    results[row].right += Number(isRight(model, example));
    results[row].of++;
  }
}
console.log('Each history, by weights that were fitted on the others:');
console.table(results);
writeFileSync(WEIGHTS, `${JSON.stringify(fit(examples))}\n`);
