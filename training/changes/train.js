// Fits the judge of whether a change is about an earlier statement, and writes its weights.
//   npm run train:changes
import { featuresOf, isOfAnother } from '../../src/text/changes.ts';
import { sum } from '../../src/text/weights.ts';
import { writeWeights } from '../heads.js';
import { readKindExamples } from '../kinds/examples.js';
import { readPairs } from './examples.js';
import { pairReader } from './pairs.js';

/** A term is common if this share of all statements has it. */
const COMMON = 0.008;
/** The bars are set so that these shares pass them, of the near misses and the strangers that were kept out of every fit. */
const WRONG = { meaning: { exact: 0.19, related: 0.003 }, words: { exact: 0.08, related: 0.007 } };
const TEAMS = ['workflow', 'stacks', 'pairing', 'sessions'];
const STRANGERS = [7, 31, 59];

/** Logistic regression on the features that `pick` gives. */
function fit(rows, pick) {
  const names = Object.keys(pick(rows[0]));
  const table = rows.map((row) => Object.values(pick(row)));
  let weights = names.map(() => 0);
  for (let step = 0; step < 2000; step++) {
    const slope = [...weights];
    for (const [at, values] of table.entries()) {
      const score = values.reduce((all, value, nth) => all + value * weights[nth], 0);
      const error = 1 / (1 + Math.exp(-score)) - rows[at].replaces;
      for (let nth = 0; nth < values.length; nth++) slope[nth] += error * values[nth];
    }
    weights = weights.map((weight, nth) => weight - (0.6 * slope[nth]) / rows.length);
  }
  return Object.fromEntries(names.map((name, nth) => [name, weights[nth]]));
}

/** Moves the weights' bar to where this share of the rows passes it. */
function withBar(weights, rows, share) {
  const scores = rows.map(({ features, passes }) => (passes ? sum(weights, features) : -100)).sort((a, b) => b - a);
  const moved = { ...weights, '+': weights['+'] - scores[Math.floor(share * rows.length)] };
  return Object.fromEntries(Object.entries(moved).map(([name, weight]) => [name, Number(weight.toFixed(3))]));
}

const written = readPairs();
// Most pairs in a real history have nothing to do with each other, so each change also meets some strangers.
const strangers = [true, false].flatMap((isKeptOut) =>
  written
    .filter(({ replaces, validates }) => replaces && validates === isKeptOut)
    .flatMap((pair, at, all) =>
      (isKeptOut ? [...all.keys()].filter((step) => step % 4 === 3) : STRANGERS).map((step) => ({
        ...{ ...pair, replaces: false, isStranger: true },
        earlier: all[(at + step) % all.length].earlier,
      })),
    ),
);
// Those of one team are harder, since they share its subjects and its jargon.
const ofTeams = readKindExamples().filter(
  ({ file, classes, isPart }) => TEAMS.includes(file) && !isPart && !['task', 'passing'].includes(classes[0]),
);
for (const [at, { text: later, classes, validates }] of ofTeams.entries())
  for (const { text: earlier } of classes.includes('change') ? ofTeams.slice(Math.max(0, at - 40), at) : [])
    strangers.push({ earlier, later, validates, replaces: false, isStranger: true });
const read = await pairReader();
const pairs = [];
for (const pair of [...written, ...strangers]) pairs.push({ ...pair, ...(await read(pair.earlier, pair.later)) });

const counts = new Map();
for (const { words } of pairs.slice(0, written.length))
  for (const term of words.later.terms) counts.set(term, (counts.get(term) ?? 0) + 1);
const common = new Set([...counts].flatMap(([term, count]) => (count > COMMON * written.length ? term : [])));

const model = { common: [...common].sort() };
for (const search of ['meaning', 'words']) {
  const rows = pairs.map((pair) => ({
    ...pair,
    features: featuresOf(pair[search], common),
    passes: pair[search].passes && !pair[search].later.isUnrealised && !isOfAnother(pair[search]),
  }));
  const [fitted, keptOut] = [false, true].map((isKeptOut) => rows.filter(({ validates }) => validates === isKeptOut));
  const [isNear, isFar] = [({ isStranger }) => !isStranger, ({ isStranger, replaces }) => isStranger || replaces];
  const likenessOf = ({ features: { change, ...rest } }) => rest;
  const likeness = fit(fitted.filter(isNear), likenessOf);
  // The classifier of kinds was fitted on the other lines, so only these show what its odds are worth.
  const worth = fit(
    keptOut.filter((row) => isNear(row)),
    ({ features }) => ({ '+': 1, likeness: sum(likeness, features), change: features.change }),
  );
  const exact = Object.fromEntries(Object.entries(likeness).map(([name, weight]) => [name, weight * worth.likeness]));

  const groups = {
    changes: keptOut.filter(({ replaces }) => replaces),
    'near misses': keptOut.filter((row) => isNear(row) && !row.replaces),
    strangers: keptOut.filter(({ isStranger }) => isStranger),
  };
  model[search] = {
    related: withBar(fit(fitted.filter(isFar), likenessOf), groups.strangers, WRONG[search].related),
    exact: withBar({ ...exact, change: worth.change }, groups['near misses'], WRONG[search].exact),
  };
  const replaces = ({ passes, features }) =>
    passes && Object.values(model[search]).every((each) => sum(each, features) > 0);
  for (const [name, some] of Object.entries(groups))
    console.log(`By ${search}, of ${some.length} ${name}, ${some.filter(replaces).length} count as replacing.`);
}
writeWeights('text/changes.weights.json', model);
