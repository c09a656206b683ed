import { readFileSync } from 'node:fs';
import { Tokenizer } from '@huggingface/tokenizers';
import { RERANKING_MODEL } from './catalogue.ts';
import { crossEncoderModel } from './cross-encoder.ts';
import type { RerankRequest } from './reranker.ts';
import { serveModel } from './serve-model.ts';
import { Session } from './session.ts';

const CLS = 101;
const SEP = 102;
/** The model's limit of 512 tokens, less its three marks. */
const PAIR_TOKENS = 509;
const QUESTION_TOKENS = 96;

serveModel<RerankRequest, number[]>(RERANKING_MODEL, async ({ weightsPath, tokenizerPath, threads }) => {
  const session = await Session.load(crossEncoderModel(weightsPath), threads);
  // Without its added tokens, a "[SEP]" in someone's text stays text.
  const tokenizer = new Tokenizer({ ...JSON.parse(readFileSync(tokenizerPath, 'utf8')), added_tokens: [] }, {});
  const pieces = (text: string): number[] => tokenizer.encode(text, { add_special_tokens: false }).ids;
  return async ({ question, passages }) => {
    const asked = pieces(question).slice(0, QUESTION_TOKENS);
    const scores: number[] = [];
    for (const passage of passages) {
      const said = pieces(passage).slice(0, PAIR_TOKENS - asked.length);
      const ids = BigInt64Array.from([CLS, ...asked, SEP, ...said, SEP], BigInt);
      const segments = new BigInt64Array(ids.length).fill(1n, asked.length + 2);
      const [logits] = await session.run({ input_ids: ids, token_type_ids: segments }, [ids.length]);
      scores.push(logits?.[0] as number);
    }
    return scores;
  };
});
