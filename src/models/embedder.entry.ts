import { EMBEDDING_MODEL } from './catalogue.ts';
import { Bert, CLS, SEP, serveModel } from './serve-model.ts';

/** The model's limit of 256 tokens, less its two marks. */
const WINDOW = 254;
const { dimensions } = EMBEDDING_MODEL;

/** The mean over all the text's tokens, at unit length. A long text is read in equal windows, so none of it is lost. */
async function embed(bert: Bert, text: string): Promise<Float32Array> {
  const pieces = bert.pieces(text);
  const windows = Math.max(1, Math.ceil(pieces.length / WINDOW));
  const width = Math.ceil(pieces.length / windows);
  const sum = new Float64Array(dimensions);
  for (let window = 0; window < windows; window++) {
    const states = await bert.run([CLS, ...pieces.slice(window * width, (window + 1) * width), SEP]);
    for (let row = 0; row < states.length; row += dimensions) {
      for (let i = 0; i < dimensions; i++) sum[i] = (sum[i] as number) + (states[row + i] as number);
    }
  }
  const length = Math.hypot(...sum);
  return new Float32Array(sum.map((value) => value / length));
}

serveModel<string[], Float32Array[]>(EMBEDDING_MODEL, async ({ weightsPath, tokenizerPath, threads }) => {
  const bert = await Bert.load(weightsPath, tokenizerPath, threads);
  return async (texts) => {
    const vectors: Float32Array[] = [];
    for (const text of texts) vectors.push(await embed(bert, text));
    return vectors;
  };
});
