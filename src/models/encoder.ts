import { BytePairs } from './byte-pairs.ts';
import { addModernBert, MOST_TOKENS, TOKEN_TABLE, WIDTH } from './modern-bert.ts';
import { OnnxGraph } from './onnx-graph.ts';
import { Safetensors } from './safetensors.ts';
import type { ModelSetup } from './serve-model.ts';
import { Session } from './session.ts';

const CLS = 179_934;
const SEP = 179_938;
/** The parts of a long text share so many tokens, so that a clause at a cut is whole in one of them. */
const OVERLAP = 24;

/** Chooses what the graph gives back, from the states before the first layer and after each. */
export type Outputs = (graph: OnnxGraph, states: string[]) => string[];

function modelOf(weights: Safetensors, outputs: Outputs): Uint8Array {
  const graph = new OnnxGraph();
  return graph.toModel(outputs(graph, addModernBert(graph, weights)));
}

/** The embedding model with its tokenizer. */
export class Encoder {
  readonly tokenizer: BytePairs;
  readonly #weights: Safetensors;
  readonly #session: Session;

  private constructor(tokenizer: BytePairs, weights: Safetensors, session: Session) {
    this.tokenizer = tokenizer;
    this.#weights = weights;
    this.#session = session;
  }

  static async load({ weightsPath, tokenizerPath, threads }: ModelSetup, outputs: Outputs): Promise<Encoder> {
    const weights = new Safetensors(weightsPath);
    const session = await Session.load(modelOf(weights, outputs), threads);
    return new Encoder(new BytePairs(tokenizerPath), weights, session);
  }

  /** The outputs for each part of a text. A long one is read in equal parts, so none of it is lost. */
  async read(text: string): Promise<Float32Array[][]> {
    const ids = this.tokenizer.encode(text);
    const parts = Math.max(1, Math.ceil((ids.length - OVERLAP) / (MOST_TOKENS - 2 - OVERLAP)));
    const stride = Math.ceil((ids.length - OVERLAP) / parts);
    const outputs: Float32Array[][] = [];
    for (let part = 0; part < parts; part++)
      outputs.push(await this.#run([CLS, ...ids.slice(part * stride, (part + 1) * stride + OVERLAP), SEP]));
    return outputs;
  }

  #run(ids: number[]): Promise<Float32Array[]> {
    const tokens = new Float32Array(ids.length * WIDTH);
    for (const [at, id] of ids.entries())
      this.#weights.readRows(TOKEN_TABLE, id, tokens.subarray(at * WIDTH, (at + 1) * WIDTH));
    return this.#session.run({ tokens }, [ids.length, WIDTH]);
  }
}
