// Fits the tagger of pastes, a conditional random field, on model-written prompts, and writes its weights.
//   npm run train:pastes
// Prompts are parted by a line of =====, and what was not typed stands between « and ».
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { linesOf } from '../../src/text/pastes/lines.ts';
import { pastesIn, scoresOf } from '../../src/text/pastes/pastes.ts';
import { featuresOf, piecesOf } from '../../src/text/pastes/pieces.ts';
import { seeded } from '../random.js';
import { readTrainingHistories } from '../ranking/histories.js';

const WEIGHTS = new URL('../../src/text/pastes/pastes.weights.json', import.meta.url);
const [EPOCHS, RATE, DECAY, DROPOUT, FEWEST_SEEN] = [14, 0.1, 0.002, 0.2, 4];
/** So many letters may fall on the wrong side in a prompt that counts as rightly divided. */
const SLACK = 8;
const random = seeded(1);

function read(folder) {
  const url = new URL(`${folder}/`, import.meta.url);
  return readdirSync(url)
    .flatMap((file) => readFileSync(new URL(file, url), 'utf8').split(/^=====$/m))
    .map((prompt) => prompt.trim())
    .filter(Boolean);
}

/** The prompt without its marks, and whether each of its characters was pasted. */
function unmarked(marked) {
  const parts = marked.split(/[«»]/);
  return { text: parts.join(''), truth: parts.flatMap((part, at) => Array(part.length).fill(at % 2 === 1)) };
}

/** An opinion is a paste only by what stands around it. Without these, "I prefer" itself would count as a sign of one. */
function asOwnOpinions(prompts) {
  const isOpinion = (text) =>
    /^["“]?\p{L}[^\n:]{30,260}$/u.test(text) &&
    /\b(?:I|we|always|never|prefer|should|please)\b/i.test(text) &&
    !linesOf(text)[0].isOutput;
  const opinions = prompts.flatMap((prompt) => prompt.split(/[«»]/).filter((part, at) => at % 2 && isOpinion(part)));
  return opinions.map((text) => text.replace(/^["“]|["”]$/g, ''));
}

function withTyping(prompts) {
  const spoken = readTrainingHistories().flatMap(({ entries }) =>
    entries.flatMap(({ sign, text }) => (sign === '>' ? text : [])),
  );
  const typed = [
    ...prompts.filter((prompt) => !prompt.includes('«')),
    ...spoken.filter((text) => !text.includes('\n')),
  ];
  const opinions = asOwnOpinions(prompts);
  const joined = [...opinions, ...random.shuffle(typed).slice(0, 600)].map((text) =>
    random.shuffle([text, random.pick(typed)]).join(random.pick(['\n', '\n\n', '\n\n', ' '])),
  );
  return [...new Set([...prompts, ...typed, ...opinions, ...joined])];
}

function exampleOf(marked) {
  const { text, truth } = unmarked(marked);
  const pieces = piecesOf(text);
  const labels = pieces.map(
    ({ start, end, isPasted }) => isPasted ?? truth.slice(start, end).filter(Boolean).length * 2 > end - start,
  );
  return { pieces, labels, features: featuresOf(pieces) };
}

const logSum = (a, b) => Math.max(a, b) + Math.log1p(Math.exp(-Math.abs(a - b)));

/** How likely each piece is to be pasted, and a paste to begin or end before it. */
function marginals(scores) {
  const forward = [[0, -1e9]];
  for (const { pasted, enters, leaves } of scores) {
    const [typed, inPaste] = forward.at(-1);
    forward.push([logSum(typed, inPaste + leaves), logSum(typed + enters, inPaste) + pasted]);
  }
  const all = logSum(...forward.at(-1));
  const found = [];
  for (let [at, after] = [scores.length - 1, [0, 0]]; at >= 0; at--) {
    const { pasted, enters, leaves } = scores[at];
    found[at] = {
      pasted: Math.exp(forward[at + 1][1] + after[1] - all),
      enters: Math.exp(forward[at][0] + enters + pasted + after[1] - all),
      leaves: Math.exp(forward[at][1] + leaves + after[0] - all),
    };
    after = [logSum(after[0], enters + pasted + after[1]), logSum(leaves + after[0], pasted + after[1])];
  }
  return found;
}

function fit(examples) {
  const seen = new Map();
  for (const { features } of examples)
    for (const name of new Set(features.flatMap(({ own, change }) => [...own, ...change])))
      seen.set(name, (seen.get(name) ?? 0) + 1);
  const weights = { pasted: {}, enters: {}, leaves: {} };
  const some = (names) => names.filter((name) => seen.get(name) >= FEWEST_SEEN && random.next() >= DROPOUT);
  for (let epoch = 0; epoch < EPOCHS; epoch++) {
    for (const { pieces, labels, features } of random.shuffle(examples)) {
      const kept = features.map(({ own, change }) => ({ own: some(own), change: some(change) }));
      for (const [at, odds] of marginals(scoresOf(weights, pieces, kept)).entries()) {
        const [before = false, now] = [labels[at - 1], labels[at]];
        for (const [of, holds] of Object.entries({ pasted: now, enters: now && !before, leaves: before && !now }))
          for (const name of kept[at][of === 'pasted' ? 'own' : 'change']) {
            const weight = weights[of][name] ?? 0;
            weights[of][name] = weight + RATE * (1 - epoch / EPOCHS) * (Number(holds) - odds[of] - DECAY * weight);
          }
      }
    }
  }
  const rounded = (row) =>
    Object.entries(row).flatMap(([name, weight]) =>
      Math.abs(weight) < 0.04 ? [] : [[name, Number((weight * (1 - DROPOUT)).toFixed(2))]],
    );
  return Object.fromEntries(Object.entries(weights).map(([of, row]) => [of, Object.fromEntries(rounded(row))]));
}

function report(prompts, weights) {
  const counts = {};
  const count = (name, isRight, by = 1) => {
    counts[name] ??= { right: 0, of: 0 };
    counts[name].right += isRight ? by : 0;
    counts[name].of += by;
  };
  for (const { text, truth } of prompts.map(unmarked)) {
    const pastes = pastesIn(text, weights);
    let wrong = 0;
    for (const { index } of text.matchAll(/[\p{L}\p{N}]/gu)) {
      const isRight = truth[index] === pastes.some(({ start, end }) => start <= index && index < end);
      count(truth[index] ? 'pasted letters' : 'typed letters', isRight);
      wrong += Number(!isRight);
    }
    count(truth.includes(true) ? 'prompts with a paste' : 'wholly typed prompts', wrong < SLACK);
  }
  console.table(counts);
}

const weights = fit(withTyping(read('prompts')).map(exampleOf));
console.log('Held out:');
report(read('held-out'), weights);
writeFileSync(WEIGHTS, `${JSON.stringify(weights)}\n`);
