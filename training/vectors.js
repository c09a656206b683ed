import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { deserialize, serialize } from 'node:v8';
import { EMBEDDING_MODEL } from '../src/models/catalogue.ts';
import { Embedder } from '../src/models/embedder.ts';

const CACHE = join(import.meta.dirname, '../.cache/training', `${encodeURIComponent(EMBEDDING_MODEL.version)}.vectors`);
const BATCH = 256;

/** A map from text to vector that holds at least these texts. It is kept between runs. */
export async function embedAll(modelsDir, texts) {
  const vectors = existsSync(CACHE) ? deserialize(readFileSync(CACHE)) : new Map();
  const missing = [...new Set(texts)].filter((text) => !vectors.has(text));
  if (missing.length === 0) return vectors;

  const embedder = new Embedder(modelsDir);
  for (let from = 0; from < missing.length; from += BATCH) {
    const batch = missing.slice(from, from + BATCH);
    for (const [at, vector] of (await embedder.embedPassages(batch)).entries()) vectors.set(batch[at], vector);
  }
  await embedder.close();
  mkdirSync(dirname(CACHE), { recursive: true });
  writeFileSync(CACHE, serialize(vectors));
  return vectors;
}

/** The whole words that the embedding model knows. */
export function vocabulary(modelsDir) {
  const tokenizer = JSON.parse(readFileSync(join(modelsDir, EMBEDDING_MODEL.name, EMBEDDING_MODEL.tokenizer.path)));
  return Object.keys(tokenizer.model.vocab).filter((word) => /^[a-z]{4,}$/.test(word));
}
