import { systemCode } from '../contract/errors.ts';
import type { Store } from './store.ts';

/** One thing that a restore takes from the store that it replaces. `Notes` is what it leaves for the opened store to do. */
export interface Carry<Row = never, Notes = unknown> {
  /** Its name in the warning that the person gets when it cannot be read. */
  what: string;
  /** The query for the live store. Damage ends its rows early. */
  query: string;
  /**
   * The held backups are rewritten when the rows of this query change. It is `query` by default, and null where the
   * rows change in everyday use and another entry shows each narrowing.
   */
  watch?: string | null;
  apply: (restored: Store, rows: Row[], notes: Notes) => void;
}

/**
 * Adds the rows that the table lacks, and returns those. They may be of a later format, with further columns. One
 * whose parent was lost to damage is left out.
 */
export function insertRows<Row extends object>(store: Store, table: string, rows: readonly Row[]): Row[] {
  const own = store.sql<string>('SELECT name FROM pragma_table_info(?)').pluck().all(table);
  const columns = own.filter((name) => name in (rows[0] ?? {}));
  const insert = `INSERT OR IGNORE INTO ${table} (${columns.join()}) VALUES (:${columns.join(', :')})`;
  return rows.filter((row) => {
    try {
      return store.sql(insert).run(row).changes > 0;
    } catch (error) {
      if (systemCode(error) === 'SQLITE_CONSTRAINT_FOREIGNKEY') return false;
      throw error;
    }
  });
}

/** For a table in which each row narrows: the rows of both stores count. */
export function rowsOfBoth(what: string, table: string): Carry<object> {
  return { what, query: `SELECT * FROM ${table}`, apply: (restored, rows) => void insertRows(restored, table, rows) };
}

/** For a table in which a row grants, or records the world outside: only the live rows count, and a lost one is gone. */
export function liveRowsOnly(what: string, table: string, watch: string | null = null): Carry<object> {
  return {
    ...rowsOfBoth(what, table),
    watch,
    apply(restored, rows) {
      restored.sql(`DELETE FROM ${table}`).run();
      insertRows(restored, table, rows);
    },
  };
}

/** Runs the statements for each live row, with its columns as their parameters. */
export function applyingRows(what: string, query: string, ...statements: string[]): Carry<object> {
  return {
    what,
    query,
    apply(restored, rows) {
      for (const row of rows) for (const statement of statements) restored.sql(statement).run(row);
    },
  };
}
