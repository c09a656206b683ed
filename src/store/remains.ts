import { existsSync } from 'node:fs';
import { DoryError, personRuns, systemCode } from '../contract/errors.ts';
import { type Database, isDamage, openEncrypted } from './sqlite.ts';

export interface Salvaged<Row> {
  rows: Row[];
  /** False if the rows end early, at a damaged page or because another format has no such table. */
  whole: boolean;
}

/** A store read as far as it can be: it may be damaged, or of another format. Nothing is written or migrated. */
export class Remains {
  readonly #db: Database;
  readonly key: Buffer;

  private constructor(db: Database, key: Buffer) {
    this.#db = db;
    this.key = key;
  }

  /** `work` gets null if there is no such file, or none of the keys opens it. */
  static read<Result>(path: string, keys: readonly Buffer[], work: (remains: Remains | null) => Result): Result {
    for (const key of existsSync(path) ? keys : []) {
      let db: Database;
      try {
        // Read-only, so that a wrong key never meets a checkpoint.
        db = openEncrypted(path, key, { readonly: true });
      } catch (error) {
        if (isDamage(error)) continue;
        throw error;
      }
      try {
        return work(new Remains(db, key));
      } finally {
        db.close();
      }
    }
    return work(null);
  }

  get format(): number {
    return this.#db.pragma('user_version', { simple: true }) as number;
  }

  salvage<Row>(query: string): Salvaged<Row> {
    const rows: Row[] = [];
    try {
      for (const row of this.#db.prepare(query).iterate()) rows.push(row as Row);
      return { rows, whole: true };
    } catch (error) {
      if (!isDamage(error) && systemCode(error) !== 'SQLITE_ERROR') throw error;
      return { rows, whole: false };
    }
  }

  /** The rows of these queries at one moment of a store that is in use. It throws unless all are whole. */
  snapshot(queries: readonly string[]): Pick<Remains, 'salvage'> {
    this.#db.exec('BEGIN');
    const taken = new Map(queries.map((query) => [query, this.#db.prepare(query).all()]));
    this.#db.exec('COMMIT');
    return { salvage: <Row>(query: string) => ({ rows: taken.get(query) as Row[], whole: true }) };
  }

  /** All of them or, if any is lost, none. */
  settings(): Map<string, unknown> | null {
    const { rows, whole } = this.salvage<{ name: string; value: string }>('SELECT name, value FROM settings');
    return whole ? new Map(rows.map(({ name, value }) => [name, JSON.parse(value)])) : null;
  }
}

export interface Glance {
  /** The one that it is under. */
  key: Buffer;
  format: number;
  settings: Map<string, unknown> | null;
}

export function glanceAt(path: string, keys: readonly Buffer[]): Glance | null {
  return Remains.read(path, keys, (it) => it && { key: it.key, format: it.format, settings: it.settings() });
}

export function storeDamaged(what = 'Part of the store is damaged.'): DoryError {
  return new DoryError('STORE_DAMAGED', what, {
    hint: 'Restoring a backup keeps the newer rules and erasures that can still be read.',
    remediation: [personRuns('widen', 'backup', 'restore')],
  });
}
