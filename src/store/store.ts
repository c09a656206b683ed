import { createHmac, randomBytes } from 'node:crypto';
import { DoryError } from '../contract/errors.ts';
import { MIGRATIONS } from './schema.ts';
import { type Database, openEncrypted, openSqlite, type Statement } from './sqlite.ts';

/** The encrypted database. Only the daemon opens it. */
export class Store {
  readonly #db: Database;
  readonly #statements = new Map<string, Statement>();
  #onCommit: (() => void)[] = [];
  /** Kept inside the store, so that handles and the ledger's chain outlast a change of the store key. */
  readonly #secret: Buffer;

  /** It is in memory only, and stands in for a store that cannot be opened. */
  readonly standsIn: boolean;

  constructor(path: string, key: Buffer | null, migrations: readonly string[] = MIGRATIONS) {
    this.standsIn = key === null;
    this.#db = key ? openEncrypted(path, key) : openSqlite(':memory:');
    try {
      this.#migrate(migrations);
      this.#secret = Buffer.from(this.setting<string>('secret') ?? this.#firstSecret(), 'hex');
    } catch (error) {
      this.#db.close();
      throw error;
    }
  }

  /** A prepared statement, cached by its text. `pluck` and `raw` stay set on it. */
  sql<Row = unknown>(text: string): Statement<Row> {
    let statement = this.#statements.get(text);
    if (!statement) {
      statement = this.#db.prepare(text);
      this.#statements.set(text, statement);
    }
    return statement as Statement<Row>;
  }

  /** Runs `work` in one transaction that is on disk when this returns. A nested call joins the outer one. */
  write<Result>(work: () => Result): Result {
    if (this.#db.inTransaction) return work();
    this.sql('BEGIN IMMEDIATE').run();
    let result: Result;
    try {
      result = work();
      this.sql('COMMIT').run();
    } catch (error) {
      this.#onCommit = [];
      if (this.#db.inTransaction) this.sql('ROLLBACK').run();
      throw error;
    }
    for (const apply of this.#onCommit.splice(0)) apply();
    return result;
  }

  /** As `write`, without waiting for the disk: for what can be read or computed again after a power cut. */
  writeUnsynced<Result>(work: () => Result): Result {
    if (this.#db.inTransaction) return work();
    this.#db.exec('PRAGMA synchronous = NORMAL');
    try {
      return this.write(work);
    } finally {
      this.#db.exec('PRAGMA synchronous = FULL');
    }
  }

  /** Defers a change to an in-memory copy until the transaction commits, and drops it on a rollback. */
  afterCommit(apply: () => void): void {
    if (this.#db.inTransaction) this.#onCommit.push(apply);
    else apply();
  }

  /** Empties the write-ahead log, where erased rows would otherwise linger. */
  flushLog(): void {
    this.#db.pragma('wal_checkpoint(TRUNCATE)');
  }

  setting<Value>(name: string): Value | undefined {
    const value = this.sql<string>('SELECT value FROM settings WHERE name = ?').pluck().get(name);
    return value === undefined ? undefined : (JSON.parse(value) as Value);
  }

  setSetting(name: string, value: unknown): void {
    this.sql('INSERT OR REPLACE INTO settings VALUES (?, ?)').run(name, JSON.stringify(value));
  }

  dropSetting(name: string): void {
    this.sql('DELETE FROM settings WHERE name = ?').run(name);
  }

  /** A key for one purpose, which reveals nothing about the keys for the others. */
  subkey(purpose: string): Buffer {
    return createHmac('sha256', this.#secret).update(purpose).digest();
  }

  get format(): number {
    return this.#db.pragma('user_version', { simple: true }) as number;
  }

  close(): void {
    this.#db.close();
  }

  #migrate(migrations: readonly string[]): void {
    const { format } = this;
    if (format > migrations.length) {
      throw new DoryError(
        'STORE_TOO_NEW',
        `A newer Dory wrote this store: it has format ${format}, and this build reads up to ${migrations.length}.`,
        { hint: 'Install the newer Dory again. The store is untouched.' },
      );
    }
    // WAL lowers `synchronous` unless it is set on every open. On macOS a plain fsync leaves a checkpoint in the disk's cache.
    this.#db.exec(`PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA checkpoint_fullfsync = ON;
      PRAGMA secure_delete = ON; PRAGMA foreign_keys = ON; PRAGMA cache_size = -8000;`);
    migrations.slice(format).forEach((migration, done) => {
      this.write(() => this.#db.exec(`${migration}; PRAGMA user_version = ${format + done + 1}`));
    });
  }

  #firstSecret(): string {
    const secret = randomBytes(32).toString('hex');
    this.setSetting('secret', secret);
    return secret;
  }
}
