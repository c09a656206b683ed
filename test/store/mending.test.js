// A home in which the release of format 1 had read the transcripts beside it. The person then severed the prompt about
// the south build, labelled the east one, forgot the west one, made a rule on a name in the cellar's log, and erased a
// conversation.
import { cpSync, mkdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { stampOf } from '../../src/sources/listing.ts';
import { Desk } from '../protection/desk.js';
import { withStore } from '../support/in-process.js';
import { ROOT } from '../support/scratch.js';

const FIXTURE = join(ROOT, 'test/fixtures/prompts-of-format-1');
const written = JSON.parse(readFileSync(join(FIXTURE, 'written.json')));
const idOf = (words) => written.atoms.find(({ text }) => text.includes(words)).atom_id;

async function upgraded(t, { files }) {
  const desk = new Desk();
  t.teardown(() => desk.remove());
  mkdirSync(desk.doryHome, { mode: 0o700 });
  cpSync(join(FIXTURE, 'home'), desk.doryHome, { recursive: true });
  if (files) cpSync(join(FIXTURE, 'files'), desk.path('files'), { recursive: true });
  withStore(desk, (store) => {
    for (const table of ['sources', 'files', 'places'])
      store.sql(`UPDATE ${table} SET path = replace(path, ?, ?)`).run(written.home, desk.home);
    const exported = desk.path('files/conversations.json');
    // A checkout gives the file a new time, which would count as a change.
    if (files === 'all')
      store
        .sql("UPDATE files SET stamp = ?, bookmark = json_remove(bookmark, '$.stamp') WHERE path = ?")
        .run(stampOf(statSync(exported)), exported);
  });
  await desk.start();
  await desk.settle();
  return desk;
}

async function judgedByText(t, desk) {
  const [all, heard] = [await desk.all(), await desk.heard('')];
  const own = all.filter(({ role }) => role === 'person').map(({ text }) => text);
  t.notMatch(own.join(), /ERROR|MongoDB|rebase on trunk|heartbeat/, 'nobody else speaks for the person');
  t.notMatch(JSON.stringify(all), /Tromso|\\u001b|west (build|worker)|clay supplier|order the clay/);
  for (const text of ['the north build keeps failing', 'never rerun the tests by hand', 'Fix the glaze tests.'])
    t.match(await desk.atom(text), { text, role: 'person', form: 'words', atom_id: idOf(text) });
  t.match(await desk.atom('north worker a'), { role: 'other', form: 'paste' });
  t.match(await desk.atom('MongoDB'), { role: 'assistant', speaker: 'claude-code', atom_id: idOf('MongoDB') });
  t.match(heard.join(), /north worker l/);
  t.notMatch(heard.join(), /south|east|cellar|Zephyr/, 'each piece of a withheld passage is still withheld');
  t.same((await desk.atom('east worker')).topics, ['legal']);
}

t.test('where the transcripts are gone, prompts are judged by their stored text', async (t) => {
  const desk = await upgraded(t, { files: false });
  await judgedByText(t, desk);
  await desk.approve('correct', { atomId: idOf('south build'), undo: true });
  t.equal((await desk.heard('')).filter((text) => text.includes('south')).length, 2, 'an undo reaches both pieces');
});

t.test('an export of that release is judged in the same way', async (t) => {
  const desk = await Desk.opened(t);
  await desk.person(`import ${join(FIXTURE, 'export.jsonl')}`);
  await judgedByText(t, desk);
});

t.test('sources that are still there are read again, once', async (t) => {
  const desk = await upgraded(t, { files: 'all' });
  await judgedByText(t, desk);
  t.match(await desk.atom('feldspar'), { form: 'paste' });
  t.match(await desk.atom('kiln simulator'), { role: 'person' });
  t.match(await desk.atom('white clay'), { role: 'person' });
  t.match(await desk.atom('is this true?'), { atom_id: idOf('is this true?') });
  t.match(await desk.atom('Aberdeen'), { role: 'other', form: 'document', atom_id: idOf('Aberdeen') });
  t.match(await desk.atom('stoneware'), { said_at: '2026-06-08T12:15:00Z', atom_id: idOf('stoneware') });
  const all = await desk.all();
  t.notMatch(JSON.stringify(all), /strict auditor/);
  t.equal(new Set(all.map(({ text }) => text)).size, all.length, 'nothing is there twice');

  await desk.stop();
  withStore(desk, (store) => store.sql("UPDATE files SET stamp = NULL, bookmark = 'null'").run());
  await desk.start();
  t.same(await desk.all(), all, 'and another reading changes nothing');
});

t.test('an export that is no longer the approved file is not read again', async (t) => {
  const desk = await upgraded(t, { files: 'changed' });
  t.notMatch(JSON.stringify(await desk.all()), /white clay/);
});
