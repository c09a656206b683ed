import { EMBEDDING_MODEL } from './catalogue.ts';
import type { Embedding } from './embedder.ts';
import { embeddingOf, embeddingOutputs } from './embedding.ts';
import { Encoder } from './encoder.ts';
import { serveModel } from './serve-model.ts';

serveModel<string, Embedding>(EMBEDDING_MODEL, async (setup) => {
  const encoder = await Encoder.load(setup, embeddingOutputs);
  return async (text) => embeddingOf(await encoder.read(text));
});
