// Fits the classifier of kinds that reads words alone.
import { featuresOf, featureValue, scoresOf, UNIT } from '../../src/text/kinds/by-words.ts';
import { KIND_OUTPUTS, sigmoid } from '../../src/text/kinds/odds.ts';
import { proseIn } from '../../src/text/sentences.ts';
import { seeded } from '../random.js';

const [EPOCHS, RATE, DECAY, DROPOUT, FEWEST] = [10, 0.06, 0.002, 0.2, 4];

/** Logistic regression, in which a text is judged by its likeliest sentence. */
export function fitWords(rows) {
  // The marked part of a longer text is a row of its own, which teaches more exactly.
  const read = rows
    .map(({ text, wants, isMixed }) => ({
      sentences: proseIn(text).map(featuresOf),
      wants: KIND_OUTPUTS.map((name) => wants[name]),
      rate: isMixed ? RATE / 2 : RATE,
      isMixed,
    }))
    .filter(({ sentences }) => sentences.length > 0);
  const seen = new Map();
  for (const { sentences, isMixed } of read)
    for (const name of isMixed ? [] : sentences.flat()) seen.set(name, (seen.get(name) ?? 0) + 1);
  const fitted = new Map(
    [...seen].flatMap(([name, count]) => (count >= FEWEST ? [[name, KIND_OUTPUTS.map(() => 0)]] : [])),
  );

  const random = seeded(1);
  for (let epoch = 0; epoch < EPOCHS; epoch++) {
    for (const { sentences, wants, rate } of random.shuffle(read)) {
      const scores = sentences.map((features) => scoresOf(features, fitted));
      for (const [at, wanted] of wants.entries()) {
        if (wanted === null) continue;
        const all = scores.map((each) => each[at]);
        const features = sentences[all.indexOf(Math.max(...all))];
        const active = features.flatMap((name) =>
          fitted.has(name) && random.next() >= DROPOUT ? [fitted.get(name)] : [],
        );
        const value = featureValue(features) / (1 - DROPOUT);
        const error = sigmoid(active.reduce((sum, row) => sum + row[at] * UNIT * value, 0)) - wanted;
        for (const row of active) row[at] -= rate * (1 - epoch / EPOCHS) * ((error * value) / UNIT + DECAY * row[at]);
      }
    }
  }
  return Object.fromEntries([...fitted].map(([name, row]) => [name, row.map((weight) => Math.round(weight) || 0)]));
}
