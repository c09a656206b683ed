import type { SourceRow } from '../contract/answers/sources.ts';
import { anyoneRuns, DoryError } from '../contract/errors.ts';
import type { Domain } from '../contract/labels.ts';
import { isWithin } from '../platform/paths.ts';
import type { SourceOptions } from '../sources/reader.ts';
import { newId } from '../store/ids.ts';
import type { Store } from '../store/store.ts';

export interface SourceSettings {
  domain: Domain | null;
  contained: boolean;
}

export interface Source extends SourceSettings {
  id: string;
  kind: SourceRow['kind'];
  /** A URL for a service. Empty for the kinds that are told to Dory and not read. */
  path: string;
  watched: boolean;
  state: SourceRow['state'];
  addedAt: number;
  /** The projects whose conversations are neither read nor said. */
  skips?: string[];
  options?: SourceOptions;
}

const COLUMNS = 'id, kind, path, domain, contained, watched, state, added_at AS addedAt, skips, options';

function fromRow(row: Source): Source {
  return {
    ...row,
    contained: Boolean(row.contained),
    watched: Boolean(row.watched),
    skips: JSON.parse(String(row.skips)),
    options: JSON.parse(String(row.options)),
  };
}

/** The sources that the person connected. A removed one keeps its row, so that what it contained stays contained. */
export class Sources {
  readonly #store: Store;

  constructor(store: Store) {
    this.#store = store;
  }

  all(): Source[] {
    return this.#store.sql<Source>(`SELECT ${COLUMNS} FROM sources ORDER BY rowid`).all().map(fromRow);
  }

  /** Without those that another machine reads. */
  own(): Source[] {
    return this.all().filter(({ options }) => options?.machine === undefined);
  }

  get(id: string): Source {
    const row = this.#store.sql<Source>(`SELECT ${COLUMNS} FROM sources WHERE id = ?`).get(id);
    if (row) return fromRow(row);
    throw new DoryError('NOT_FOUND', 'No source has that id.', {
      remediation: [anyoneRuns('read', 'source', 'status')],
    });
  }

  /** The latest source of this kind at this path. */
  find(kind: Source['kind'], path: string): Source | undefined {
    return this.all().findLast((source) => source.kind === kind && source.path === path);
  }

  /** The innermost connected folder that holds the path. */
  rootOf(path: string): Source | undefined {
    return this.foldersOver(path).find(({ state }) => state !== 'removed');
  }

  /** The folders that have a say about a path, from the inside out: any removed ones, then the first connected one. */
  foldersOver(path: string): Source[] {
    const around = this.#store
      .sql<Source>(`SELECT ${COLUMNS} FROM sources WHERE kind = 'folder' ORDER BY length(path) DESC, state = 'removed'`)
      .all()
      .filter((source) => isWithin(path, source.path));
    const connected = around.findIndex(({ state }) => state !== 'removed');
    return (connected < 0 ? around : around.slice(0, connected + 1)).map(fromRow);
  }

  tokenOf(id: string): string | undefined {
    return this.#store.sql<string>('SELECT token FROM tokens WHERE source = ?').pluck().get(id);
  }

  keepToken(id: string, token: string): void {
    this.#store.sql('INSERT OR REPLACE INTO tokens VALUES (?, ?)').run(id, token);
  }

  /** Takes back a source from which nothing was kept. */
  discard(id: string): void {
    this.#store.sql('DELETE FROM files WHERE source = ?').run(id);
    this.#store.sql('DELETE FROM sources WHERE id = ?').run(id);
  }

  /** Stores a source, as a new one if it has no id. */
  save(source: Omit<Source, 'id'> & { id?: string }): Source {
    const saved = { ...source, id: source.id ?? newId('src') };
    this.#store
      .sql(`INSERT INTO sources VALUES (:id, :kind, :path, :domain, :contained, :watched, :state, :addedAt, :skips, :options)
        ON CONFLICT DO UPDATE SET domain = :domain, contained = :contained, watched = :watched, state = :state,
          skips = :skips, options = :options`)
      .run({
        ...saved,
        contained: Number(saved.contained),
        watched: Number(saved.watched),
        skips: JSON.stringify(saved.skips ?? []),
        options: JSON.stringify(saved.options ?? {}),
      });
    if (saved.state === 'removed') this.#store.sql('DELETE FROM tokens WHERE source = ?').run(saved.id);
    return saved;
  }
}
