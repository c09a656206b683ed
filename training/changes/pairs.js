import { dot } from '../../src/memory/vector-rows.ts';
import { embeddingOf, embeddingOutputs } from '../../src/models/embedding.ts';
import { isStatement, subjectOf, tellsOfChange, withPlainSign } from '../../src/text/changes.ts';
import { kindOddsOf } from '../../src/text/kinds/by-words.ts';
import { kindOddsIn } from '../../src/text/kinds/odds.ts';
import { loadEncoder } from '../../test/support/encoder.js';

/** Makes a function that reads two statements as the daemon would: by their `meaning` with the model, and by their `words`. */
export async function pairReader() {
  const encoder = await loadEncoder(embeddingOutputs);
  const known = new Map();
  const read = async (text) => {
    if (!known.has(text)) {
      const { vector, odds } = embeddingOf(await encoder.read(text));
      known.set(text, {
        vector,
        subject: subjectOf(text),
        meaning: withPlainSign(kindOddsOf(text, kindOddsIn(odds)), text),
        words: withPlainSign(kindOddsOf(text), text),
      });
    }
    return known.get(text);
  };
  return async (first, second) => {
    const [earlier, later] = [await read(first), await read(second)];
    const by = (search) => ({
      ...{ earlier: earlier.subject, later: later.subject },
      change: later[search].change,
      passes: isStatement(earlier[search].states) && tellsOfChange(later[search], later.subject.terms.size),
      cosine: search === 'meaning' ? dot(earlier.vector, later.vector) : undefined,
    });
    return { meaning: by('meaning'), words: by('words') };
  };
}
