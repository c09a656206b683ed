import { CLASSES, dot, softmax, UNIT } from '../src/text/labels/classifier.ts';
import { featuresOf, stemsOf } from '../src/text/labels/features.ts';
import { fold } from '../src/text/word-list.ts';
import { seeded } from './random.js';

const inUnits = (row) => Array.from(row, (weight) => Math.round(weight / UNIT));

/** The gradient of the cross-entropy. The target is softened, since a written example is not beyond doubt. */
function errorOf(scores, label) {
  return softmax(scores).map((odds, at) => odds - (at === label ? 0.98 : 0) - 0.02 / CLASSES.length);
}

function descend(examples, { epochs, rate, seed }, step) {
  const random = seeded(seed);
  for (let epoch = 0; epoch < epochs; epoch++) {
    for (const example of random.shuffle(examples)) step(example, rate * (1 - epoch / epochs), random);
  }
}

const WORD_DROPOUT = 0.25;
const LIST_DROPOUT = 0.05;

/** Logistic regression. Features are dropped at random, as most words of real text are in no example. */
export function fitWords(examples, leanings) {
  const read = examples.map((example) => ({ ...example, features: [...featuresOf(fold(example.text), leanings)] }));
  const seen = new Map();
  for (const { features, isJoined } of read) {
    for (const [name] of features) seen.set(name, (seen.get(name) ?? 0) + (isJoined ? 0 : 1));
  }
  const kept = [...seen].filter(([name, count]) => count >= (name.includes(' ') ? 3 : 1));
  const rows = new Map(kept.map(([name]) => [name, CLASSES.map(() => 0)]));

  descend(read, { epochs: 20, rate: 0.05, seed: 1 }, ({ features, label }, rate, random) => {
    const active = features.flatMap(([name, value]) => {
      const dropout = name === '#bias' ? 0 : name.startsWith('#') ? LIST_DROPOUT : WORD_DROPOUT;
      return rows.has(name) && random.next() >= dropout ? [[rows.get(name), value / (1 - dropout)]] : [];
    });
    const scores = CLASSES.map((_, at) => active.reduce((sum, [row, value]) => sum + row[at] * value, 0));
    const error = errorOf(scores, label);
    for (const [row, value] of active) {
      for (let at = 0; at < row.length; at++) row[at] -= rate * (error[at] * value + 0.002 * row[at]);
    }
  });
  return Object.fromEntries([...rows].map(([name, row]) => [name, inUnits(row)]));
}

const HIDDEN = 64;
const HIDDEN_DROPOUT = 0.3;
const VECTOR_DROPOUT = 0.3;
const DECAY = 0.0008;
/** A vector is a mean, so one remark among others barely shows in it. Learning much from those blurs the rest. */
const DILUTED_SHARE = 0.25;

/** A network of one hidden layer over the vector. */
export function fitMeaning(examples) {
  const start = seeded(2);
  const size = examples[0].vector.length;
  const hidden = Array.from({ length: HIDDEN }, () =>
    Float32Array.from({ length: size + 1 }, () => start.next() - 0.5),
  );
  const output = Array.from({ length: HIDDEN + 1 }, () => CLASSES.map(() => (start.next() - 0.5) / 4));
  const input = new Float32Array(size + 1).fill(1);

  descend(examples, { epochs: 24, rate: 0.04, seed: 3 }, ({ vector, label, isJoined, isSensitive }, rate, random) => {
    if (isJoined && isSensitive && random.next() > DILUTED_SHARE) return;
    for (let at = 0; at < size; at++)
      input[at] = random.next() < VECTOR_DROPOUT ? 0 : vector[at] / (1 - VECTOR_DROPOUT);
    const active = hidden.map((row) =>
      random.next() < HIDDEN_DROPOUT ? 0 : Math.max(0, dot(input, row)) / (1 - HIDDEN_DROPOUT),
    );
    active.push(1);
    const scores = CLASSES.map((_, at) => active.reduce((sum, value, unit) => sum + value * output[unit][at], 0));
    const error = errorOf(scores, label);
    active.forEach((value, unit) => {
      if (value === 0) return;
      const [into, out] = [hidden[unit], output[unit]];
      const blame = out.reduce((sum, weight, at) => sum + weight * error[at], 0) / (1 - HIDDEN_DROPOUT);
      for (let at = 0; at < out.length; at++) out[at] -= rate * (error[at] * value + DECAY * out[at]);
      if (into) for (let at = 0; at <= size; at++) into[at] -= rate * (blame * input[at] + DECAY * into[at]);
    });
  });
  return { hidden: hidden.map(inUnits), output: output.map(inUnits) };
}

/** Where each grade of a leaning ends, in a class's words from nearest to farthest. */
const GRADES = { topic: [80, 220, 500], domain: [400, 1000, 2000] };

/**
 * Gives the word classifier some of what the embedding model knows, for words that no example has: a linear model
 * learns the classes from the examples' vectors, and then ranks the vector of every word in the vocabulary.
 */
export function fitLeanings(examples, wordVectors) {
  const size = examples[0].vector.length;
  const rows = CLASSES.map(() => new Float32Array(size));
  const written = examples.filter((example) => !example.isJoined);
  descend(written, { epochs: 12, rate: 0.5, seed: 4 }, ({ vector, label }, rate) => {
    const scores = rows.map((row) => dot(vector, row));
    errorOf(scores, label).forEach((error, of) => {
      for (let at = 0; at < size; at++) rows[of][at] -= rate * (error * vector[at] + 0.0001 * rows[of][at]);
    });
  });

  const scored = wordVectors.map(([word, vector]) => [word, rows.map((row) => dot(vector, row))]);
  // Any lone word looks like a terse reply, so each class is measured from its mean.
  const means = CLASSES.map((_, at) => scored.reduce((sum, [, scores]) => sum + scores[at], 0) / scored.length);
  const stems = new Map();
  for (const [word, scores] of scored) {
    const [stem] = stemsOf(word);
    const odds = softmax(scores.map((score, at) => score - means[at]));
    stems.set(stem, [...(stems.get(stem) ?? []), odds]);
  }
  const nearest = [...stems].map(([stem, forms]) => {
    const odds = CLASSES.map((_, at) => forms.reduce((sum, form) => sum + form[at], 0) / forms.length);
    return { stem, odds: Math.max(...odds), name: CLASSES[odds.indexOf(Math.max(...odds))] };
  });
  nearest.sort((a, b) => b.odds - a.odds);

  const leanings = {};
  for (const name of CLASSES.filter((name) => name !== 'follow-up')) {
    const ranked = nearest.filter((word) => word.name === name).map((word) => word.stem);
    GRADES[name === 'work' || name === 'personal' ? 'domain' : 'topic'].forEach((end, grade, ends) => {
      leanings[`${name}${grade + 1}`] = ranked
        .slice(ends[grade - 1], end)
        .sort()
        .join(' ');
    });
  }
  return leanings;
}
