import { rmSync } from 'node:fs';
import { DoryError, systemCode } from '../contract/errors.ts';
import { renameDurably } from '../platform/durable-files.ts';
import { loadModule, SQLITE_DRIVER } from '../platform/package-files.ts';

export interface Statement<Row = unknown> {
  run(...parameters: unknown[]): { changes: number; lastInsertRowid: number | bigint };
  get(...parameters: unknown[]): Row | undefined;
  all(...parameters: unknown[]): Row[];
  iterate(...parameters: unknown[]): IterableIterator<Row>;
  pluck(): this;
  raw(): this;
}

/** The part of better-sqlite3 that Dory uses, which versions 12 and 13 share. */
export interface Database {
  readonly inTransaction: boolean;
  prepare(sql: string): Statement;
  exec(sql: string): this;
  pragma(source: string, options?: { simple: boolean }): unknown;
  /** Allows writing to the tables behind a full-text index. */
  unsafeMode(on: boolean): this;
  close(): this;
}

interface Access {
  readonly?: boolean;
  /** How long to wait for another connection's lock (default 0). */
  timeout?: number;
}

type Driver = new (path: string, options: Access) => Database;

export function openSqlite(path: string, access: Access = {}): Database {
  try {
    const Sqlite = loadModule<Driver>(SQLITE_DRIVER);
    return new Sqlite(path, { timeout: 0, ...access });
  } catch (error) {
    if (systemCode(error).startsWith('SQLITE_')) throw error;
    throw new DoryError('NATIVE_MODULE_UNUSABLE', `SQLite cannot be loaded in Node ${process.versions.node}.`, {
      hint: 'Install Dory again with this Node. The store is untouched.',
    });
  }
}

/** A key as SQLite takes it. Any other form would be stretched as a passphrase. */
export function rawKey(key: Buffer): string {
  return `"x'${key.toString('hex')}'"`;
}

/** Throws SQLITE_NOTADB for a wrong key, and for a damaged first page too. */
export function openEncrypted(path: string, key: Buffer, access: Access = {}): Database {
  const db = openSqlite(path, access);
  try {
    db.pragma(`key = ${rawKey(key)}`);
    db.pragma('user_version');
    // Temporary files would be plaintext.
    db.pragma('temp_store = MEMORY');
    return db;
  } catch (error) {
    db.close();
    throw error;
  }
}

/** Opens the file for one piece of work. */
export function withEncrypted<Result>(
  path: string,
  key: Buffer,
  access: Access,
  work: (db: Database) => Result,
): Result {
  const db = openEncrypted(path, key, access);
  try {
    return work(db);
  } finally {
    db.close();
  }
}

export function isDamage(error: unknown): boolean {
  return /^(SQLITE_CORRUPT|SQLITE_NOTADB|STORE_DAMAGED)/.test(systemCode(error));
}

/** The files that SQLite keeps beside a database. Left beside another one of the same name, they would ruin it. */
export function companionsOf(path: string): string[] {
  return ['-wal', '-shm', '-journal'].map((suffix) => path + suffix);
}

export function removeDatabase(path: string): void {
  for (const file of [...companionsOf(path), path]) rmSync(file, { force: true });
}

/** Puts a closed database in the place of another, whose write-ahead log must be empty or of no more use. */
export function replaceDatabase(from: string, to: string): void {
  for (const file of companionsOf(to)) rmSync(file, { force: true });
  renameDurably(from, to);
}

/** Moves into a closed database what a crash left in its write-ahead log. */
export function emptyLog(path: string, key: Buffer): void {
  const [result] = withEncrypted(path, key, {}, (db) => db.pragma('wal_checkpoint(TRUNCATE)')) as [{ busy: number }];
  if (result.busy) throw Object.assign(new Error(), { code: 'SQLITE_BUSY' });
}
