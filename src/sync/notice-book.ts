import { newId } from '../store/ids.ts';
import type { Store, Transaction } from '../store/store.ts';
import type { Notice, NoticeOf, NoticeRecord } from './records.ts';

type Row = { id: string; notice: string };

function fromRow({ id, notice }: Row): NoticeRecord {
  return { id, notice: JSON.parse(notice) };
}

/** An erasure is never taken back, so every machine gives it the same id. */
export function idOfErasure(notice: NoticeOf<'erased' | 'forgotten'>): string {
  return `${notice.type} ${notice.type === 'erased' ? notice.key : notice.mark}`;
}

/**
 * Every notice that this machine has made or read. It passes on all that hold here, so a rule reaches a machine with
 * the text of any other that had seen it. One that the person takes back here keeps its id, and is not applied again.
 */
export class NoticeBook {
  readonly #store: Store;

  constructor(store: Store) {
    this.#store = store;
  }

  /** Returns whether it is new. A `pending` one has yet to be applied. */
  add(
    tx: Transaction,
    notice: Notice,
    { id = newId('ntc'), subject = null as string | null, pending = false } = {},
  ): boolean {
    const key = 'key' in notice ? notice.key : null;
    const row = tx.sql('INSERT OR IGNORE INTO sync_notices (id, notice, subject, key, pending) VALUES (?, ?, ?, ?, ?)');
    return row.run(id, JSON.stringify(notice), subject, key, Number(pending)).changes > 0;
  }

  has(id: string): boolean {
    return this.#store.sql('SELECT 1 FROM sync_notices WHERE id = ?').get(id) !== undefined;
  }

  /** Those that hold for an atom, the oldest first. */
  about(key: string): NoticeRecord[] {
    return this.#rows('key = ? AND notice NOT NULL', key);
  }

  pending(): NoticeRecord[] {
    return this.#rows('pending');
  }

  setPending(tx: Transaction, id: string): void {
    tx.sql('UPDATE sync_notices SET pending = 1 WHERE id = ?').run(id);
  }

  setApplied(tx: Transaction, id: string, subject: string | null = null): void {
    tx.sql('UPDATE sync_notices SET pending = 0, subject = ? WHERE id = ?').run(subject, id);
  }

  lift(tx: Transaction, id: string): void {
    tx.sql('UPDATE sync_notices SET notice = NULL, subject = NULL, key = NULL, pending = 0 WHERE id = ?').run(id);
  }

  /** The subject of each that has one, by its id. */
  subjects(): [id: string, subject: string][] {
    return this.#store.sql<[string, string]>('SELECT id, subject FROM sync_notices WHERE subject NOT NULL').raw().all();
  }

  /** One past the highest number. */
  get end(): number {
    return this.#store.sql<number>('SELECT ifnull(max(n), 0) + 1 FROM sync_notices').pluck().get() as number;
  }

  /** The numbers of those that hold, from `first` to `last`. */
  numbered(first: number, last: number): number[] {
    const numbers = this.#store.sql<string>(
      'SELECT json_group_array(n) FROM sync_notices WHERE n BETWEEN ? AND ? AND notice NOT NULL',
    );
    return JSON.parse(numbers.pluck().get(first, last) as string);
  }

  /** The same, as the lines of a file. */
  lines(first: number, last: number): string[] {
    return this.#store
      .sql<string>(`SELECT json_object('id', id, 'notice', json(notice)) FROM sync_notices
        WHERE n BETWEEN ? AND ? AND notice NOT NULL ORDER BY n`)
      .pluck()
      .all(first, last);
  }

  #rows(condition: string, ...values: string[]): NoticeRecord[] {
    const rows = this.#store.sql<Row>(`SELECT id, notice FROM sync_notices WHERE ${condition} ORDER BY n`);
    return rows.all(...values).map(fromRow);
  }
}
