import { appendFileSync, truncateSync } from 'node:fs';
import fc from 'fast-check';
import t from 'tap';
import { readDate } from '../../src/sources/dates.ts';
import { interchangeMessage } from '../../src/sources/interchange.ts';
import { readJsonLines } from '../../src/sources/json-lines.ts';
import { eventually, PASSPHRASE, Scratch } from '../support/scratch.js';

process.env.TZ = 'UTC';
const dory = await Scratch.onboarded(t);
const line = (message) => `${JSON.stringify(message)}\n`;

function readAll(path, growing = false, bookmark = null) {
  const all = { items: [], problems: [], bookmark };
  for (const step of readJsonLines(path, bookmark, { message: interchangeMessage, growing })) {
    all.items.push(...step.items);
    all.problems.push(...step.problems);
    all.bookmark = step.bookmark;
  }
  return all;
}

t.test('a malformed line is reported by number while the rest is imported', async (t) => {
  const lines = [
    '{"text":"Good one."}',
    '{"text":"cut off',
    '',
    '["not","an","object"]',
    '{"body":"wrong field"}',
    '{"text":"x","role":"narrator"}',
    '{"text":"x","at":"01/02/2026"}',
    '{"text":"x","speaker":{}}',
    JSON.stringify({ text: 'x'.repeat(1_000_001) }),
    '{"text":"Good two."}',
  ];
  const answer = await dory.person(`import ${dory.write('mixed.jsonl', lines.join('\n'))} --domain work`);
  t.hasStrict(answer, { messages: 2, added: 2, skipped: 7, finished: true });
  t.same(
    answer.problems.map(({ line, cause }) => `${line} ${cause}`),
    ['2 not_json', '4 not_an_object', '5 no_text', '6 bad_role', '7 ambiguous_date', '8 bad_field', '9 too_long'],
  );
  t.same(await dory.listed(), ['Good one.', 'Good two.']);

  dory.write('mixed.jsonl', [lines[0], '{"text":"Mended."}', lines.at(-1)].join('\n'));
  t.hasStrict(await dory.person('import mixed.jsonl'), { source_id: answer.source_id, added: 1, known: 2, skipped: 0 });
});

t.test('an import that adds nothing says why, and leaves no source', async (t) => {
  const before = (await dory.ask('source status')).sources.length;
  const files = [
    ['', /is empty/],
    ['text,role\nA table,person', /Line 1: It is not valid JSON/],
    ['[\n  {"body": "pretty"}, {"body": "printed"}\n]', /It has no "text"/],
    [Buffer.from('\ufeff{"text":"a"}', 'utf16le'), /UTF-8/],
  ];
  for (const [content, message] of files) {
    const result = await dory.dory(`import ${dory.write('nothing.jsonl', content)} --passphrase-stdin`, {
      input: PASSPHRASE,
    });
    t.match(result, { code: 1, error: { code: 'IMPORT_EMPTY', message } });
  }
  t.equal((await dory.ask('source status')).sources.length, before);
  t.match((await dory.dory('import missing.jsonl')).error, { code: 'SOURCE_UNREADABLE' });
});

t.test('importing a file again as contained takes its atoms out of reach', async (t) => {
  await dory.person('import mixed.jsonl --contained');
  t.same(await dory.listed(), []);
  dory.write('mixed.jsonl', line({ text: 'Another export under the same name.' }));
  await dory.person('import mixed.jsonl --no-contained');
  t.same(await dory.listed(), ['Another export under the same name.']);
});

t.test('--watch follows added lines, and --no-wait carries on across a restart', async (t) => {
  const path = dory.write('live.jsonl', line({ text: 'At first.' }));
  await dory.person(`import ${path} --watch --domain work`);
  appendFileSync(path, line({ text: 'Added later.' }));
  t.ok(await eventually(async () => (await dory.listed()).includes('Added later.')));

  const before = (await dory.ask('status')).atoms;
  const many = Array.from({ length: 4000 }, (_, id) => ({
    id,
    conversation: 'long',
    text: `Release ${id} went out. ${'More. '.repeat(9)}`,
  }));
  t.equal((await dory.import(many, '--no-wait --domain work')).finished, false);
  await dory.ask('daemon restart');
  await dory.idle();
  t.equal((await dory.ask('status')).atoms, before + 4000);
});

