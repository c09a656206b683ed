import { hash } from 'node:crypto';
import t from 'tap';
import { EMBEDDING_MODEL } from '../../src/models/catalogue.ts';
import fitted from '../../src/models/encoder.weights.json' with { type: 'json' };
import reference from '../fixtures/encoder/reference.json' with { type: 'json' };
import { loadEncoder } from '../support/encoder.js';

const encoder = await loadEncoder((_graph, states) => [states.at(-1)]);

t.test('the tokens and the int8 vectors agree with the reference implementation', async (t) => {
  for (const { text, ids, vector } of reference) {
    t.same(encoder.tokenizer.encode(text), ids);
    const [[states]] = await encoder.read(text);
    const own = states.subarray(0, vector.length);
    const cosine =
      vector.reduce((sum, value, at) => sum + value * own[at], 0) / Math.hypot(...vector) / Math.hypot(...own);
    t.ok(cosine > 0.99, text.slice(0, 30), { cosine });
  }
});

t.test(
  'the version names the fitted weights, so that stored vectors and odds are made again when they change',
  async (t) => {
    t.equal(EMBEDDING_MODEL.version.split('/').at(-1), hash('sha256', JSON.stringify(fitted)).slice(0, 8));
  },
);
