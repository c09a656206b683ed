import t from 'tap';
import { NOTION_READER } from '../../src/sources/notion/notion-reader.ts';
import { NotionServer } from './notion-server.js';

async function listed(t, days, known = []) {
  const notion = await NotionServer.started(t);
  notion.tokens.set('ntn_token', 'acme');
  notion.limit = 4;
  const parent = notion.database('tasks', 'Tasks', 'unshared');
  for (const [at, day] of days.entries()) {
    notion.page(`row${at}`, 'Ship', [], { parent, created_time: `2026-03-0${day}T09:00:00.000Z` });
    if (at > 4) notion.unsearchable.add(`row${at}`);
  }
  const connection = NOTION_READER.connect(notion.url, 'ntn_token', new AbortController().signal);
  const { files, trouble } = await connection.list(known, () => false, Date.now());
  return [files.length, trouble?.cause];
}

t.test('a database past the limit of one query is read whole', async (t) => {
  t.same(await listed(t, [1, 2, 3, 4, 4, 5, 6, 7, 8, 9]), [10, undefined]);
});

t.test('rows that no query reaches are reported, and a known one is kept', async (t) => {
  const days = Array(10).fill(1);
  t.same(await listed(t, days), [5, 'too_large']);
  t.same(await listed(t, days, [{ path: 'row9', bookmark: null }]), [6, 'too_large']);
});
