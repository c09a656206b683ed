import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { relative } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { isConnectable, type Medium, traitsOf } from '../contract/source-kinds.ts';
import type { FolderMarks } from '../contract/wire.ts';
import { hasTracked } from '../platform/folder-marks.ts';
import { isWithin } from '../platform/paths.ts';
import { canBeProject, realPath, repositoryOf } from '../platform/repository.ts';
import { codexProjects } from '../sources/transcripts/codex-projects.ts';
import type { Store, Transaction } from '../store/store.ts';
import type { Boundaries } from './boundaries.ts';
import { containedLinkTargets, oncePerFolder } from './containment.ts';
import type { Folder, Folders, Location } from './folders.ts';
import type { Source, Sources } from './sources.ts';

/** Another path whose protection some words share: one that they were moved from, or that their assistant had looked at. */
export interface Tie {
  path: string;
  /** The id of the innermost folder around it, or empty. */
  folder: string;
}

/** Where words were said: a document, or the folder of a conversation. Containment and seals act on places. */
export interface Place extends Location, Tie {
  n: number;
  source: string;
  repository: boolean;
  contained: boolean;
  /** Its source was removed or disabled, or now skips its project. */
  removed: boolean;
  ties: (Tie & Location)[];
  /**
   * Nobody knows which project it belongs to. `any`: its transcript names no folder. `repository`: its folder was gone
   * before Dory saw it, and may have been a worktree or a clone.
   */
  unknown: 'any' | 'repository' | null;
}

/** A place as it is stored and exported. */
export interface StoredPlace extends Tie {
  source: string;
  project: string | null;
  repository: boolean;
  contained: boolean;
  ties: Tie[];
  vanished: boolean;
}

type Row = Omit<StoredPlace, 'repository' | 'contained' | 'ties' | 'vanished'> &
  Record<'n' | 'repository' | 'contained' | 'vanished', number> & { ties: string };

/** The folder of a place that an earlier format stored, until it has been looked up. */
export const UNRESOLVED = '?';
/** Where a client makes worktrees of the repository that it is started in. */
const OWN_WORKTREE = /^\.(?:claude|gemini)\/worktrees\//;
const HOME = 'home';
const CONTAINMENT = 'containment version';
/** Raise this when more comes to be contained by its name, so that the places that are stored are judged again. */
const CONTAINMENT_VERSION = 2;

function tiesAsJson(ties: readonly Tie[]): string {
  const distinct = new Set(ties.map(({ path, folder }) => JSON.stringify({ path, folder })));
  return `[${[...distinct].sort().join()}]`;
}

export class Places {
  readonly #store: Store;
  readonly #sources: Sources;
  readonly #folders: Folders;
  readonly #boundaries: Boundaries;
  readonly #places = new Map<number, Place>();
  readonly #media = new Map<string, Medium>();
  /** The passages of one transaction mostly share their place, so the disk is asked once. */
  readonly #noted = new WeakMap<Transaction, Map<string, Tie>>();
  /** The roots whose places are to be judged again, since their folder has turned out to be known under another path. */
  readonly #changedRoots = new Set<string>();
  /** What is contained that a place of an unknown project could belong to. */
  #anyContained = { any: false, repository: false };
  /** Changes whenever a place does. */
  version = 0;

  constructor(store: Store, sources: Sources, folders: Folders, boundaries: Boundaries) {
    this.#store = store;
    this.#sources = sources;
    this.#folders = folders;
    this.#boundaries = boundaries;
    folders.onChange = (tx, roots) => {
      for (const root of roots) this.#changedRoots.add(root);
      tx.afterCommit(() => this.version++);
    };
    this.#load();
  }

  get(n: number): Place | undefined {
    return this.#places.get(n);
  }

