import { isWithin } from '../platform/paths.ts';
import { canBeProject, realPath, repositoryOf } from '../platform/repository.ts';
import { codexProjects } from '../sources/transcripts/codex-projects.ts';
import type { Store, Transaction } from '../store/store.ts';
import { isContainedInside, isUnderJournal } from './containment.ts';
import type { Source, Sources } from './sources.ts';

/** Where words were said: a document, or the folder of a conversation. Containment and seals act on places. */
export interface Place {
  n: number;
  source: string;
  /** Empty where there is none, as in most imports. */
  path: string;
  /** Its repository, or else the connected or working folder. */
  project: string | null;
  repository: boolean;
  contained: boolean;
  /** Its source was removed or disabled, or now skips its project. */
  removed: boolean;
}

/** Whether a place or a caller lies in a project, be it in a subfolder, a nested repository or a worktree. */
export function isInProject(where: { path: string; project: string | null }, root: string): boolean {
  return isWithin(where.path, root) || (where.project !== null && isWithin(where.project, root));
}

/**
 * Whether a source leaves out the conversations held in this folder. If the source skips any project, a conversation
 * whose folder is unknown is left out too, since it may have been held there.
 */
export function isSkipped({ skips = [] }: Source, folder: string | null): boolean {
  if (skips.length === 0 || !folder) return skips.length > 0;
  const path = realPath(folder);
  const where = { path, project: repositoryOf(path) };
  return skips.some((root) => isInProject(where, root));
}

const PLACES = `SELECT n, source, places.path, project, repository, places.contained OR sources.contained AS contained,
  state IN ('removed', 'disabled') AS removed FROM places JOIN sources ON sources.id = source`;

export class Places {
  readonly #store: Store;
  readonly #sources: Sources;
  readonly #places = new Map<number, Place>();
  #last: { tx: Transaction; given: string; path: string } | undefined;
  /** Changes whenever a place does. */
  version = 0;

  constructor(store: Store, sources: Sources) {
    this.#store = store;
    this.#sources = sources;
    this.#load();
  }

  get(n: number): Place | undefined {
    return this.#places.get(n);
  }

  all(): Iterable<Place> {
    return this.#places.values();
  }

  /** The number of a source's place at this path, which is added if it is new. */
  at(tx: Transaction, source: Source, given: string | null): number {
    const path = given === null ? '' : this.#real(tx, given);
    const known = tx.sql<number>('SELECT n FROM places WHERE source = ? AND path = ?').pluck().get(source.id, path);
    if (known !== undefined) return known;

    const repository = path === '' ? null : repositoryOf(path);
    const folder = source.kind === 'folder' ? source.path : path;
    const project = repository ?? (folder !== '' && canBeProject(folder) ? folder : null);
    const contained = path !== '' && this.isContainedPath(path);
    const { lastInsertRowid } = tx
      .sql('INSERT INTO places (source, path, project, repository, contained) VALUES (?, ?, ?, ?, ?)')
      .run(source.id, path, project, Number(repository !== null), Number(contained));
    const n = Number(lastInsertRowid);
    if (contained || path === '') this.reviewPlaceless(tx, source, false);
    tx.afterCommit(() => this.#load(n));
    return n;
  }

  /** Adds a place of another store. Containment in either stands. Follow it with `review`, which loads it. */
  restore(tx: Transaction, { source, path, project, repository, contained }: Omit<Place, 'n' | 'removed'>): number {
    return tx
      .sql<number>(`INSERT INTO places (source, path, project, repository, contained) VALUES (?, ?, ?, ?, ?)
        ON CONFLICT DO UPDATE SET contained = contained OR excluded.contained RETURNING n`)
      .pluck()
      .get(source, path, project, Number(repository), Number(contained)) as number;
  }

  /** Decides containment again after a source or what lies in it changed. Only an approved change may lift it. */
  review(tx: Transaction, changed: Source, mayLift: boolean): void {
    const decide = tx.sql('UPDATE places SET contained = :contained OR (contained AND :kept) WHERE n = :n');
    for (const { n, path, source } of this.#places.values()) {
      if (path === '' || (source !== changed.id && !(changed.kind === 'folder' && isWithin(path, changed.path))))
        continue;
      decide.run({ n, contained: Number(this.isContainedPath(path)), kept: Number(!mayLift) });
    }
    for (const source of this.#sources.all()) this.reviewPlaceless(tx, source, mayLift && source.id === changed.id);
    tx.afterCommit(() => this.#load());
  }

  /**
   * Some clients keep a history that does not say where a prompt was typed. All of such a history is contained if the
   * client may ever have been used in a contained place.
   */
  reviewPlaceless(tx: Transaction, source: Source, mayLift: boolean): void {
    if (source.kind !== 'codex') return;
    const placeless = tx
      .sql<{ n: number; contained: number }>("SELECT n, contained FROM places WHERE source = ? AND path = ''")
      .get(source.id);
    if (!placeless || (placeless.contained && !mayLift)) return;
    const contained = Number(this.#wasUsedWhereContained(source));
    if (contained === placeless.contained) return;
    tx.sql('UPDATE places SET contained = ? WHERE n = ?').run(contained, placeless.n);
    tx.afterCommit(() => this.#load(placeless.n));
  }

  /** Drops a place whose last atom has gone, since its path is private too. */
  dropIfEmpty(tx: Transaction, n: number): void {
    const { changes } = tx
      .sql('DELETE FROM places WHERE n = :n AND NOT EXISTS (SELECT 1 FROM atoms WHERE place = :n)')
      .run({ n });
    if (changes > 0) tx.afterCommit(() => this.#places.delete(n));
  }

  /** Whether what is said at this path is contained, whichever source it comes from. */
  isContainedPath(path: string): boolean {
    const roots = this.#sources.foldersOver(path);
    if (roots.some((root) => root.contained || isContainedInside(root.path, path))) return true;
    // A removed folder only adds containment.
    return roots.every(({ state }) => state === 'removed') && isUnderJournal(path);
  }

  #wasUsedWhereContained({ id, path: root }: Source): boolean {
    if (this.#store.sql("SELECT 1 FROM places WHERE source = ? AND path <> '' AND contained").get(id)) return true;
    return codexProjects(root)?.some((path) => this.isContainedPath(path)) ?? true;
  }

  /** Looked up once a transaction, as the passages in one mostly share their place. */
  #real(tx: Transaction, given: string): string {
    if (this.#last?.tx !== tx || this.#last.given !== given) this.#last = { tx, given, path: realPath(given) };
    return this.#last.path;
  }

  #load(only?: number): void {
    const rows =
      only === undefined
        ? this.#store.sql<Place>(PLACES).all()
        : this.#store.sql<Place>(`${PLACES} WHERE n = ?`).all(only);
    const skips = new Map(this.#sources.all().map((source) => [source.id, source.skips]));
    for (const { repository, contained, removed, ...row } of rows) {
      const skipped = skips.get(row.source)?.some((root) => row.path === '' || isInProject(row, root)) ?? false;
      this.#places.set(row.n, {
        ...row,
        repository: !!repository,
        contained: !!contained,
        removed: !!removed || skipped,
      });
    }
    this.version++;
  }
}
