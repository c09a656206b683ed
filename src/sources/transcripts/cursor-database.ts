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

export function parsed(value: unknown): Row {
  try {
    const row: unknown = JSON.parse(String(value));
    return isRecord(row) ? row : {};
  } catch {
    return {};
  }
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
