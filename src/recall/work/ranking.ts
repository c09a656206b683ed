// Orders lines of past work, and tells whether they hold an answer, by the weights that `training/ranking/` fits.

import { KINDS, type Kind } from '../../contract/labels.ts';
import type { VectorIndex } from '../../memory/vector-index.ts';
import { isNarration, onlyLooks } from '../../text/substance.ts';
import { sum, type Weights } from '../../text/weights.ts';
import { byScore, type Signals } from '../fusion.ts';
import type { Query } from '../query.ts';
import { distinct, type Shortlisted, type TextOf } from '../shortlist.ts';
import { ASSISTANT, type Survey } from '../survey.ts';
import { PERSON } from './exchanges.ts';
import { FEATURES, type Measured, measureWork } from './features.ts';
import fitted from './ranking.weights.json' with { type: 'json' };

/** What a line loses for its length, and for being like one that is told before it. */
export interface Choice {
  length: number;
  likeness: number;
}

export interface RankingModel {
  /** For each aim that a question may have, such as a reason or a command, the weights of the question's words. */
  aims: Record<string, Weights>;
  /** One set for a search with the embedding model, and one without. */
  searches: Record<
    'meaning' | 'words',
    {
      /** The weights of a line's features: those for every question, and what each aim adds. */
      lines: Record<string, Weights>;
      /** The weights of the evidence that memory has an answer. It has one if their sum is positive. */
      answer: Weights;
      choice: Choice;
    }
  >;
}

/** How many of the best lines bear on whether there is an answer. */
const DECIDING = 5;
/** An answer stands out from this many other lines, and a chance match does not. */
const RIVALS = 20;
/** The caller's project multiplies a line's odds by e to this. The fitted histories have one project each. */
const PROJECT = 1.5;
/** A line whose odds are below the best one's by e to this is not worth its tokens. */
const TRAILING = 5;

/** In a smaller reach most words are missing whatever is asked, so the plain bar decides. */
const FEWEST_FITTED = 300;

/** The first lines are the likeliest, whatever their length. */
const LEADING = 3;
const RECONSIDERED = 50;
/** A line's handle, date and speaker, in characters. */
const LINE_OVERHEAD = 64;
/** The cosine from which two lines begin to say the same. */
const ALIKE = 0.6;

/** A question's words and its opening, function words included. */
export function wordingOf(question: string): Weights {
  const words =
    question
      .toLowerCase()
      .match(/\p{L}+/gu)
      ?.slice(0, 60) ?? [];
  const pairs = words.slice(1).map((word, at) => `${words[at]} ${word}`);
  const signs = [/\w\.[a-z]{1,4}\b|\w\/\w/.test(question) && '+path', /[.:] \p{L}/u.test(question) && '+account'];
  return Object.fromEntries(
    ['+', `^${words[0]}`, ...words, ...pairs, ...signs].flatMap((each) => (each ? [[each, 1]] : [])),
  );
}

/** How likely each aim is. */
export function aimsOf(model: Pick<RankingModel, 'aims'>, question: string): Weights {
  const wording = wordingOf(question);
  const odds = Object.entries(model.aims).map(([aim, weights]) => [aim, Math.exp(sum(weights, wording))] as const);
  const total = odds.reduce((all, [, each]) => all + each, 0);
  return Object.fromEntries(odds.map(([aim, each]) => [aim, each / total]));
}

/** Each line with the logarithm of its odds, best first. */
export function scored(
  lines: Record<string, Weights>,
  aims: Weights,
  measured: readonly Measured[],
): (Measured & { score: number })[] {
  const shares = Object.entries({ all: 1, ...aims });
  const weights = FEATURES.map((name) =>
    shares.reduce((all, [aim, share]) => all + share * (lines[aim]?.[name] ?? 0), 0),
  );
  const scoreOf = ({ features }: Measured): number =>
    features.reduce((all, value, at) => all + value * (weights[at] as number), 0);
  return measured.map((line) => ({ ...line, score: scoreOf(line) })).sort(byScore);
}

/** The best lines in the order in which they fill a budget best. `likenessOf` gives the cosine of two atoms. */
export function chosen<Line extends { n: number; text: string; score: number }>(
  ranked: readonly Line[],
  choice: Choice,
  likenessOf: (n: number, other: number) => number,
): Line[] {
  const left = ranked.slice(0, RECONSIDERED).map((line) => ({
    line,
    worth: line.score - choice.length * Math.log(LINE_OVERHEAD + line.text.length),
    loss: 0,
  }));
  const taken: Line[] = [];
  while (left.length > 0) {
    const values = left.map(({ line, worth, loss }) => (taken.length < LEADING ? line.score : worth) - loss);
    const [{ line }] = left.splice(values.indexOf(Math.max(...values)), 1) as [(typeof left)[number]];
    taken.push(line);
    if (choice.likeness === 0 || taken.length > RIVALS) continue;
    for (const other of left) other.loss += choice.likeness * Math.max(0, likenessOf(line.n, other.line.n) - ALIKE);
  }
  return [...taken, ...ranked.slice(RECONSIDERED)];
}

