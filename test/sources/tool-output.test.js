import { rmSync } from 'node:fs';
import t from 'tap';
import { takeShown } from '../../src/sources/transcripts/session.ts';
import { noteOutput } from '../../src/sources/transcripts/tool-output.ts';
import { Hosted } from '../support/in-process.js';
import { AT, cursorDatabase, filesOf, hold, jsonLines, KINDS, personOf } from './client-records.js';

const ENTRY = 'The billing rewrite keeps slipping because the ledger service drops webhooks.';
const STOCK = 'Let me know if you have any questions. Thanks in advance for your help.';
const LICENCE = 'Permission is hereby granted, free of charge, to any person obtaining a copy of this software.';

const dory = await Hosted.onboarded(t);
const person = personOf(dory);
for (const kind of KINDS) await person.connect(kind);
const cwd = dory.path('shop');
const journal = dory.write('My Journal/today.md', `${ENTRY}\n\n${STOCK}\n\n${LICENCE}`);
dory.write('shop/README.md', LICENCE);
for (const folder of ['shop', 'My Journal']) await person.approved('source add-root', { folder: dory.path(folder) });

let count = 0;
const sentence = () => `The cart service uses queue number ${++count}.`;
const isHeard = async (text) => {
  t.ok(
    (await person.all()).some((atom) => atom.text === text),
    'it was kept',
  );
  return (await person.heard()).includes(text);
};
/** Holds a conversation with a reply on either side of these turns, and returns both. */
function converse(kind, turns, id = `${count}-chat`.padStart(8, '0')) {
  const [before, after] = [sentence(), sentence()];
  hold(dory, kind, { id, cwd }, [{ reply: before }, ...turns, { reply: after }]);
  return { before, after };
}
const searching = (output, command = 'grep -r billing ~') => [{ call: { command } }, { output }];

for (const kind of ['claude-code', 'codex', 'gemini-cli']) {
  t.test(`${kind}: output that names or quotes the journal contains the replies after it`, async (t) => {
    for (const turns of [
      searching(`${journal}:billing`),
      searching('./My Journal/today.md:3:billing', 'cd ~ && grep -rn billing .'),
      searching('../My Journal/today.md'),
      searching(`12:${ENTRY}`),
      searching(JSON.stringify({ output: `found\n${ENTRY.toUpperCase()}` })),
    ]) {
      const { before, after } = converse(kind, turns);
      t.same([await isHeard(before), await isHeard(after)], [true, false], turns[1].output);
    }
    const { after } = converse(kind, searching(`${STOCK}\n${LICENCE}\nGET /api/journal/entries`));
    t.ok(await isHeard(after), 'stock phrases, shared boilerplate and routes contain nothing');
  });
}

t.test('Cursor: a result in its database counts, and so does a reply that quotes', async (t) => {
  t.notOk(await isHeard(converse('cursor', [{ reply: `You wrote: "${ENTRY}"` }]).after));
  dory.write('editor/globalStorage/empty', '');
  const { db, chat } = cursorDatabase(dory.path('editor/globalStorage/state.vscdb'));
  t.teardown(() => db.close());
  const text = sentence();
  const result = JSON.stringify({ output: ENTRY });
  chat('stored', [
    { type: 2, toolFormerData: { rawArgs: '{}', result } },
    { type: 2, text },
  ]);
  t.notOk(await isHeard(text));
});

t.test("a sub-agent's output counts", async (t) => {
  const [[, lines]] = filesOf('claude-code', { id: 'parent', cwd }, searching(ENTRY));
  dory.write('claude-code/projects/p/parent/subagents/agent-1.jsonl', lines);
  t.notOk(await isHeard(converse('claude-code', [{ call: { prompt: 'Search.' } }], 'parent').after));
});

t.test('a journal that is connected later reaches back, though the transcript is gone', async (t) => {
  const line = 'Walking home along the river I decided to leave the orchestra before spring.';
  const { before, after } = converse('claude-code', searching(line), 'early');
  t.ok(await isHeard(after));
  rmSync(dory.path('claude-code/projects/p/early.jsonl'));
  dory.write('pages/one.md', `It rained.\n${line.replace(' river ', ' river\n')}`);
  await person.approved('source add-root', { folder: dory.path('pages'), contained: true });
  t.same([await isHeard(before), await isHeard(after)], [true, false]);
});

t.test('a reverted Codex thread has seen what its earlier file shows, and its history adds nothing', async (t) => {
  const revert = (id, turns, header) => {
    const [[path, lines]] = filesOf('codex', { id, cwd }, turns);
    dory.write(`codex/${path.replace('.jsonl', '_second.jsonl')}`, lines.replace('"source":"cli"', `$&${header}`));
  };
  converse('codex', searching(ENTRY), 'thread');
  const reply = sentence();
  revert('thread', [{ reply, ref: 'later' }], ',"history_base":{"thread_id":"thread"}');
  t.notOk(await isHeard(reply));

  revert('alone', [{ prompt: 'Rename the cart module.' }], '');
  dory.write('codex/history.jsonl', jsonLines([{ session_id: 'alone', ts: Date.parse(AT), text: 'Only logged.' }]));
  t.notOk((await person.all()).some(({ text }) => text === 'Only logged.'));
});

t.test('a note is contained after such output, or if it quotes the journal', async (t) => {
  const note = async (conversation, text) => {
    await dory.as('claude-code', { route: 'mcp', folder: cwd, conversation }).ask('note add', { text });
    return isHeard(text);
  };
  converse('claude-code', searching(ENTRY), 'noting');
  converse('claude-code', searching('Nothing found.'), 'clean');
  t.notOk(await note('noting', sentence()));
  t.ok(await note('clean', sentence()));
  t.notOk(await note('clean', ENTRY));
});

t.test('very many paths are known by their folders, and too many count as anything', async (t) => {
  const session = { place: cwd };
  const files = (name) => Array.from({ length: 10_001 }, (_, at) => dory.path(name(at))).join('\n');
  noteOutput(session, `${files((at) => `lib/${at}.ts`)}\n${dory.path('diary.md')}`);
  t.match(takeShown(session), { paths: [dory.path('lib'), dory.path('diary.md')], overflows: false });
  t.notOk(await isHeard(converse('claude-code', searching(files((at) => `lib/${at}/a.ts`))).after));
});

t.test('a store from before phrases were kept has its replies checked when it opens', async (t) => {
  const line = 'The invoice exporter should move to the nightly batch cluster.';
  converse('claude-code', [{ reply: line }]);
  await person.idle();
  const { store } = dory.services;
  store.sql('DELETE FROM shown_phrases').run();
  dory.write('My Journal/later.md', line);
  await person.idle();
  t.ok((await person.heard()).includes(line));
  store.sql('DELETE FROM document_phrases').run();
  store.setSetting('phrases to index', true);
  await dory.restart();
  t.notOk((await person.heard()).includes(line));
});
