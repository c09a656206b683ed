// Fits the ranking of past work. Each example is one question asked of one history.
import { FEATURES } from '../../src/recall/work/features.ts';
import { aimsOf, chosen, evidenceOf, scored, wordingOf } from '../../src/recall/work/ranking.ts';

/** How strongly each sort of weight is drawn to zero. What an aim adds has few examples behind it. */
const PENALTY = { wording: 0.15, all: 0.5, aim: 2, answer: 0.3 };
const STEPS = 150;
/** The share of answerable questions that may be met with silence. */
const SILENCED = 0.1;
const READ = 4000;

/** Minimises by Adam. `gradientOf` adds the loss's gradient to its second argument. */
function minimise(penalties, gradientOf) {
  const [weights, mean, spread] = [0, 1, 2].map(() => new Float64Array(penalties.length));
  for (let step = 1; step <= STEPS; step++) {
    const gradient = weights.map((weight, at) => weight * penalties[at]);
    gradientOf(weights, gradient);
    for (const [at, slope] of gradient.entries()) {
      mean[at] = 0.9 * mean[at] + 0.1 * slope;
      spread[at] = 0.99 * spread[at] + 0.01 * slope ** 2;
      const scale = Math.sqrt(spread[at] / (1 - 0.99 ** step)) + 1e-8;
      weights[at] -= (0.2 * (1 - step / (STEPS + 1)) * mean[at]) / (1 - 0.9 ** step) / scale;
    }
  }
  return weights;
}

function softmax(scores) {
  const top = Math.max(...scores);
  const odds = scores.map((score) => Math.exp(score - top));
  const total = odds.reduce((sum, each) => sum + each);
  return odds.map((each) => each / total);
}

function dot(values, weights, from = 0) {
  let sum = 0;
  for (let at = 0; at < values.length; at++) sum += values[at] * weights[from + at];
  return sum;
}

function named(names, weights, from = 0) {
  const rounded = names.map((name, at) => [name, Number(weights[from + at].toFixed(2))]);
  return Object.fromEntries(rounded.filter(([, weight]) => weight !== 0));
}

/** A word counts only if three histories' questions have it, so that no project's own words do. */
function fitAims(examples) {
  const aims = [...new Set(examples.map(({ category }) => category))].sort();
  const users = new Map();
  for (const { text, history } of examples)
    for (const word of Object.keys(wordingOf(text))) users.set(word, (users.get(word) ?? new Set()).add(history));
  const words = [...users].flatMap(([word, histories]) => (histories.size >= 3 ? word : [])).sort();
  const held = examples.map(({ text }) =>
    Object.keys(wordingOf(text)).flatMap((word) => (words.includes(word) ? words.indexOf(word) : [])),
  );
  const weights = minimise(Array(aims.length * words.length).fill(PENALTY.wording), (now, gradient) => {
    for (const [at, { category }] of examples.entries()) {
      const odds = softmax(
        aims.map((_, aim) => held[at].reduce((sum, word) => sum + now[aim * words.length + word], 0)),
      );
      for (const [aim, name] of aims.entries())
        for (const word of held[at]) gradient[aim * words.length + word] += odds[aim] - Number(name === category);
    }
  });
  return Object.fromEntries(aims.map((aim, at) => [aim, named(words, weights, at * words.length)]));
}