  /** How the words of a place came to Dory. */
  mediumOf(n: number): Medium | undefined {
    const source = this.get(n)?.source;
    if (source && !this.#media.has(source)) this.#media.set(source, traitsOf(this.#sources.get(source).kind).medium);
    return this.#media.get(source ?? '');
  }

  all(): Iterable<Place> {
    return this.#places.values();
  }

  stored(only?: number): (StoredPlace & { n: number })[] {
    return this.#rows(only).map((row) => ({
      ...row,
      repository: !!row.repository,
      contained: !!row.contained,
      vanished: !!row.vanished,
      ties: JSON.parse(row.ties),
    }));
  }

  /** Where a caller works, as the disk shows it now. A sandbox's folders are as they were when it was made. */
  locate({ path, project, folders }: Omit<Location, 'folders'> & { folders?: readonly FolderMarks[] }): Location {
    return { path, project, folders: folders ?? this.#folders.look(path) };
  }

  /** A path with its folder, which is noted if it is new. */
  tieTo(tx: Transaction, given: string): Tie {
    const noted = this.#noted.get(tx) ?? new Map<string, Tie>();
    this.#noted.set(tx, noted);
    let tie = noted.get(given);
    if (!tie) {
      const path = realPath(given);
      tie = { path, folder: this.#folders.note(tx, path)?.id ?? '' };
      noted.set(given, tie);
      this.#reviewChanged(tx);
    }
    return tie;
  }

  /** The number of a source's place at this path, which is added if it is new. `contained` holds whatever its ties show. */
  at(tx: Transaction, source: Source, given: string | null, ties: readonly Tie[] = [], contained = false): number {
    const { path, folder } = given === null ? { path: '', folder: '' } : this.tieTo(tx, given);
    const known = tx
      .sql<{ n: number; contained: number }>(
        'SELECT n, contained FROM places WHERE source = ? AND path = ? AND folder = ? AND ties = ?',
      )
      .get(source.id, path, folder, tiesAsJson(ties));
    if (known && (known.contained || !contained)) return known.n;

    const around = this.#folders.around(folder);
    const repository = repositoryOf(path || '/') ?? around.find((each) => each.repository)?.root ?? null;
    const own = source.kind === 'folder' ? source.path : path;
    const project = repository ?? (own !== '' && canBeProject(own) ? own : null);
    const isContained = contained || [{ path, folder }, ...ties].some((tie) => this.#boundaries.isContainedTie(tie));
    const vanished = this.#hasVanished(source, path, around);
    const n = this.restore(tx, {
      source: source.id,
      path,
      folder,
      project,
      repository: repository !== null,
      contained: isContained,
      ties: [...ties],
      vanished,
    });
    if (isContained || path === '') this.reviewPlaceless(tx, source, false);
    tx.afterCommit(() => this.#load(n));
    return n;
  }

  /** Adds a place of another store. Containment in either stands. Follow it with `settle`, which loads it. */
  restore(tx: Transaction, place: StoredPlace): number {
    const { repository, contained, vanished, ties } = place;
    return tx
      .sql<number>(`INSERT INTO places (source, path, project, repository, contained, folder, ties, vanished)
        VALUES (:source, :path, :project, :repository, :contained, :folder, :ties, :vanished)
        ON CONFLICT DO UPDATE SET contained = contained OR excluded.contained RETURNING n`)
      .pluck()
      .get({
        ...place,
        repository: Number(repository),
        contained: Number(contained),
        vanished: Number(vanished),
        ties: tiesAsJson(ties),
      }) as number;
  }

  /** Adds a place of another machine. It is contained if it is so there, or by what is contained here. */
  receive(tx: Transaction, place: StoredPlace): number {
    this.#reviewChanged(tx);
    const contained = place.contained || [place, ...place.ties].some((tie) => this.#boundaries.isContainedTie(tie));
    const n = this.restore(tx, { ...place, contained });
    tx.afterCommit(() => this.#load(n));
    return n;
  }

  /** The number of the place that is this one with further ties. */
  withTies(tx: Transaction, place: StoredPlace, ties: readonly Tie[]): number {
    const n = this.restore(tx, { ...place, ties: [...place.ties, ...ties] });
    tx.afterCommit(() => this.#load(n));
    return n;
  }

  /** What an earlier format left open about a place: its folder, as far as the disk still shows it. */
  resolved(
    tx: Transaction,
    source: Source,
    { path, project, repository }: Pick<StoredPlace, 'path' | 'project' | 'repository'>,
  ): Pick<StoredPlace, 'folder' | 'vanished'> {
    if (project !== null && repository && isWithin(path, project)) this.#folders.anchor(tx, project, true);
    const folder = (path !== '' && this.#folders.note(tx, path)?.id) || '';
    return { folder, vanished: !repository && this.#hasVanished(source, path, this.#folders.around(folder)) };
  }

  /** Brings the places of an older store, or of one from another machine, up to date. Nothing is released by it. */
  open(): void {
    const store = this.#store;
    const [home, homeBefore] = [realPath(homedir()), store.setting<string>(HOME)];
    const unresolved = this.stored().filter(({ folder }) => folder === UNRESOLVED);
    if (home === homeBefore && unresolved.length === 0 && store.setting(CONTAINMENT) === CONTAINMENT_VERSION) return;
    store.write((tx) => {
      for (const place of unresolved) {
        const { folder, vanished } = this.resolved(tx, this.#sources.get(place.source), place);
        tx.sql('UPDATE OR IGNORE places SET folder = ?, vanished = ? WHERE n = ?').run(
          folder,
          Number(vanished),
          place.n,
        );
      }
      // Format 1 kept a folder's real path, and not the name of the link by which it was connected.
      const linked = store.setting(CONTAINMENT) === undefined ? containedLinkTargets(home) : [];
      for (const source of this.#sources.all())
        if (linked.some((target) => isWithin(source.path, target))) this.#sources.save({ ...source, contained: true });
      this.settle(tx, homeBefore);
      store.setSetting(HOME, home);
      store.setSetting(CONTAINMENT, CONTAINMENT_VERSION);
    });
  }

  /** Judges every place again, after some have come from elsewhere: perhaps from under another home. */
  settle(tx: Transaction, otherHome: string | undefined): void {
    for (const source of this.#sources.all()) this.#anchor(tx, source);
    if (otherHome) this.#folders.rehome(tx, otherHome, realPath(homedir()));
    this.#changedRoots.clear();
    this.#decide(tx, () => true);
  }

  /** Decides containment again after a source or what lies in it changed. Only an approved change may lift it. */
  review(tx: Transaction, changed: Source, mayLift: boolean): void {
    this.#anchor(tx, changed);
    this.#reviewChanged(tx);
    this.#decide(tx, (path) => changed.kind === 'folder' && isWithin(path, changed.path), changed.id, mayLift);
    for (const source of this.#sources.all()) this.reviewPlaceless(tx, source, mayLift && source.id === changed.id);
  }

  /** Contains a folder for as long as the one that it was copied from is contained. */
  containLike(tx: Transaction, copy: string, original: Folder): void {
    this.#folders.equate(tx, copy, original);
    this.#reviewChanged(tx);
  }

  /** Codex's history does not say where a prompt was typed, so all of it is contained if Codex was used in a contained folder. */
  reviewPlaceless(tx: Transaction, source: Source, mayLift: boolean): void {
    if (source.kind !== 'codex') return;
    const placeless = tx
      .sql<{ n: number; contained: number }>("SELECT n, contained FROM places WHERE source = ? AND path = ''")
      .get(source.id);
    if (!placeless || (placeless.contained && !mayLift)) return;
    const contained = Number(
      codexProjects(source.path)?.some((path) => this.#boundaries.isContainedPath(path)) ?? true,
    );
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

  /** Forgets the folders that no place, source or one of `alsoNeeded` lies in. */
  pruneFolders(tx: Transaction, alsoNeeded: readonly string[]): void {
    const ids = new Set([
      ...alsoNeeded,
      ...this.stored().flatMap((place) => [place, ...place.ties].map(({ folder }) => folder)),
    ]);
    for (const tie of tx.sql<string>("SELECT DISTINCT tie FROM shown WHERE tie <> ''").pluck().all())
      ids.add(JSON.parse(tie).folder);
    const roots = new Set(this.#sources.all().flatMap(({ path, skips = [] }) => [path, ...skips]));
    // A contained folder is remembered even when it is empty, so that renaming it opens nothing.
    this.#folders.prune(
      tx,
      ({ id, root }) => ids.has(id) || roots.has(root) || this.#boundaries.isContainedByName(root),
    );
  }

  #hasVanished({ kind }: Source, path: string, around: readonly Folder[]): boolean {
    if (!isConnectable(kind) || path === '' || around[0]?.root === path || existsSync(path)) return false;
    const repository = around.find((each) => each.repository);
    if (!repository) return true;
    // Another repository's worktree or clone may have lain inside this one.
    const below = relative(repository.root, path);
    return !OWN_WORKTREE.test(below) && !this.#folders.sameAs(repository).some(({ root }) => hasTracked(root, below));
  }

  /** A source's own folder and those that it skips are known from the start, before any words are read in them. */
  #anchor(tx: Transaction, { kind, path, skips = [], options }: Source): void {
    for (const root of kind === 'folder' && !options?.machine ? [path] : skips)
      if (canBeProject(root)) this.#folders.anchor(tx, root);
  }

  #reviewChanged(tx: Transaction): void {
    const roots = [...this.#changedRoots];
    this.#changedRoots.clear();
    if (roots.length > 1 && roots.some((root) => this.#boundaries.isContainedByName(root)))
      this.#decide(tx, (path) => roots.some((root) => isWithin(path, root)));
  }

  /** Judges the places that lie at a path which `isConcerned` accepts, under any of their names, and all those of `source`. */
  #decide(tx: Transaction, isConcerned: (path: string) => boolean, source?: string, mayLift = false): void {
    const isTouched = oncePerFolder(this.#sources, ({ path, folder }) =>
      this.#folders.pathsOf({ path, folders: this.#folders.around(folder) }).some(isConcerned),
    );
    const isContained = oncePerFolder(this.#sources, (tie) => this.#boundaries.isContainedTie(tie));
    for (const place of this.#rows()) {
      const ties: Tie[] = [place, ...JSON.parse(place.ties)];
      if (place.path === '' || (place.contained && !mayLift) || !(place.source === source || ties.some(isTouched)))
        continue;
      const contained = Number(ties.some(isContained));
      if (contained !== place.contained) tx.sql('UPDATE places SET contained = ? WHERE n = ?').run(contained, place.n);
    }
    tx.afterCommit(() => this.#load());
  }

  #rows(only?: number): Row[] {
    return only === undefined
      ? this.#store.sql<Row>('SELECT * FROM places ORDER BY n').all()
      : this.#store.sql<Row>('SELECT * FROM places WHERE n = ?').all(only);
  }

  #load(only?: number): void {
    const sources = new Map(this.#sources.all().map((source) => [source.id, source]));
    const rows = this.#rows(only).map((row) => ({ row, source: sources.get(row.source) as Source }));
    const containedRows = rows.filter(
      ({ row, source }) => row.path !== '' && (row.contained || (source.kind === 'folder' && source.contained)),
    );
    const repositories = new Set(containedRows.flatMap(({ row }) => (row.repository && row.project) || []));
    const before = only === undefined ? { any: false, repository: false } : this.#anyContained;
    this.#anyContained = {
      any:
        before.any ||
        containedRows.length > 0 ||
        [...sources.values()].some(({ kind, contained }) => kind === 'folder' && contained),
      repository: before.repository || [...repositories].some((root) => this.#boundaries.isContainedByName(root)),
    };
    for (const { row, source } of rows) this.#places.set(row.n, this.#placeOf(row, source));
    this.version++;
    if (only !== undefined && !isDeepStrictEqual(before, this.#anyContained)) this.#load();
  }

  /** It names each field, since spreading the rows took most of the time of loading many thousands. */
  #placeOf(row: Row, source: Source): Place {
    const { n, path, project, folder } = row;
    const folders = this.#folders.around(folder);
    const unknown = row.vanished ? 'repository' : path === '' && isConnectable(source.kind) ? 'any' : null;
    const located = (tie: Tie): Tie & Location => ({
      ...tie,
      project: null,
      folders: this.#folders.around(tie.folder),
    });
    return {
      n,
      source: source.id,
      path,
      project,
      folder,
      folders,
      unknown,
      repository: !!row.repository,
      contained: !!row.contained || source.contained || (unknown !== null && this.#anyContained[unknown]),
      removed:
        source.state === 'removed' ||
        source.state === 'disabled' ||
        this.#boundaries.skips(source, { path, project, folders }),
      ties: (JSON.parse(row.ties) as Tie[]).map(located),
    };
  }
}
