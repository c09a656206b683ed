import { eng } from 'stopword';
import { openSqlite } from '../../src/store/sqlite.ts';

export const keywordsOf = (text) =>
  (text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []).filter((word) => !eng.includes(word));

/** How the peers are given a message: they have no field for its speaker. */
export const spoken = ({ speaker, text }) => (speaker ? `${speaker}: ${text}` : text);

/** The baseline: a row for each message, Porter stems, any of the question's words but stopwords, FTS5's BM25. */
export function fts5(messages) {
  const db = openSqlite(':memory:');
  db.exec("CREATE VIRTUAL TABLE turns USING fts5(text, tokenize='porter unicode61')");
  const insert = db.prepare('INSERT INTO turns (rowid, text) VALUES (?, ?)');
  for (const [position, message] of messages.entries()) insert.run(position, spoken(message));
  const search = db.prepare('SELECT rowid FROM turns WHERE turns MATCH ? ORDER BY bm25(turns) LIMIT 50').pluck();
  const rank = ({ text }) => {
    const words = keywordsOf(text).map((word) => `"${word}"`);
    return words.length > 0 ? search.all(words.join(' OR ')).map((position) => messages[position]) : [];
  };
  return { ways: [{ name: 'FTS5', rank }], close: () => db.close() };
}
