import { TOPICS, type Topic } from '../../contract/labels.ts';
import { type Features, featuresOf, type Leanings, type Pairs } from './features.ts';

/** A follow-up has no subject of its own: "it got worse", "go on". */
export type Class = Topic | 'work' | 'personal' | 'follow-up';
export const CLASSES: readonly Class[] = [...TOPICS, 'work', 'personal', 'follow-up'];

/** Probabilities that sum to one. */
export type Odds = Record<Class, number>;

/** As training/train.js writes them. Every row of `words` and `output` has one number a class. */
export interface Weights {
  /** For each leaning, its stems parted by spaces. */
  leanings: Record<string, string>;
  words: Record<string, number[]>;
  /** One row a hidden unit: a weight for each dimension of the vector, then the bias. */
  hidden: number[][];
  /** One row a hidden unit, then the biases. */
  output: number[][];
}

/** Weights are whole numbers of this unit, which keeps their file small. */
export const UNIT = 0.01;
/** How far each of the two is trusted when both have spoken. */
const WORDS_SHARE = 0.4;
const MEANING_SHARE = 0.7;

export function softmax(scores: readonly number[]): number[] {
  const top = Math.max(...scores);
  const raised = scores.map((score) => Math.exp(score - top));
  const sum = raised.reduce((total, value) => total + value);
  return raised.map((value) => value / sum);
}

function oddsOf(scores: number[]): Odds {
  const odds = {} as Odds;
  softmax(scores).forEach((share, at) => {
    odds[CLASSES[at] as Class] = share;
  });
  return odds;
}

function addRow(scores: number[], row: readonly number[] | undefined, times: number): void {
  for (let at = 0; row && at < row.length; at++) scores[at] = (scores[at] ?? 0) + (row[at] as number) * UNIT * times;
}

export function leaningsOf(lists: Weights['leanings']): Leanings {
  return new Map(Object.entries(lists).flatMap(([leaning, stems]) => stems.split(' ').map((stem) => [stem, leaning])));
}

/** Few pairs have a weight, and spelling out the others only to look them up was a tenth of all labelling. */
function pairsAmong(names: string[]): Pairs {
  const known = new Map<string, Map<string, string>>();
  for (const name of names) {
    const [first = '', second] = name.split(' ');
    if (second) known.set(first, (known.get(first) ?? new Map()).set(second, name));
  }
  return (first, second) => known.get(first)?.get(second);
}

/** A linear model over words and a network of one hidden layer over the embedding. Their scores add. */
export class Classifier {
  readonly #leanings: Leanings;
  readonly #words: ReadonlyMap<string, number[]>;
  readonly #pairs: Pairs;
  readonly #hidden: Float32Array[];
  readonly #output: number[][];

  constructor(weights: Weights) {
    this.#leanings = leaningsOf(weights.leanings);
    this.#words = new Map(Object.entries(weights.words));
    this.#pairs = pairsAmong([...this.#words.keys()]);
    this.#hidden = weights.hidden.map((row) => Float32Array.from(row, (weight) => weight * UNIT));
    this.#output = weights.output;
  }

  read(folded: string, vector: Float32Array | null): Odds {
    const scores = CLASSES.map(() => 0);
    const features = featuresOf(folded, this.#leanings, this.#pairs);
    this.#addWords(scores, features, vector ? WORDS_SHARE : 1);
    if (vector) this.#addMeaning(scores, vector, MEANING_SHARE);
    return oddsOf(scores);
  }

  readVector(vector: Float32Array): Odds {
    const scores = CLASSES.map(() => 0);
    this.#addMeaning(scores, vector, 1);
    return oddsOf(scores);
  }

  #addWords(scores: number[], features: Features, share: number): void {
    for (const [name, value] of features) addRow(scores, this.#words.get(name), value * share);
  }

  #addMeaning(scores: number[], vector: Float32Array, share: number): void {
    this.#hidden.forEach((row, unit) => {
      const activation = dot(vector, row) + (row[vector.length] ?? 0);
      if (activation > 0) addRow(scores, this.#output[unit], activation * share);
    });
    addRow(scores, this.#output.at(-1), share);
  }
}

export function dot(vector: Float32Array, other: Float32Array): number {
  let sum = 0;
  for (let at = 0; at < vector.length; at++) sum += (vector[at] as number) * (other[at] as number);
  return sum;
}
