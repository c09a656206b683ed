import fc from 'fast-check';
import t from 'tap';
import { periodsIn } from '../../src/recall/periods.ts';
import { splitIntoPassages } from '../../src/text/passages.ts';
import { indexTerms } from '../../src/text/terms.ts';

t.test('a short message stays whole, and a blank one gives nothing', async (t) => {
  t.same(splitIntoPassages(' One.\n\nTwo. '), ['One.\n\nTwo.']);
  t.same(splitIntoPassages(' \n\t'), []);
});

t.test('a long message is cut at a paragraph before a sentence, and at a sentence before a word', async (t) => {
  const paragraph = 'This sentence is here to take up room. '.repeat(9).trim();
  t.same(splitIntoPassages(`${paragraph}\n\n${paragraph}`), [paragraph, paragraph]);
  t.same(new Set(splitIntoPassages(`${paragraph} `.repeat(5)).map((passage) => passage.slice(-5))), new Set(['room.']));
  t.same(new Set(splitIntoPassages('今日は晴れです。'.repeat(200)).map((passage) => passage.at(-1))), new Set(['。']));
});

t.test('cutting loses only white space, and breaks no character', async (t) => {
  const piece = fc.constantFrom('word ', 'x'.repeat(91), '😀'.repeat(77), '. ', '\n\n', '語。', ' '.repeat(300));
  const sound = (pieces) => {
    const passages = splitIntoPassages(pieces.join(''));
    const whole = passages.join('').replace(/\s/g, '') === pieces.join('').replace(/\s/g, '');
    return whole && passages.every((passage) => passage && passage.length <= 600 && passage.isWellFormed());
  };
  t.doesNotThrow(() => fc.assert(fc.property(fc.array(piece, { maxLength: 60, size: 'max' }), sound), { seed: 1 }));
});

t.test('a text holds the terms of the other ways to write it', async (t) => {
  for (const [text, asked] of [
    ['We were deploying', 'deploys'],
    ['I bought it', 'buy'],
    ['favourite colour', 'favorite color'],
    ['Café in Łódź', 'cafe lodz'],
    ["Ana's", 'ana'],
    ['getUserProfile()', 'user profile'],
    ['MAX_RETRY_COUNT', 'maxRetryCount'],
    ['GitHub', 'github'],
    ['src/billing/invoice.ts', 'invoice'],
    ['来週東京に引っ越します', '東京'],
    ['我养了一只猫', '猫'],
    ['서울에서 살아요', '서울'],
    ['ＡＰＩを使う', 'api'],
  ]) {
    const terms = indexTerms(asked);
    t.ok(terms.length > 0 && terms.every((term) => indexTerms(text).includes(term)), `${asked} finds ${text}`);
  }
});

t.test('grammar gives no terms, and languages named by a letter stay apart', async (t) => {
  t.same(indexTerms("What is it that they don't have?"), []);
  t.same(indexTerms('C, C++, C# and Go'), ['c', 'c++', 'c#', 'go']);
});

t.test('dates are read as periods of the past', async (t) => {
  const now = new Date(2026, 2, 11, 12).getTime();
  const day = (time) => new Date(time).toLocaleDateString('sv');
  const read = (text) => periodsIn(text, now).map(({ from, to }) => `${day(from)} ${day(to)}`);
  t.same(read('what did we decide yesterday?'), ['2026-03-10 2026-03-11']);
  t.same(read('the call on 3 May 2025'), ['2025-05-03 2025-05-04']);
  t.same(read('where was I in June?'), ['2025-06-01 2025-07-01']);
  t.same(read('what broke on Friday?'), ['2026-03-06 2026-03-07']);
  t.same(read('trips in 2024'), ['2024-01-01 2025-01-01']);
  t.same(read('two weeks ago'), ['2026-02-22 2026-03-01']);
  t.same(read('in the past 3 days'), ['2026-03-08 2026-03-11']);
  t.same(read('may I use port 8080 now, for 3 days?'), []);
});
