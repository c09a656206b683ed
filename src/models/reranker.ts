import { freeCores } from '../platform/power.ts';
import { RERANKING_MODEL } from './catalogue.ts';
import { ModelProcess } from './model-process.ts';

/** More than the model can read of either text, so cutting here only spares the tokenizer. */
const CHARACTERS = 4000;
const IDLE_MS = 60_000;

export interface RerankRequest {
  question: string;
  passages: string[];
}

/** A cross-encoder, which reads a question and a passage together. It is loaded when asked and leaves when idle. */
export class Reranker {
  readonly #process: ModelProcess<RerankRequest, number[]>;

  constructor(modelsDir: string) {
    this.#process = new ModelProcess({
      entry: 'reranker',
      model: RERANKING_MODEL,
      modelsDir,
      threads: freeCores,
      idleMs: IDLE_MS,
    });
  }

  /**
   * A logit for each passage, from about -11 to 11, which does not depend on the other passages.
   * The model reads 512 tokens of each pair, and at most 96 of them are the question's.
   */
  async score(question: string, passages: readonly string[]): Promise<number[]> {
    if (passages.length === 0) return [];
    const cut = (text: string): string => text.slice(0, CHARACTERS);
    return this.#process.ask({ question: cut(question), passages: passages.map(cut) });
  }

  close(): Promise<void> {
    return this.#process.close();
  }
}
