// The encoder's output for many texts, kept on disk, since 100,000 of them take many minutes.
import { appendFileSync, existsSync, mkdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { EMBEDDING_MODEL } from '../../src/models/catalogue.ts';
import { Embedder } from '../../src/models/embedder.ts';
import { digest } from '../../src/text/statement.ts';
import { MODELS, ROOT } from '../../test/support/scratch.js';

const FILE = join(ROOT, '.cache/speed', `embeddings-${digest(EMBEDDING_MODEL.version)}.txt`);
const base64 = ({ buffer }) => Buffer.from(buffer).toString('base64');
const bytesOf = (text) => Uint8Array.from(Buffer.from(text, 'base64'));

/** Makes a function that gives the embedding of any of these texts. */
export async function embeddingsOf(texts) {
  mkdirSync(dirname(FILE), { recursive: true });
  const lines = existsSync(FILE) ? readFileSync(FILE, 'latin1').trim().split('\n') : [];
  const known = new Map(lines.map((line) => line.split(' ')).map(([key, ...fields]) => [key, fields]));
  const missing = [...new Set(texts)].filter((text) => !known.has(digest(text)));
  if (missing.length > 0) console.error(`Embedding ${missing.length} texts, once.`);
  const embedder = new Embedder(MODELS);
  const work = async (embed) => {
    for (let text = missing.pop(); text !== undefined; text = missing.pop()) {
      const { vector, odds } = await embed(text);
      known.set(digest(text), [base64(vector), base64(odds)]);
      appendFileSync(FILE, `${digest(text)} ${base64(vector)} ${base64(odds)}\n`);
    }
  };
  const ways = [(text) => embedder.embedUrgently(text), (text) => embedder.embedPassage(text)];
  await Promise.all([...ways, ...ways].map(work));
  await embedder.close();
  return (text) => {
    const [vector, odds] = known.get(digest(text)).map(bytesOf);
    return { vector: new Float32Array(vector.buffer), odds };
  };
}
