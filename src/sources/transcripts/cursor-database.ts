import type { Problem } from '../../contract/answers/sources.ts';
import { systemCode } from '../../contract/errors.ts';
import { isRecord } from '../../contract/records.ts';
import { type Database, openSqlite } from '../../store/sqlite.ts';
import { Unreadable } from '../message.ts';

export type Row = Record<string, unknown>;

/** Opens one of Cursor's databases read-only, for no longer than the work takes. */
export function reading<Result>(path: string, work: (db: Database) => Result): Result {
  let db: Database | undefined;
  try {
    db = openSqlite(path, { readonly: true, timeout: 2000 });
    return work(db);
  } catch (error) {
    const code = systemCode(error);
    if (code.startsWith('SQLITE_')) throw new Unreadable('failed', `Cursor's database cannot be read (${code}).`);
    throw error;
  } finally {
    db?.close();
  }
}

function objectIn(value: unknown): Row | null {
  try {
    const row: unknown = JSON.parse(String(value));
    return isRecord(row) ? row : null;
  } catch {
    return null;
  }
}

export function parsed(value: unknown): Row {
  return objectIn(value) ?? {};
}

/** Adds to `problems` if the value is damaged. An empty one is not, since Cursor clears the rows that it drops. */
export function checked(value: string, problems: Problem[]): Row {
  const row = objectIn(value);
  if (!row && value !== '')
    problems.push(new Unreadable('not_json', "A row of it in Cursor's database is not a JSON object.").at(null));
  return row ?? {};
}

export function valueAt(db: Database, key: string): string {
  return String(db.prepare('SELECT value FROM cursorDiskKV WHERE key = ?').pluck().get(key) ?? '');
}

export function hasTable(db: Database, name: string): boolean {
  return db.prepare('SELECT 1 FROM sqlite_schema WHERE name = ?').get(name) !== undefined;
}

/** The index of chats, which only newer versions keep. */
export function headers(db: Database, query: string, ...given: string[]): unknown[] {
  return hasTable(db, 'composerHeaders')
    ? db
        .prepare(query)
        .pluck()
        .all(...given)
    : [];
}
