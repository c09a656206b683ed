import { createRequire } from 'node:module';
import { EMBEDDING_MODEL } from '../../src/models/catalogue.ts';
import { Encoder } from '../../src/models/encoder.ts';
import { modelPath } from '../../src/models/model-files.ts';
import { MODELS } from './scratch.js';

// The bundles have this, and the source expects it.
globalThis.require ??= createRequire(import.meta.url);

/** The encoder that Dory ships, in this process, with the outputs that are chosen. */
export function loadEncoder(outputs, { models = MODELS, threads = 1 } = {}) {
  const [weightsPath, tokenizerPath] = [EMBEDDING_MODEL.weights, EMBEDDING_MODEL.tokenizer].map((file) =>
    modelPath(models, EMBEDDING_MODEL, file),
  );
  return Encoder.load({ weightsPath, tokenizerPath, threads }, outputs);
}