t.test('containing a source while it is being read covers what is still to come', async (t) => {
  const many = Array.from({ length: 3000 }, (_, id) => ({ project: `/srv/${id}`, text: `Tapir build ${id} passed.` }));
  const { source_id } = await dory.import(many, '--no-wait --domain work');
  await dory.raw({ verb: 'source set', input: { sourceId: source_id, contained: true } });
  await dory.idle();
  t.same(await dory.recalled('tapir'), []);
});

t.test('an erasure that is cut short is finished after the restart', async (t) => {
  const { sources } = await dory.ask('source status');
  const left = (await dory.ask('status')).atoms - sources.at(-1).atoms;
  const erasing = dory.person(`forget --source ${sources.at(-1).source_id}`).catch(() => {});
  const { pid } = await eventually(async () => {
    const { answer } = await dory.raw({ verb: 'status' });
    return answer.atoms < left + 3000 && answer;
  });
  process.kill(pid, 'SIGKILL');
  await erasing;
  await dory.ask('daemon start');
  t.ok(await eventually(async () => (await dory.ask('status')).atoms === left));
});

t.test('credentials are removed from text and metadata before the store sees them', async (t) => {
  const token = `gh${'p_'}${'a1B2c3D4e5'.repeat(4).slice(0, 36)}`;
  await dory.import(
    [{ id: token, conversation: token, speaker: token, title: token, text: `The okapi token is ${token}` }],
    '--domain work',
  );
  await dory.person(['remember', `The okapi uses ${token}`]);
  await dory.recalled(`okapi ${token}`);
  const everything = JSON.stringify([
    await dory.person('recall okapi --reveal'),
    await dory.person('ledger list --reveal'),
  ]);
  t.match(everything, 'The okapi token is [secret]');
  t.notMatch(everything, token);
});

t.test('dates as people write them', async (t) => {
  const moment = Date.parse('2026-03-14T09:30:00Z');
  const spellings = [
    '2026-03-14T10:30:00+01:00',
    '2026-03-14 09:30',
    '2026/03/14 09:30:00',
    '14/03/2026 09:30',
    '14.03.2026 09:30',
  ];
  const more = [
    '3/14/2026 9:30 AM',
    'March 14, 2026 9:30am',
    'Sat, 14 Mar 2026 09:30:00 GMT',
    moment,
    moment / 1000,
    `${moment / 1000}`,
  ];
  for (const spelling of [...spellings, ...more]) t.equal(readDate(spelling), moment, String(spelling));
  t.equal(readDate('2026-03-14'), Date.parse('2026-03-14T00:00:00Z'));
  for (const wrong of ['2026-02-30T09:30:00Z', 'yesterday', 'March 14', 42, true])
    t.throws(() => readDate(wrong), { reason: 'bad_date' });
});

t.test('a line past the limit is skipped without being held', async (t) => {
  const path = dory.write('giant.jsonl', '');
  truncateSync(path, 65 << 20);
  appendFileSync(path, `\n${line({ text: 'After it.' })}`);
  t.match(readAll(path), { items: [{ text: 'After it.' }], problems: [{ line: 1, cause: 'too_long' }] });
});

t.test('any messages, saved any way and read in any steps, come back the same', async (t) => {
  const text = fc.string({ unit: 'grapheme', minLength: 1 }).filter((each) => each.trim() !== '');
  const saved = fc.record({
    texts: fc.array(
      fc.tuple(text, fc.constantFrom(1, 1, 20_000)).map(([each, times]) => each.repeat(times)),
      { minLength: 1, maxLength: 8 },
    ),
    start: fc.constantFrom('', '\ufeff', '\n\n'),
    between: fc.constantFrom('\n', '\r\n', '\r', '\n \n', '\t\r\n'),
    key: fc.constantFrom('text', 'Text', 'TEXT'),
    cut: fc.double({ min: 0, max: 1, noNaN: true }),
  });
  const property = fc.property(saved, ({ texts, start, between, key, cut }) => {
    const bytes = Buffer.from(start + texts.map((each) => JSON.stringify({ [key]: each })).join(between));
    const at = Math.floor(bytes.length * cut);
    const path = dory.write('property.jsonl', bytes.subarray(0, at));
    const first = readAll(path, true);
    appendFileSync(path, bytes.subarray(at));
    const second = readAll(path, true, first.bookmark);
    const stepped = new Set([...first.items, ...second.items].map((item) => item.text));
    const whole = readAll(path).items.map((item) => item.text);
    return (
      String(whole) === String(texts) &&
      texts.every((each) => stepped.has(each)) &&
      first.problems.length + second.problems.length === 0
    );
  });
  t.doesNotThrow(() => fc.assert(property, { seed: 7, numRuns: 60 }));
});
