import { isWithin } from '../platform/paths.ts';
import { canBeProject, realPath, repositoryOf } from '../platform/repository.ts';
import { codexProjects } from '../sources/transcripts/codex-projects.ts';
import type { Store } from '../store/store.ts';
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

/** Whether a source leaves out the conversations held in this folder. One held who knows where may be among them. */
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
  #last: { given: string; path: string } | undefined;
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

  /** The number of a source's place at this path, which is added if it is new. Call inside a transaction. */
  at(source: Source, given: string | null): number {
    const path = given === null ? '' : this.#real(given);
    const known = this.#store
      .sql<number>('SELECT n FROM places WHERE source = ? AND path = ?')
      .pluck()
      .get(source.id, path);
    if (known !== undefined) return known;

    const repository = path === '' ? null : repositoryOf(path);
    const folder = source.kind === 'folder' ? source.path : path;
    const project = repository ?? (folder !== '' && canBeProject(folder) ? folder : null);
    const contained = path !== '' && this.isContainedPath(path);
    const { lastInsertRowid } = this.#store
      .sql('INSERT INTO places (source, path, project, repository, contained) VALUES (?, ?, ?, ?, ?)')
      .run(source.id, path, project, Number(repository !== null), Number(contained));
    const n = Number(lastInsertRowid);
    if (contained || path === '') this.reviewPlaceless(source, false);
    this.#store.afterCommit(() => this.#load(n));
    return n;
  }

  /** Decides containment again after a source or what lies in it changed. Only an approved change may lift it. */
  review(changed: Source, mayLift: boolean): void {
    const decide = this.#store.sql('UPDATE places SET contained = :contained OR (contained AND :kept) WHERE n = :n');
    for (const { n, path, source } of this.#places.values()) {
      if (path === '' || (source !== changed.id && !(changed.kind === 'folder' && isWithin(path, changed.path))))
        continue;
      decide.run({ n, contained: Number(this.isContainedPath(path)), kept: Number(!mayLift) });
    }
    for (const source of this.#sources.all()) this.reviewPlaceless(source, mayLift && source.id === changed.id);
    this.#store.afterCommit(() => this.#load());
  }

  /** Codex's history does not say where a prompt was typed, so all of it is contained if any of it may have to be. */
  reviewPlaceless(source: Source, mayLift: boolean): void {
    if (source.kind !== 'codex') return;
    const placeless = this.#store
      .sql<{ n: number; contained: number }>("SELECT n, contained FROM places WHERE source = ? AND path = ''")
      .get(source.id);
    if (!placeless || (placeless.contained && !mayLift)) return;
    const contained = Number(this.#wasUsedWhereContained(source));
    if (contained === placeless.contained) return;
    this.#store.sql('UPDATE places SET contained = ? WHERE n = ?').run(contained, placeless.n);
    this.#store.afterCommit(() => this.#load(placeless.n));
  }

  /** Drops a place whose last atom has gone, since its path is private too. */
  dropIfEmpty(n: number): void {
    const { changes } = this.#store
      .sql('DELETE FROM places WHERE n = :n AND NOT EXISTS (SELECT 1 FROM atoms WHERE place = :n)')
      .run({ n });
    if (changes > 0) this.#store.afterCommit(() => this.#places.delete(n));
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
  #real(given: string): string {
    if (this.#last?.given === given) return this.#last.path;
    const path = realPath(given);
    this.#last = { given, path };
    this.#store.afterCommit(() => {
      this.#last = undefined;
    });
    return path;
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
