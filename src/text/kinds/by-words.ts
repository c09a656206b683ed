// A linear classifier of kinds over the words of each sentence. It seconds the embedding model, and stands in for it
// for a person who chose --no-model.
import { stem } from '../english.ts';
import { proseIn } from '../sentences.ts';
import { toolsIn } from '../tools.ts';
import { fold } from '../word-list.ts';
import weights from './by-words.weights.json' with { type: 'json' };
import { KIND_OUTPUTS, type KindOdds, kindOdds, logit, sigmoid } from './odds.ts';

/** For each feature, a whole number of `UNIT` for each output. */
export type KindWeights = ReadonlyMap<string, readonly number[]>;
export const UNIT = 0.02;

const FITTED: KindWeights = new Map(Object.entries(weights.features));
const WORD = /\p{sc=Han}|\p{L}{1,40}|\d[\d.:]*|\?|？|→|->/gu;
/** The share that the words have in the verdict on an English passage. */
const SHARE = 0.45;

/** The words of a sentence, their pairs and its ends. Every number is one word, and every well-known tool another. */
export function featuresOf(sentence: string): string[] {
  const plain = toolsIn(sentence).reduceRight(
    (text, { start, end, certain }) => (certain ? `${text.slice(0, start)}xtool${text.slice(end)}` : text),
    sentence,
  );
  const words = (fold(plain).replaceAll("'", '').match(WORD) ?? []).map((word) => (/^\d/.test(word) ? '0' : word));
  const pairs = [...words, '$'].map((word, at) => `${words[at - 1] ?? '^'} ${word}`);
  const length = `#${Math.min(5, Math.floor(Math.log2(words.length + 1)))}`;
  return [...new Set(['#', length, ...words, ...words.map((word) => `~${stem(word)}`), ...pairs])];
}

/** A long sentence has more features, and must not be the surer for that alone. */
export function featureValue(features: readonly string[]): number {
  return Math.min(1, Math.sqrt(30 / features.length));
}

export function scoresOf(features: readonly string[], fitted: KindWeights): number[] {
  const [scores, value] = [KIND_OUTPUTS.map(() => 0), UNIT * featureValue(features)];
  for (const name of features) {
    const weights = fitted.get(name);
    for (let at = 0; weights && at < weights.length; at++)
      scores[at] = (scores[at] as number) + (weights[at] as number) * value;
  }
  return scores;
}

/** The odds of a passage's likeliest sentence. `model` has the embedding model's, which the words then only adjust. */
export function kindOddsOf(text: string, model?: KindOdds, fitted: KindWeights = FITTED): KindOdds {
  const sentences = proseIn(text).map(featuresOf);
  const scores = sentences.map((features) => scoresOf(features, fitted));
  const words = sentences.flat().filter((name) => name.startsWith('~'));
  // Few words of another language are known, and those that are say little.
  const share = SHARE * (words.filter((name) => fitted.has(name)).length / (words.length || 1)) ** 2;
  return kindOdds((at) => {
    const best = Math.max(-6, ...scores.map((each) => each[at] as number));
    const found = model?.[KIND_OUTPUTS[at] as keyof KindOdds];
    return sigmoid(found === undefined ? best : share * best + (1 - share) * logit(found));
  });
}
