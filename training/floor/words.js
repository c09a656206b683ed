// Fits the floor that reads words alone.
import { softmax, UNIT } from '../../src/text/labels/by-words.ts';
import { featuresOf } from '../../src/text/labels/features.ts';
import { CLASSES } from '../../src/text/labels/odds.ts';
import { fold } from '../../src/text/word-list.ts';
import { seeded } from '../random.js';

const [EPOCHS, RATE, DECAY] = [12, 0.08, 0.001];
const WORD_DROPOUT = 0.25;
const LIST_DROPOUT = 0.05;
/** The examples have far more private matters than people's talk has, so the other classes are read several times. */
const REPEATS = { work: 3, personal: 3, 'follow-up': 4 };

/** Logistic regression. Features are dropped at random, as most words of real text are in no example. */
export function fitWords(examples) {
  const read = examples.map(({ text, classes }) => ({
    label: CLASSES.indexOf(classes[0]),
    features: [...featuresOf(fold(text))],
  }));
  const seen = new Map();
  for (const { features } of read) for (const [name] of features) seen.set(name, (seen.get(name) ?? 0) + 1);
  const kept = [...seen].filter(([name, count]) => count >= (name.includes(' ') ? 5 : 2));
  const rows = new Map(kept.map(([name]) => [name, CLASSES.map(() => 0)]));

  const repeated = read.flatMap((each) => Array(REPEATS[CLASSES[each.label]] ?? 1).fill(each));
  const random = seeded(1);
  for (let epoch = 0; epoch < EPOCHS; epoch++) {
    for (const { features, label } of random.shuffle(repeated)) {
      const active = features.flatMap(([name, value]) => {
        const dropout = name === '#bias' ? 0 : name.startsWith('#') ? LIST_DROPOUT : WORD_DROPOUT;
        return rows.has(name) && random.next() >= dropout ? [[rows.get(name), value / (1 - dropout)]] : [];
      });
      const scores = CLASSES.map((_, at) => active.reduce((sum, [row, value]) => sum + row[at] * value, 0));
      // The target is softened, since a written example is not beyond doubt.
      const error = softmax(scores).map((odds, at) => odds - (at === label ? 0.98 : 0) - 0.02 / CLASSES.length);
      for (const [row, value] of active)
        for (let at = 0; at < row.length; at++)
          row[at] -= RATE * (1 - epoch / EPOCHS) * (error[at] * value + DECAY * row[at]);
    }
  }
  return Object.fromEntries([...rows].map(([name, row]) => [name, row.map((weight) => Math.round(weight / UNIT))]));
}
