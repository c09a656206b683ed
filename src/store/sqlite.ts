import { createRequire } from 'node:module';
import { join } from 'node:path';
import { DoryError, systemCode } from '../contract/errors.ts';
import { packageRoot } from '../platform/package-files.ts';
import { SQLITE_DRIVER } from '../platform/sqlite-driver.ts';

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
  close(): this;
}

interface Options {
  timeout: number;
  readonly?: boolean;
}

type Driver = new (path: string, options: Options) => Database;

export function openSqlite(path: string, options: Options = { timeout: 0 }): Database {
  try {
    const Sqlite = createRequire(join(packageRoot, 'package.json'))(SQLITE_DRIVER) as Driver;
    return new Sqlite(path, options);
  } catch (error) {
    if (systemCode(error).startsWith('SQLITE_')) throw error;
    throw new DoryError('NATIVE_MODULE_UNUSABLE', `SQLite cannot be loaded in Node ${process.versions.node}.`, {
      hint: 'Install Dory again with this Node. The store is untouched.',
    });
  }
}
