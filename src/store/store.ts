import { createHmac, randomBytes } from 'node:crypto';
import { DoryError } from '../contract/errors.ts';
import type { Pace } from '../platform/pace.ts';
import { MIGRATIONS } from './schema.ts';
import { type Database, openEncrypted, openSqlite, type Statement } from './sqlite.ts';

const OPEN: unique symbol = Symbol('open transaction');

/**
 * An open transaction. Only `Store.write` makes one, so a function that takes it cannot be called outside one.
 * It is refused once its transaction has ended, as it would be after an `await`.
 */
export interface Transaction {
  readonly [OPEN]: true;
  sql<Row = unknown>(text: string): Statement<Row>;
  /** Defers a change to an in-memory copy until the transaction commits, and drops it on a rollback. */
  afterCommit(apply: () => void): void;
  /** For an in-memory copy that this transaction must see changed at once. */
  afterRollback(undo: () => void): void;
}

/** The store's named values, for a module that has no business with its tables. */
export type Settings = Pick<Store, 'setting' | 'setSetting' | 'dropSetting' | 'allSettings' | 'subkey'>;

/** The encrypted database. Only the daemon opens it. */
export class Store {
  readonly #db: Database;
  readonly #statements = new Map<string, Statement>();
  #transaction: Transaction | undefined;
  /** Kept inside the store, so that handles and the ledger's chain outlast a change of the store key. */
  readonly #secret: Buffer;

  /** Without a key, the store is in memory only. */
  constructor(path: string, key: Buffer | null, migrations: readonly string[] = MIGRATIONS) {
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
  write<Result>(work: (tx: Transaction) => Result): Result {
    if (this.#transaction) return work(this.#transaction);
    const onCommit: (() => void)[] = [];
    const onRollback: (() => void)[] = [];
    const tx = this.#begin(onCommit, onRollback);
    let result: Result;
    try {
      result = work(tx);
      this.sql('COMMIT').run();
    } catch (error) {
      if (this.#db.inTransaction) this.sql('ROLLBACK').run();
      for (const undo of onRollback.reverse()) undo();
      throw error;
    } finally {
      this.#transaction = undefined;
    }
    for (const apply of onCommit) apply();
    return result;
  }

  /** As `write`, without waiting for the disk: for what can be read or computed again after a power cut. */
  writeUnsynced<Result>(work: (tx: Transaction) => Result): Result {
    if (this.#transaction) return work(this.#transaction);
    this.#db.exec('PRAGMA synchronous = NORMAL');
    try {
      return this.write(work);
    } finally {
      this.#db.exec('PRAGMA synchronous = FULL');
    }
  }

  /** Writes each item, in unsynced transactions that `pace` keeps short. */
  writeEach<Item>(pace: Pace, items: readonly Item[], write: (tx: Transaction, item: Item) => void): Promise<void> {
    return pace.each(items, (some) =>
      this.writeUnsynced((tx) => {
        for (const item of some) write(tx, item);
      }),
    );
  }

  get inTransaction(): boolean {
    return this.#transaction !== undefined;
  }

  /** Empties the write-ahead log, where erased rows would otherwise linger. */
  flushLog(): void {
    this.#db.pragma('wal_checkpoint(TRUNCATE)');
  }

  setting<Value>(name: string): Value | undefined {
    const value = this.sql<string>('SELECT value FROM settings WHERE name = ?').pluck().get(name);
    return value === undefined ? undefined : (JSON.parse(value) as Value);
  }

  allSettings(): Map<string, unknown> {
    const rows = this.sql<[string, string]>('SELECT name, value FROM settings').raw().all();
    return new Map(rows.map(([name, value]) => [name, JSON.parse(value)]));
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

  #begin(onCommit: (() => void)[], onRollback: (() => void)[]): Transaction {
    const requireOpen = (): void => {
      if (this.#transaction !== tx) throw new DoryError('INTERNAL', 'A transaction was used after it had ended.');
    };
    const tx: Transaction = {
      [OPEN]: true,
      sql: (text) => {
        requireOpen();
        return this.sql(text);
      },
      afterCommit: (apply) => {
        requireOpen();
        onCommit.push(apply);
      },
      afterRollback: (undo) => void onRollback.push(undo),
    };
    this.sql('BEGIN IMMEDIATE').run();
    this.#transaction = tx;
    return tx;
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
    // WAL lowers `synchronous` unless it is set on every open. On macOS a plain fsync leaves a commit in the disk's cache.
    // A checkpoint holds the request thread, for about 100 ms at SQLite's usual 1,000 pages.
    this.#db.exec(`PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA checkpoint_fullfsync = ON;
      PRAGMA secure_delete = ON; PRAGMA foreign_keys = ON; PRAGMA cache_size = -8000; PRAGMA wal_autocheckpoint = 300;`);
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
