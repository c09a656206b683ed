import type { Problem } from '../contract/answers/sources.ts';
import { EVICTED_CODE } from '../platform/refusals.ts';
import type { Statement } from '../store/sqlite.ts';
import type { Store } from '../store/store.ts';

export const MOST_PROBLEMS = 100;

export interface FileState {
  n: number;
  path: string;
  /** Null until it has been read to the end. */
  stamp: string | null;
  /** Its reader's own note of where to go on. */
  bookmark: unknown;
  problems: Problem[];
}

type FileRow = Omit<FileState, 'bookmark' | 'problems'> & { bookmark: string | null; problems: string };

function fromRow(row: FileRow): FileState {
  return { ...row, bookmark: JSON.parse(row.bookmark ?? 'null'), problems: JSON.parse(row.problems) };
}

/** How far each file of each source has been read. */
export class Files {
  readonly #store: Store;

  constructor(store: Store) {
    this.#store = store;
  }

  of(source: string): FileState[] {
    return this.#store.sql<FileRow>('SELECT * FROM files WHERE source = ?').all(source).map(fromRow);
  }

  /** Of all a source's files, or of those that lie `within` some paths. */
  stamps(source: string, within?: readonly string[]): Map<string, string | null> {
    const rows = (condition: string): Statement<[string, string | null]> =>
      this.#store.sql<[string, string | null]>(`SELECT path, stamp FROM files WHERE source = ? ${condition}`).raw();
    if (!within) return new Map(rows('').all(source));
    // In the index, 0 is the character after the slash.
    const [at, below] = [rows('AND path = ?'), rows('AND path > ? AND path < ?')];
    return new Map(within.flatMap((path) => [...at.all(source, path), ...below.all(source, `${path}/`, `${path}0`)]));
  }

  find(source: string, path: string): FileState | undefined {
    const row = this.#store.sql<FileRow>('SELECT * FROM files WHERE source = ? AND path = ?').get(source, path);
    return row && fromRow(row);
  }

  stampedWith(start: string): { source: string; path: string }[] {
    return this.#store
      .sql<{ source: string; path: string }>('SELECT source, path FROM files WHERE instr(stamp, ?) = 1')
      .all(start);
  }

  /** Returns the file's number. */
  save(source: string, { path, stamp, bookmark, problems }: Omit<FileState, 'n'>): number {
    return this.#store
      .sql<number>(`INSERT INTO files (source, path, stamp, bookmark, problems) VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE
        SET stamp = excluded.stamp, bookmark = excluded.bookmark, problems = excluded.problems RETURNING n`)
      .pluck()
      .get(source, path, stamp, JSON.stringify(bookmark), JSON.stringify(problems.slice(0, MOST_PROBLEMS))) as number;
  }

  /** Notes a file as not read at all. */
  rewind(source: string, path: string): number {
    return this.save(source, { path, stamp: null, bookmark: null, problems: [] });
  }

  /** Has the files that the system kept Dory from tried once more: allowing it changes nothing about them. */
  retryBlocked(): void {
    // Earlier releases noted an evicted file as a failure, with the system's code.
    this.#store
      .sql(
        `UPDATE files SET stamp = NULL
         WHERE problems ->> '$[0].cause' = 'blocked' OR instr(problems ->> '$[0].message', ?)`,
      )
      .run(`(${EVICTED_CODE})`);
  }

  /** The paths of a source's files that have a problem of this cause. */
  troubledBy(source: string, cause: string): string[] {
    return this.#store
      .sql<string>(`SELECT path FROM files WHERE source = ? AND problems != '[]'
        AND EXISTS (SELECT 1 FROM json_each(problems) WHERE value ->> 'cause' = ?)`)
      .pluck()
      .all(source, cause);
  }

  /** Removes a source's files, and the many phrases that a transcript has, up to `most` rows. Returns how many went. */
  removeSome(source: string, most: number): number {
    const files = this.#store.sql<number>('SELECT n FROM files WHERE source = ? LIMIT ?').pluck().all(source, most);
    const phrases = this.#store.sql(`DELETE FROM shown_phrases
      WHERE file = :file AND phrase IN (SELECT phrase FROM shown_phrases WHERE file = :file LIMIT :left)`);
    let rows = 0;
    for (const file of files) {
      rows += phrases.run({ file, left: most - rows }).changes;
      if (rows === most) break;
      this.remove(file);
      rows++;
    }
    return rows;
  }

  remove(file: number): void {
    this.#store.sql('DELETE FROM files WHERE n = ?').run(file);
  }
}
