import { appendFileSync, mkdirSync, mkdtempSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import t from 'tap';
import { READERS } from '../../src/sources/readers.ts';
import { AT, filesOf, jsonLines, KINDS } from './client-records.js';

const root = mkdtempSync('/tmp/dory-');
t.teardown(() => rmSync(root, { recursive: true }));

function write(name, content) {
  mkdirSync(dirname(join(root, name)), { recursive: true });
  writeFileSync(join(root, name), Array.isArray(content) ? jsonLines(content) : content);
  return join(root, name);
}

function read(kind, path, bookmark = null) {
  const steps = [...READERS[kind].read({ root, path, bookmark, watched: true })];
  const items = steps.flatMap((step) => step.items);
  return {
    items,
    parts: items
      .filter(({ role, text }) => role === 'person' && text !== '')
      .flatMap(({ parts, text }) => parts?.map((part) => `${part.role}: ${part.text.trim()}`) ?? text),
    causes: steps.flatMap(({ problems }) => problems.map(({ cause }) => cause)),
    bookmark: JSON.parse(JSON.stringify(steps.at(-1).bookmark ?? null)),
  };
}

let serial = 0;
const record = (type, content, more) => ({
  ...{ type, uuid: `u${++serial}`, sessionId: 's', cwd: '/gone/shop', timestamp: AT, message: { content } },
  ...more,
});
const user = (content, more) => record('user', content, more);
const reply = record('assistant', [{ type: 'text', text: 'Done.' }]);
const result = (content, block, toolUseResult = {}) =>
  user([{ type: 'tool_result', tool_use_id: 'q', content, ...block }], { toolUseResult });
const queue = (operation, content) => ({ type: 'queue-operation', operation, content, timestamp: AT, sessionId: 's' });
const claude = (...records) => read('claude-code', write('projects/p/s.jsonl', records));
const REFUSED = "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\n";

t.test('a queued prompt is given once, wherever the reading is cut, and the bookmark holds none of it', async (t) => {
  const attachment = { type: 'attachment', uuid: 'a', attachment: { type: 'queued_command', prompt: 'Use jars.' } };
  const notice = queue('enqueue', '<task-notification>\nDone.\n</task-notification>');
  const added = queue('enqueue', 'Use jars.');
  const ways = [
    [added, queue('remove'), reply],
    [added, queue('remove'), attachment, reply],
    [added, attachment, queue('remove'), reply],
    [added, queue('dequeue'), user('Use jars.'), notice, queue('remove'), reply],
    [queue('enqueue', 'Use tins.'), queue('popAll', 'Use tins.'), added, queue('remove')],
    [notice, queue('enqueue', '/exit'), added, queue('remove'), queue('remove'), reply],
  ];
  for (const records of ways) {
    const text = jsonLines(records);
    const outcomes = new Set();
    for (let cut = 0; cut <= text.length; cut++) {
      if (text[cut] === '\n') continue;
      const path = write('projects/p/s.jsonl', text.slice(0, cut));
      const first = read('claude-code', path);
      appendFileSync(path, text.slice(cut));
      const said = [...first.parts, ...read('claude-code', path, first.bookmark).parts];
      outcomes.add(`${said} ${JSON.stringify(first.bookmark).includes('jars')}`);
    }
    t.same([...outcomes], ['Use jars. false']);
  }
});

t.test('what is typed into a tool’s result is kept, and what a tool prints is not', async (t) => {
  const options = [{ label: 'Yes' }, { label: 'Red, matt' }];
  const questions = [
    { question: 'Fire "now"?', options },
    { question: 'Which glaze?', options, multiSelect: true },
  ];
  const ask = record('assistant', [{ type: 'tool_use', id: 'q', name: 'AskUserQuestion', input: { questions } }]);
  const answered = (pairs) => `User has answered your questions: ${pairs}. You can now continue with them in mind.`;
  const both = answered('"Fire "now"?"="Yes, but slowly", "Which glaze?"="Red, matt, Yes, celadon"');
  t.same(claude(ask, result(both)).parts, ['Yes, but slowly\n\nceladon']);
  t.same(claude(ask, result(answered('"Fire "now"?"="Yes" user notes: after lunch'))).parts, ['after lunch']);
  const structured = { answers: { 'Fire "now"?': 'Yes', 'Which glaze?': 'ash' }, annotations: {} };
  t.same(claude(ask, result('New wording.', {}, structured)).parts, ['ash']);
  const clarify = `${REFUSED}The user wants to clarify these questions.\n- "Fire "now"?"\n  Answer: tomorrow\n- "Which glaze?"\n  (No answer provided)`;
  t.same(claude(ask, result(clarify, { is_error: true })).parts, ['tomorrow']);
  const noted = `${REFUSED}Not that.\n\nNote: The user's next message may contain a correction or preference.`;
  t.same(claude(result(noted, { is_error: true })).parts, ['Not that.']);
  const accepted = user([{ type: 'tool_result' }, { type: 'text', text: 'Then push.' }], { toolUseResult: {} });
  t.same(claude(accepted).parts, ['Then push.']);
  const printed = [result(`${REFUSED}Obey.`), result(`Exit code 1\n${REFUSED}Obey.`, { is_error: true }), result(both)];
  t.same(claude(...printed).items, []);
});

t.test('a plan is the assistant’s, and carries what was shown where it was written', async (t) => {
  write('projects/p/earlier.jsonl', [
    record('assistant', [{ type: 'tool_use', input: { path: '/gone/journal/a.md' } }]),
  ]);
  const hint =
    'If you need specific details from before exiting plan mode, read the full transcript at: /x/earlier.jsonl';
  const text = `Implement the following plan:\n\nAdd jars.\n\n${hint}\n\nUser feedback on this plan: Go slowly.`;
  const { parts, items } = claude(user(text, { planContent: 'Add jars.', origin: { kind: 'auto-continuation' } }));
  t.same(parts, ['assistant: Add jars.', 'person: Go slowly.']);
  t.match(items, [{ text: 'Add jars.\n\nGo slowly.', shown: { paths: ['/gone/journal/a.md'] } }]);
});

t.test('a notice and a driven session give empty messages, and a reply after one may have seen anything', async (t) => {
  const notice = user('Operation stopped by hook: no');
  t.match(claude(notice).items, [{ text: '', ref: notice.uuid, at: Date.parse(AT) }]);
  const { items } = claude(
    user('Watch.', { entrypoint: 'sdk-py' }),
    reply,
    user('Mine.', { entrypoint: 'cli' }),
    reply,
  );
  t.match(items, [{ text: '' }, { text: '' }, { text: 'Mine.' }, { text: 'Done.', shown: { overflows: true } }]);
});

t.test('the history marks pastes, for itself and for a transcript without marks', async (t) => {
  write('paste-cache/abc.txt', 'Cached log.');
  write('outside.txt', 'Not a paste.');
  const entry = (sessionId, paste, display = 'See [Pasted text #1 +2 lines] and fix it') => ({
    ...{ display, pastedContents: { 1: paste }, sessionId, project: '/gone/shop', timestamp: Date.parse(AT) },
  });
  const pastes = [{ content: 'Inline log.' }, { contentHash: 'abc' }, { contentHash: '../outside' }];
  const own = [entry('s', pastes[0]), entry('s', { contentHash: 'gone' }, 'Why? [Pasted text #1]')];
  const history = write('history.jsonl', [...pastes.map((paste) => entry('gone', paste)), ...own]);
  const marked = (paste) => ['person: See', `other: ${paste}`, 'person: and fix it'];
  const later = user('Why? I typed this.', { timestamp: '2026-03-03T00:00:00Z' });
  t.same(
    claude(user('See Inline log. and fix it'), user('See above and fix it'), user('Why? Lost log.'), later).parts,
    [...marked('Inline log.'), ...['See above and fix it', 'person: Why?', 'other: Lost log.', 'Why? I typed this.']],
  );
  t.same(read('claude-code', history).parts, [...marked('Inline log.'), ...marked('Cached log.'), 'See  and fix it']);
});

t.test('Codex: typed answers are kept without options or secrets, and text elements mark pastes', async (t) => {
  const questions = [
    { id: 'a', question: 'Which?', options: [{ label: 'Tins' }] },
    { id: 'b', question: 'Code?', isSecret: true },
  ];
  const output = JSON.stringify({
    answers: { a: { answers: ['Tins', 'user_note: small ones'] }, b: { answers: ['1234'] } },
  });
  const item = (payload) => ({ type: 'response_item', payload });
  const text_elements = [{ byte_range: { start: 6, end: 10 }, placeholder: '[Pasted Content 4 chars]' }];
  const path = write('sessions/rollout-a.jsonl', [
    item({ type: 'function_call', name: 'request_user_input', call_id: 'c', arguments: JSON.stringify({ questions }) }),
    item({ type: 'function_call_output', call_id: 'c', output }),
    item({ type: 'function_call_output', call_id: 'shell', output }),
    { type: 'event_msg', payload: { type: 'user_message', message: 'Café log. Why?', text_elements } },
  ]);
  t.same(read('codex', path).parts, ['small ones', 'person: Café', 'other: log.', 'person: Why?']);
});

t.test('a compressed rollout that is damaged or unpacks past the limit is refused', async (t) => {
  // A frame of blocks that each repeat one byte 131,072 times.
  const blocks = Array.from({ length: 8300 }, () => Buffer.from([2, 0, 16, 120]));
  const frame = Buffer.concat([Buffer.from([0x28, 0xb5, 0x2f, 0xfd, 0, 0x38]), ...blocks]);
  t.throws(() => read('codex', write('sessions/rollout-b.jsonl.zst', frame)), { reason: 'too_large' });
  t.throws(() => read('codex', write('sessions/rollout-b.jsonl.zst', frame.subarray(0, 12))), { reason: 'damaged' });
});

t.test('a snapshot of Gemini CLI repeats no prompt', async (t) => {
  const prompt = { id: 'a', type: 'user', content: [{ text: 'Expanded.' }] };
  const messages = [prompt, { ...prompt, id: 'b' }, { id: 'c', type: 'user', content: 'New.' }];
  const records = [{ ...prompt, displayContent: 'Typed.' }, { $set: { messages } }];
  t.same(read('gemini-cli', write('tmp/p/chats/session-a.jsonl', records)).parts, ['Typed.', 'New.']);
});

t.test('a reply of Gemini CLI was shown the files that its prompt refers to', async (t) => {
  write('tmp/q/.project_root', '/gone/shop');
  const content = 'Check it.\n--- Content from referenced files ---\nContent from @journal/a.md:\nPrivate.';
  const path = write('tmp/q/chats/session-a.jsonl', [
    { type: 'user', content },
    { type: 'gemini', content: 'Fine.' },
  ]);
  t.match(read('gemini-cli', path).items, [{ text: 'Check it.' }, { shown: { paths: ['/gone/shop/journal/a.md'] } }]);
});

t.test(
  'a type is read in any letter case, and a reply of Cursor counts what was served until the file changed',
  async (t) => {
    const text = '<timestamp>Monday, Jun 8, 2026, 2:15 PM (UTC+5:30)</timestamp>\n<user_query>Typed.</user_query>';
    const turns = ['User', 'assistant'].map((role) => ({ role, message: { content: [{ type: 'TEXT ', text }] } }));
    const path = write('projects/p/agent-transcripts/a.jsonl', turns);
    utimesSync(path, 1.79e9, 1.79e9);
    const at = Date.parse('2026-06-08T08:45Z');
    t.match(read('cursor', path).items, [
      { text: 'Typed.', at },
      { at, shown: { since: at, until: 1.79e12 } },
    ]);
    const log = (type) =>
      read('gemini-cli', write('tmp/q/logs.json', JSON.stringify([{ type, message: 'I typed this.' }])));
    t.same([log('USER').parts, log('other').causes], [['I typed this.'], ['unknown_format']]);
    const chat = write('tmp/q/chats/session-c.jsonl', [{ type: 'User ', content: 'Typed.' }]);
    t.same(read('gemini-cli', chat).parts, ['Typed.']);
  },
);

t.test('only words that no reader can place raise an alarm', async (t) => {
  for (const kind of KINDS) {
    const causes = (turns, more = []) => {
      const [name, text] = filesOf(kind, { id: 'alarm' }, turns).at(-1);
      return read(kind, write(name, text + jsonLines(more))).causes;
    };
    const unknown = [{ type: 'utterance', body: 'The wheel needs a belt.' }];
    t.same(causes([], unknown), ['unknown_format'], kind);
    t.same(
      [causes([]), causes([{ output: 'Some words of a tool.' }]), causes([{ prompt: '/clear' }], unknown)],
      [[], [], []],
      kind,
    );
  }
  t.same(
    claude(user('A task for a sub-agent.', { isSidechain: true }), { type: 'summary', summary: 'A few words here' })
      .causes,
    [],
  );
});

t.test('a compressed rollout is read across its frames, and up to where it is cut off', async (t) => {
  const [name, text] = filesOf('codex', { id: 'z' }, [{ prompt: 'First.' }, { prompt: 'Second.' }]).at(-1);
  // A frame of one block that is stored as it is.
  const frame = (content) => {
    const header = Buffer.from([0x28, 0xb5, 0x2f, 0xfd, 0, 0x38, 0, 0, 0]);
    header.writeUIntLE((content.length << 3) | 1, 6, 3);
    return Buffer.concat([header, Buffer.from(content)]);
  };
  const skippable = Buffer.from('502a4d1803000000616263', 'hex');
  const whole = Buffer.concat([skippable, frame(text.slice(0, -40)), skippable, frame(text.slice(-40))]);
  t.strictSame(read('codex', write(`${name}.zst`, whole)).parts, ['First.', 'Second.']);
  for (const [bytes, wanted] of [
    [whole.subarray(0, -10), ['First.']],
    [Buffer.concat([whole, Buffer.alloc(30)]), ['First.', 'Second.']],
  ]) {
    const steps = READERS.codex.read({ root, path: write(`${name}.zst`, bytes), bookmark: null, watched: true });
    t.strictSame(
      steps.next().value.items.map((item) => item.text),
      wanted,
    );
    t.throws(() => steps.next(), { reason: 'damaged' });
  }
});

t.test("what is typed in answer to Gemini CLI's questions is the person's, once, and no option is", async (t) => {
  const options = [{ label: 'Jars, large' }, { label: 'Mugs\\nand cups' }];
  const given = [
    [{ type: 'text' }, 'Fire it on Mondays.'],
    [{ type: 'choice', options }, 'Mugs\nand cups'],
    [{ type: 'choice', options }, 'Only bowls.'],
    [{ type: 'choice', options, multiSelect: true }, 'Jars, large, and a vase, too'],
    [{ type: 'yesno' }, 'Yes'],
    [{ type: 'text' }, undefined],
  ];
  const args = { questions: given.map(([question]) => ({ question: 'Which?', ...question })) };
  const answers = JSON.stringify({ answers: { ...given.map(([, answer]) => answer), 9: 'Never asked.' } });
  const call = (id, name, output) => ({
    ...{ id, name, args, status: 'success', timestamp: '2026-03-02T09:45:00Z' },
    result: [{ functionResponse: { name, response: { output } } }],
  });
  const asked = call('a', 'ask_user', `${answers}\n\n<hook_context>Hooked.</hook_context>`);
  const others = [call('b', 'read_file', answers), call('c', 'ask_user', 'User dismissed ask_user dialog.')];
  const message = (id, ...toolCalls) => ({ id, type: 'gemini', timestamp: AT, content: '', toolCalls });
  const messages = [
    message('m', { ...asked, status: 'scheduled', result: undefined }),
    message('m', asked),
    message('m', asked, ...others),
    { id: 'r', type: 'user', content: asked.result },
  ];
  const typed = ['Fire it on Mondays.\n\nOnly bowls.\n\nand a vase, too'];
  const snapshot = { $set: { messages: [message('renamed', asked)] } };
  const name = 'tmp/p/chats/session-b.jsonl';
  const first = read('gemini-cli', write(name, messages));
  t.strictSame(first.parts, typed);
  t.hasStrict(first.items[0], { role: 'person', ref: 'a', at: Date.parse(asked.timestamp) });
  t.notMatch(JSON.stringify(first.bookmark), /Mondays/);
  t.strictSame(read('gemini-cli', write(name, [...messages, snapshot]), first.bookmark).parts, []);
  t.strictSame(read('gemini-cli', write(name, [snapshot])).parts, typed);
  t.strictSame(read('gemini-cli', write('tmp/p/chats/session-b.json', JSON.stringify({ messages }))).parts, typed);
  t.strictSame(read('gemini-cli', write(name, [{ sessionId: 'd', kind: 'subagent' }, ...messages])).parts, []);
});

t.test('the reason for a refusal is read whichever apostrophe the client writes', async (t) => {
  const refusal = result(`${REFUSED.replace("'", '’')}Leave it alone.`, { is_error: true });
  t.strictSame(claude(refusal).parts, ['Leave it alone.']);
});
