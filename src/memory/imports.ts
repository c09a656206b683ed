import type { ImportFormat } from '../contract/choices.ts';
import { ROLES } from '../contract/labels.ts';
import type { Store, Transaction } from '../store/store.ts';
import type { NewAtom } from './changes.ts';
import type { Places } from './places.ts';
import type { Source, Sources } from './sources.ts';
import type { Transitions } from './transitions.ts';

export interface Imported {
  format: ImportFormat;
  account: string | null;
}

interface Earlier {
  n: number;
  source: string;
  /** It is mail, and the person has now said which addresses are theirs. */
  recast: number;
}

/** What kind of export each import was, so that a newer export of the same account takes over from the last. */
export class Imports {
  readonly #store: Store;
  readonly #sources: Sources;
  readonly #places: Places;
  readonly #transitions: Transitions;

  constructor(store: Store, sources: Sources, places: Places, transitions: Transitions) {
    this.#store = store;
    this.#sources = sources;
    this.#places = places;
    this.#transitions = transitions;
  }

  of(source: string): Imported | undefined {
    return this.#store.sql<Imported>('SELECT format, account FROM imports WHERE source = ?').get(source);
  }

  note(tx: Transaction, source: string, { format, account }: Imported): void {
    tx.sql('INSERT OR REPLACE INTO imports VALUES (?, ?, ?)').run(source, format, account);
  }

  /** The newest import of each format. */
  latest(): Source[] {
    return this.#store
      .sql<{ source: string }>('SELECT source, max(added_at) FROM imports JOIN sources ON id = source GROUP BY format')
      .all()
      .map(({ source }) => this.#sources.get(source));
  }

  /** The imports that this one may be a newer export of, and that still hold something. */
  earlier({ format, account }: Imported): (Source & { sameAccount: boolean })[] {
    if (format === 'messages') return [];
    return this.#store
      .sql<{ source: string; sameAccount: number }>(`SELECT source, account = :account AS sameAccount FROM imports
        WHERE format = :format AND (format = 'mail' OR ifnull(account = :account, 1))
          AND EXISTS (SELECT 1 FROM places WHERE places.source = imports.source)`)
      .all({ format, account })
      .map(({ source, sameAccount }) => ({ ...this.#sources.get(source), sameAccount: Boolean(sameAccount) }));
  }

  /**
   * Whether an earlier import holds this passage: one from the same path, or an export of the same kind. The atom then
   * moves to this import with its id, labels and corrections, so the settings that were approved for a file govern
   * all that it holds.
   */
  takeOver(
    tx: Transaction,
    source: Source,
    passage: Pick<NewAtom, 'file' | 'origin' | 'role' | 'inherited'> & { path: string | null },
  ): boolean {
    const { file, origin, role, inherited, path } = passage;
    const held = tx
      .sql<Earlier>(`SELECT a.n, p.source, own.format = 'mail' AND own.account NOT NULL AND a.role <> :role AS recast
        FROM passages t CROSS JOIN atoms a ON a.n = t.atom CROSS JOIN places p ON p.n = a.place
        CROSS JOIN sources s ON s.id = p.source LEFT JOIN imports its ON its.source = s.id LEFT JOIN imports own ON own.source = :id
        WHERE t.origin = :origin AND s.kind = 'import' AND (s.path = :path OR (its.format = own.format AND own.format <> 'messages'))`)
      .all({ origin, role: ROLES.indexOf(role), id: source.id, path: source.path });
    for (const { n, source: holder, recast } of held) {
      if (holder === source.id && !recast) continue;
      const place = this.#places.at(tx, source, path);
      this.#transitions.handOver(tx, n, source.id, { place, file, inherited, ...(recast ? { role } : {}) });
    }
    return held.length > 0;
  }
}
