// Fetches the models that tests and benchmarks need. Run with `node --import tsx`.
import { join } from 'node:path';
import { EMBEDDING_MODEL, RERANKING_MODEL } from '../src/models/catalogue.ts';
import { fetchModel } from '../src/models/model-files.ts';

const modelsDir = process.env.DORY_MODELS || join(import.meta.dirname, '../.cache/models');

try {
  for (const model of [EMBEDDING_MODEL, RERANKING_MODEL]) await fetchModel(modelsDir, model);
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