/** What speaks for and against memory having an answer, given the lines in their order. */
export function evidenceOf(ranked: readonly (Measured & { score: number })[], { keywords, survey }: Signals): Weights {
  const best = (name: string, most: number = DECIDING): number =>
    Math.max(0, ...ranked.slice(0, most).map(({ features }) => features[FEATURES.indexOf(name)] as number));
  const held = 1 - keywords.missing.share;
  const size = Math.min(1, Math.log10(survey.reach.size) - 3);
  const missing = Math.min(2, keywords.missing.count) / 2;
  return {
    '+': 1,
    size,
    meaning: best('own meaning', ranked.length),
    'meaning of the best': best('own meaning'),
    'meaning around': best('before meaning'),
    words: held * best('own words'),
    'words of the exchange': held * best('exchange together'),
    'share missing': keywords.missing.share,
    'any missing': missing,
    'missing by size': missing * size,
    lead: ((ranked[0]?.score ?? 0) - (ranked.slice(0, RIVALS).at(-1)?.score ?? 0)) / TRAILING,
    run: best('run'),
  };
}

/** An announcement, a look at a file or a branch's name is not told merely for standing near a match. */
function isWorthTelling({ text, features }: Measured): boolean {
  const has = (name: string): boolean => features[FEATURES.indexOf(name)] !== 0;
  if (has('own words')) return true;
  return !(
    has('is name') ||
    (has('is narration') && isNarration(text)) ||
    (has('is command') && onlyLooks(text.slice(2)))
  );
}

function isStatement(n: number, { columns }: Survey): boolean {
  return columns.role[n] === PERSON && !['remark', 'task'].includes(KINDS[columns.kind[n] ?? 0] as Kind);
}

/**
 * The lines for a question, with past work in its fitted order. `talk` has all lines in the order of the plain score,
 * which decides where those of other sources stand among them.
 */
export function withWork(
  talk: readonly Shortlisted[],
  { limit, relevance }: Pick<Query, 'limit' | 'relevance'>,
  signals: Signals,
  { textOf, vectors }: { textOf: TextOf; vectors: VectorIndex },
): Shortlisted[] {
  const { question, circumstances, cosines, survey } = signals;
  const model: RankingModel = fitted;
  const { lines: weights, answer, choice } = model.searches[cosines ? 'meaning' : 'words'];
  const ranked = scored(weights, aimsOf(model, question.text), measureWork(signals, textOf));
  const lifted = ranked.filter(isWorthTelling).map(({ n, text, score }) => ({
    ...{ n, text, words: undefined, cosine: cosines?.[n] || Number.NaN },
    score: score + PROJECT * Number(circumstances.inProject(n)),
  }));
  const best = Math.max(...lifted.map(({ score }) => score));
  const ordered = chosen(lifted.sort(byScore), choice, vectors.likeness());
  const announces = ({ n, text }: Shortlisted): boolean => survey.columns.role[n] === ASSISTANT && isNarration(text);
  const all = distinct(
    [...ordered.filter((line) => !announces(line)), ...ordered.filter(announces)],
    limit,
    survey.columns,
  );
  const hasAnswer =
    survey.reach.size < FEWEST_FITTED
      ? talk.some(({ n }) => circumstances.isWork(n))
      : sum(answer, evidenceOf(ranked, signals)) > 0;
  const bearing = all.filter(({ score }) => hasAnswer && score > best - TRAILING);
  const work = relevance === 'any' ? all : bearing;
  // What the person has stated goes before an assistant's echo of it, where the plain score has it first.
  const [first] = talk;
  if (first && work.length > 0 && circumstances.isWork(first.n) && isStatement(first.n, survey))
    work.splice(0, work.length, first, ...work.filter(({ n }) => n !== first.n));
  // Later stages compare scores, so each line takes that of the place that it fills.
  const placed = talk.flatMap((line) => {
    const next = circumstances.isWork(line.n) ? work.shift() : line;
    return next ? { ...next, score: line.score } : [];
  });
  const lowest = placed.at(-1)?.score ?? 1;
  const rest = work.map((line, at) => ({ ...line, score: lowest - (at + 1) / 100 }));
  return distinct([...placed, ...rest], limit, survey.columns);
}
