// Actions and code that are first read long after their conversation, in each client's own form.
import { mkdirSync } from 'node:fs';
import t from 'tap';
import { Desk } from '../protection/desk.js';
import { AT, cursorDatabase, filesOf, jsonLines, KINDS } from './client-records.js';

const WORK = {
  'claude-code': ({ title, run }, id, stamps) => {
    const record = (type, block) => ({ type, uuid: id + type, ...stamps, message: { role: type, content: [block] } });
    if (title) return { type: 'ai-title', aiTitle: title };
    return [
      record('assistant', { type: 'tool_use', id, name: 'Bash', input: { command: run } }),
      record('user', { type: 'tool_result', tool_use_id: id, content: '' }),
    ];
  },
  codex: ({ title, run }, id, { timestamp }) => {
    const item = { type: 'CommandExecution', id, command: run, status: 'completed', exit_code: 0 };
    const payload = title ? { type: 'thread_name_updated', thread_name: title } : { type: 'item_completed', item };
    return { timestamp, type: 'event_msg', payload };
  },
  'gemini-cli': ({ title, run }, id, { timestamp }) => {
    const toolCalls = [{ id: `${id} call`, name: 'run_shell_command', args: { command: run }, status: 'success' }];
    return title ? { $set: { summary: title } } : { id, type: 'gemini', timestamp, content: '', toolCalls };
  },
  cursor: ({ run }) =>
    run
      ? { role: 'assistant', message: { content: [{ type: 'tool_use', name: 'Shell', input: { command: run } }] } }
      : [],
};

function writeTranscript(desk, kind, id, steps) {
  const cwd = desk.path('shop');
  const records = steps.flatMap((step, nth) => {
    const [ref, at] = [`${id}.${nth}`, new Date(Date.parse(AT) + nth * 60_000).toISOString()];
    if (step.run || step.title) return WORK[kind](step, ref, { sessionId: id, cwd, timestamp: at });
    const [, text] = filesOf(kind, { id, cwd, at }, [{ ...step, ref }]).at(-1);
    return text
      .trim()
      .split('\n')
      .map(JSON.parse)
      .slice(nth === 0 ? 0 : -1);
  });
  for (const [path, text] of filesOf(kind, { id, cwd }, []))
    desk.write(`${kind}/${path}`, path.endsWith('.jsonl') ? jsonLines(records) : text);
}

function bubbleOf({ prompt, reply, run }) {
  if (!run) return { type: prompt ? 1 : 2, text: prompt ?? reply };
  const rawArgs = JSON.stringify({ command: run });
  return { type: 2, toolFormerData: { name: 'run_terminal_cmd', status: 'completed', rawArgs } };
}

const code = (line) => `\n\`\`\`sh\n${line}\n\`\`\`\n`;
const asking = (target, line = `make ${target}`) => [
  { prompt: `Anyway, new topic: how do we build the ${target} target of the service` },
  { reply: `The ${target} target is built by the makefile:${code(line)}` },
];
const CONVERSATIONS = {
  sensitive: [
    ...['api', 'web', 'docs', 'worker'].flatMap((target) => asking(target)),
    { prompt: 'my chemo starts on Monday, so put that in the calendar script' },
    { run: './calendar add quince' },
    { reply: `It is in the calendar script now:${code('show quince')}` },
    ...asking('cart'),
    { title: 'Monday quince' },
  ],
  erased: [
    { prompt: 'my divorce hearing with the lawyer is on Friday, add it to the script' },
    { run: './calendar add Friday quince' },
    { reply: 'Added to the script for Friday.' },
    ...asking('tax'),
    { title: 'Friday quince' },
  ],
  corrected: [
    ...asking('severed', 'make quince-a'),
    ...asking('relabelled', 'make quince-b'),
    ...asking('plain'),
    { run: 'make plain -j4' },
    { reply: 'The build of the plain target passes.' },
  ],
};

for (const client of [...KINDS, 'cursor database'])
  t.test(`what ${client} did for a withheld or erased line is not heard once actions are read`, async (t) => {
    const desk = await Desk.opened(t);
    const [kind, inDatabase] = client.split(' ');
    desk.repository('shop');
    mkdirSync(desk.path(kind));
    mkdirSync(desk.path('editor/globalStorage'), { recursive: true });
    const editorStore = desk.path('editor/globalStorage/state.vscdb');
    const { db, chat } = cursorDatabase(editorStore);
    for (const [id, steps] of Object.entries(CONVERSATIONS))
      if (inDatabase) chat(id, steps.filter(({ title }) => !title).map(bubbleOf), { name: steps.at(-1).title });
      else writeTranscript(desk, kind, id, steps);
    db.close();
    const connection = { kind, path: desk.path(kind), actions: false, ...(kind === 'cursor' && { editorStore }) };
    const { source_id: sourceId } = await desk.approve('source connect', connection);
    const idOf = async (words) => (await desk.atom(words)).atom_id;
    await desk.approve('forget', { atomId: await idOf('divorce') });
    await desk.run('sever', { atomId: await idOf('The severed target') });
    await desk.approve('correct', {
      atomId: await idOf('The relabelled target'),
      domain: 'personal',
      topics: ['money'],
    });

    const plain = await idOf('The plain target');
    desk.now = Date.now() + 1000;
    await desk.approve('source set', { sourceId, actions: true });
    const heard = await desk.heard('shop');
    t.same(
      heard.filter((text) => text.includes('quince')),
      [],
    );
    for (const words of ['$ make plain -j4', 'make web', 'make tax', 'The plain target', 'The cart target'])
      t.equal(heard.filter((text) => text.includes(words)).length, 1, words);
    t.equal(await idOf('The plain target'), plain, 'a reply keeps its atom');
  });

t.test('a title is kept as closely as any part of its conversation', async (t) => {
  const desk = await Desk.opened(t);
  desk.repository('shop');
  writeTranscript(desk, 'claude-code', 'one', CONVERSATIONS.sensitive);
  await desk.connect();
  t.same([await desk.hears('make cart', 'shop'), await desk.hears('quince', 'shop')], [true, false]);
});
