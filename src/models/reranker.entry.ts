import { RERANKING_MODEL } from './catalogue.ts';
import { crossEncoderModel } from './cross-encoder.ts';
import type { RerankRequest } from './reranker.ts';
import { Bert, CLS, SEP, serveModel } from './serve-model.ts';

/** The model's limit of 512 tokens, less its three marks. */
const PAIR_TOKENS = 509;
const QUESTION_TOKENS = 96;

serveModel<RerankRequest, number[]>(RERANKING_MODEL, async ({ weightsPath, tokenizerPath, threads }) => {
  const bert = await Bert.load(crossEncoderModel(weightsPath), tokenizerPath, threads);
  return async ({ question, passages }) => {
    const asked = bert.pieces(question).slice(0, QUESTION_TOKENS);
    const scores: number[] = [];
    for (const passage of passages) {
      const said = bert.pieces(passage).slice(0, PAIR_TOKENS - asked.length);
      const [logit] = await bert.run([CLS, ...asked, SEP, ...said, SEP], asked.length + 2);
      scores.push(logit as number);
    }
    return scores;
  };
});
