import { appendFileSync, mkdirSync, mkdtempSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import fc from 'fast-check';
import t from 'tap';
import { READERS } from '../../src/sources/readers.ts';
import { AT, cursorDatabase, filesOf, jsonLines, KINDS } from './client-records.js';

const root = mkdtempSync('/tmp/dory-');
t.teardown(() => rmSync(root, { recursive: true }));

function write(name, content) {
  mkdirSync(dirname(join(root, name)), { recursive: true });
  writeFileSync(join(root, name), content);
  return join(root, name);
}

function read(kind, path, bookmark = null, options = {}) {
  const steps = [...READERS[kind].read({ root, path, bookmark, watched: true, options })];
  return {
    said: steps.flatMap(({ items }) => items.flatMap(({ role, text }) => (text === '' ? [] : `${role}: ${text}`))),
    causes: steps.flatMap(({ problems }) => problems.map(({ cause }) => cause)),
    bookmark: JSON.parse(JSON.stringify(steps.at(-1)?.bookmark ?? null)),
  };
}

const words = fc.string({ unit: 'grapheme', maxLength: 40 }).map((text) => `Say ${text.replaceAll('<', '')}.`);
const turns = fc.array(
  fc.oneof(
    ...['prompt', 'reply', 'output'].map((key) => fc.record({ [key]: words })),
    fc.record({ call: fc.record({ command: words }) }),
  ),
  { maxLength: 12 },
);
const saidIn = (given) =>
  given.flatMap(({ prompt, reply }) => (prompt ? `person: ${prompt}` : reply ? `assistant: ${reply}` : []));
const same = (found, wanted) => JSON.stringify(found) === JSON.stringify(wanted);

/** Values made of the formats' own keys and words, which reach further into a reader than random ones. */
const KEYS =
  `type role message content payload item text id cwd input arguments args toolCalls attachment origin timestamp
  sessionId displayContent command path workdir source receiver_thread_ids $patch display ts project`.split(/\s+/);
const VALUES =
  `user assistant gemini text tool_use attachment event_msg item_completed UserMessage AgentMessage session_meta
  response_item function_call CommandExecution file:// /a\0b <user_query> __proto__`.split(/\s+/);
const { record: noise } = fc.letrec((tie) => ({
  record: fc.dictionary(fc.constantFrom(...KEYS), tie('value'), { maxKeys: 8 }),
  value: fc.oneof(
    { maxDepth: 4 },
    fc.constantFrom(...VALUES, null, 1e300, -1, true),
    tie('record'),
    fc.array(tie('value'), { maxLength: 2 }),
  ),
}));

for (const kind of KINDS) {
  const transcriptOf = (given) => filesOf(kind, { id: 's' }, given).at(-1);

  t.test(`${kind}: any conversation, saved any way and cut anywhere, gives its turns once`, async (t) => {
    const saved = {
      start: fc.constantFrom('', '\ufeff', '\n'),
      end: fc.constantFrom('\n', '\r\n', '\n \n'),
      cut: fc.nat(),
    };
    const property = fc.property(turns, fc.record(saved), (given, { start, end, cut }) => {
      const [name, text] = transcriptOf(given);
      const bytes = Buffer.from(start + text.replaceAll('\n', end));
      const at = cut % (bytes.length + 1);
      const path = write(name, bytes.subarray(0, at));
      const first = read(kind, path);
      appendFileSync(path, bytes.subarray(at));
      const second = read(kind, path, first.bookmark);
      // A whole line that lacks only its newline is given at once, and again with it.
      const both = [
        [...first.said, ...second.said],
        [...first.said.slice(0, -1), ...second.said],
      ];
      const again = read(kind, path, second.bookmark);
      return (
        both.some((said) => same(said, saidIn(given))) && same([first.causes, second.causes, again.said], [[], [], []])
      );
    });
    t.doesNotThrow(() => fc.assert(property, { seed: 7, numRuns: 80 }));
  });

  t.test(`${kind}: a file that is written anew is read from its top`, async (t) => {
    const property = fc.property(turns, turns, (before, after) => {
      const [name, text] = transcriptOf([{ prompt: 'Before.' }, ...before]);
      const { bookmark } = read(kind, write(name, text));
      const given = [{ prompt: 'Latter.' }, ...after];
      return same(read(kind, write(name, transcriptOf(given)[1]), bookmark).said, saidIn(given));
    });
    t.doesNotThrow(() => fc.assert(property, { seed: 7, numRuns: 30 }));
  });

  t.test(`${kind}: records of any shape throw nothing`, async (t) => {
    const [name, text] = transcriptOf([{ prompt: 'Typed.' }, { call: { path: 'a' } }, { reply: 'Replied.' }]);
    const real = text
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    const mixed = fc.tuple(fc.constantFrom({}, ...real), noise).map(([record, more]) => ({ ...record, ...more }));
    const property = fc.property(fc.array(mixed, { minLength: 10, maxLength: 20 }), (records) => {
      const history = kind === 'claude-code' ? read(kind, write('history.jsonl', jsonLines(records))).causes : [];
      return same([read(kind, write(name, jsonLines(records))).causes, history], [[], []]);
    });
    t.doesNotThrow(() => fc.assert(property, { seed: 7, numRuns: 60 }));
  });
}

t.test("any chat in Cursor's database gives its turns", async (t) => {
  const editorStore = join(root, 'state.vscdb');
  const { db, chat } = cursorDatabase(editorStore);
  t.teardown(() => db.close());
  db.exec('PRAGMA synchronous = OFF');
  const property = fc.property(turns, noise, (given, more) => {
    const bubbleOf = ({ prompt, reply, call, output }) => ({
      ...more,
      ...{ type: prompt ? 1 : 2, text: prompt ?? reply ?? '', toolFormerData: { params: call, result: output } },
    });
    chat('c', given.map(bubbleOf));
    return same(read('cursor', `${editorStore}#c`, null, { editorStore }).said, saidIn(given));
  });
  t.doesNotThrow(() => fc.assert(property, { seed: 7, numRuns: 30 }));
});

t.test("in Cursor's database, what cannot be read is reported, and an older chat's tools count", async (t) => {
  const editorStore = join(root, 'other.vscdb');
  const { db, put, chat } = cursorDatabase(editorStore);
  t.teardown(() => db.close());
  const found = (id) => read('cursor', `${editorStore}#${id}`, null, { editorStore });
  const set = (key, value) => db.prepare('INSERT INTO cursorDiskKV VALUES (?, ?)').run(key, value);
  chat(
    'c',
    ['One.', 'Two.', 'Three.'].map((text) => ({ type: 1, text })),
  );
  put('bubbleId:c:b2', { type: '1', text: 'Three.' });
  set('bubbleId:c:b0', null);
  set('bubbleId:c:b1', '{"type":1,"text":"Tw');
  t.strictSame(found('c'), { said: ['person: Three.'], causes: ['not_json'], bookmark: null });
  set('composerData:c', '{"fullConv');
  t.strictSame(found('c').causes, ['not_json']);
  put('composerData:c', { turns: ['b2'] });
  t.strictSame(found('c').causes, ['unknown_format']);
  set('composerData:c', null);
  put('composerData:draft', { name: 'Not yet begun' });
  t.strictSame([found('c').causes, found('draft').causes], [[], []]);

  const toolFormerData = { rawArgs: '{"target_file":"/gone/journal/a.md"}', result: 'dis_abcdefghjkmnpq' };
  put('composerData:older', { conversation: [{ bubbleId: 'a', type: 2, text: 'Read.', toolFormerData }] });
  const [{ items }] = READERS.cursor.read({ root, path: `${editorStore}#older`, options: { editorStore } });
  t.hasStrict(items[0].shown, { paths: ['/gone/journal/a.md'], disclosures: ['dis_abcdefghjkmnpq'] });
});

t.test('a history keeps prompts that begin like a path, and drops commands and placeholders', async (t) => {
  const typed = [
    '/etc/hosts is wrong.',
    '/compact',
    '!ls',
    'See [Image #1] this [Pasted text #2 +9 lines]',
    '[Pasted Content 2000 chars]',
  ];
  const path = write(
    'history.jsonl',
    jsonLines(typed.map((text) => ({ session_id: 'gone', ts: Date.parse(AT) / 1000, text }))),
  );
  t.same(read('codex', path).said, ['person: /etc/hosts is wrong.', 'person: See  this']);
});

t.test('long lines are read, and one past the limit costs only itself', async (t) => {
  const [name, text] = filesOf('claude-code', { id: 'long' }, [
    { output: 'x'.repeat(5 << 20) },
    { prompt: 'First.' },
  ]).at(-1);
  const path = write(name, text);
  truncateSync(path, text.length + (66 << 20));
  appendFileSync(
    path,
    `\n${filesOf('claude-code', { id: 'long' }, [{ prompt: 'y'.repeat(1_000_001) }, { prompt: 'Last.' }])[0][1]}`,
  );
  const { said, causes, bookmark } = read('claude-code', path);
  t.same(
    [said, causes],
    [
      ['person: First.', 'person: Last.'],
      ['too_long', 'too_long'],
    ],
  );
  t.same(read('claude-code', path, bookmark).said, []);
});