/** Makes it likely that a line drawn by its odds holds an answer. */
function fitLines(examples, aims) {
  const names = FEATURES;
  const sets = ['all', ...Object.keys(aims)];
  const cases = examples.map(({ text, measured }) => ({
    shares: [1, ...Object.values(aimsOf({ aims }, text))],
    rows: measured.map(({ features }) => features),
    right: measured.map(({ answers }) => answers),
  }));
  const penalties = sets.flatMap((set) => names.map(() => (set === 'all' ? PENALTY.all : PENALTY.aim)));
  const weights = minimise(penalties, (now, gradient) => {
    for (const { shares, rows, right } of cases) {
      const mixed = names.map((_, at) =>
        shares.reduce((sum, share, set) => sum + share * now[set * names.length + at], 0),
      );
      const odds = softmax(rows.map((row) => dot(row, mixed)));
      const found = odds.reduce((sum, each, at) => sum + (right[at] ? each : 0), 0);
      const slope = new Float64Array(names.length);
      for (const [line, row] of rows.entries()) {
        const error = odds[line] - (right[line] ? odds[line] / found : 0);
        for (let at = 0; at < row.length; at++) slope[at] += error * row[at];
      }
      for (const [set, share] of shares.entries())
        for (const [at, each] of slope.entries()) gradient[set * names.length + at] += share * each;
    }
  });
  return Object.fromEntries(sets.map((set, at) => [set, named(names, weights, at * names.length)]));
}

function evidenceFor({ text, measured, signals }, aims, lines) {
  return evidenceOf(scored(lines, aimsOf({ aims }, text), measured), signals);
}

function fitAnswer(examples, aims, lines) {
  const evidence = examples.map((example) => evidenceFor(example, aims, lines));
  const rows = evidence.map(Object.values);
  const names = Object.keys(evidence[0]);
  const isAnswerable = examples.map(({ category }) => category !== 'none');
  const weights = minimise(Array(names.length).fill(PENALTY.answer), (now, gradient) => {
    for (const [at, row] of rows.entries()) {
      const error = 1 / (1 + Math.exp(-dot(row, now))) - Number(isAnswerable[at]);
      for (const [name, value] of row.entries()) gradient[name] += error * value;
    }
  });
  const sums = rows.flatMap((row, at) => (isAnswerable[at] ? dot(row, weights) : [])).sort((a, b) => a - b);
  weights[names.indexOf('+')] -= sums[Math.floor(SILENCED * sums.length)];
  return named(names, weights);
}

/** How many characters are read until the end of the first line that answers. */
function placeOf({ likeness }, ranked, choice) {
  let read = 0;
  for (const { text, answers } of chosen(ranked, choice, likeness)) {
    read += text.length + 1;
    if (answers) return read;
  }
  return Infinity;
}

/** The choice that brings answers earliest, by a measure that falls smoothly around the end of a capsule. */
function fitChoice(examples, aims, lines) {
  const rankings = examples.map(({ text, measured }) => scored(lines, aimsOf({ aims }, text), measured));
  const gainOf = (choice) =>
    examples.reduce((sum, example, at) => sum + 1 / (1 + (placeOf(example, rankings[at], choice) / READ) ** 2), 0);
  const likenesses = examples[0].search === 'meaning' ? [0, 1, 2, 4] : [0];
  const choices = [0.5, 1, 1.5].flatMap((length) => likenesses.map((likeness) => ({ length, likeness })));
  const gains = choices.map(gainOf);
  return choices[gains.indexOf(Math.max(...gains))];
}

export function fit(examples) {
  const answerable = examples.filter(({ category }) => category !== 'none');
  const aims = fitAims(answerable.filter(({ search, isWhole }) => search === 'words' && isWhole));
  const searches = ['meaning', 'words'].map((search) => {
    const its = examples.filter((example) => example.search === search);
    const found = its.filter(({ measured, isWhole }) => isWhole && measured.some(({ answers }) => answers));
    const lines = fitLines(found, aims);
    return [search, { lines, answer: fitAnswer(its, aims, lines), choice: fitChoice(found, aims, lines) }];
  });
  return { aims, searches: Object.fromEntries(searches) };
}

/** Whether an example is answered in the first lines, or met with silence where it has no answer. */
export function isRight({ aims, searches }, example) {
  const { lines, answer, choice } = searches[example.search];
  const evidence = Object.entries(evidenceFor(example, aims, lines));
  const speaks = evidence.reduce((sum, [name, value]) => sum + (answer[name] ?? 0) * value, 0) > 0;
  if (example.category === 'none' || !speaks) return example.category === 'none' && !speaks;
  return placeOf(example, scored(lines, aimsOf({ aims }, example.text), example.measured), choice) <= READ;
}
