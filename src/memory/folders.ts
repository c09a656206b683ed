import { dirname, isAbsolute } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { FolderMarks } from '../contract/wire.ts';
import { foldersAround, hasHistory, isSameFolder } from '../platform/folder-marks.ts';
import { isWithin } from '../platform/paths.ts';
import { canBeProject } from '../platform/repository.ts';
import { newId } from '../store/ids.ts';
import type { Store, Transaction } from '../store/store.ts';
import { digest } from '../text/statement.ts';
export interface Folder extends FolderMarks {
  id: string;
  parent: string | null;
}

/** Where words were said, or where a caller works. */
export interface Location {
  /** Empty where there is none. */
  path: string;
  /** The root of its repository, or else of the connected or working folder. */
  project: string | null;
  /** The folders around it, the innermost first. */
  folders: readonly FolderMarks[];
}

/** A project or any other folder, by the path at which it was seen and by what it is. */
export interface Anchored {
  root: string;
  folder: FolderMarks | undefined;
}

/** A branch switch makes a folder anew, so it has had many inodes. */
const MOST_INODES = 8;
/** Stands among the inodes of a folder that was copied or came from another home, and of the one that it became. */
const MOVED = 'moved:';

export function repositoryIn({ folders }: Location): FolderMarks | undefined {
  return folders.find(({ repository }) => repository);
}

export function projectOf(location: Location): Anchored | null {
  const { project: root, folders } = location;
  return root === null ? null : { root, folder: repositoryIn(location) ?? folders.find((each) => each.root === root) };
}

/** Whether a location lies in a project: in a subfolder, a nested repository, a worktree or a clone, under any name. */
export function isIn({ path, project, folders }: Location, { root, folder }: Anchored): boolean {
  if (folder && folders.some((each) => isSameFolder(folder, each))) return true;
  // Another repository may have come to lie at its path.
  if (folder && hasHistory(folder) && folders.some((each) => each.root === root)) return false;
  return isWithin(path, root) || (project !== null && isWithin(project, root));
}

export function isSameRepository(known: Location, seen: Location): boolean {
  const [own, other] = [repositoryIn(known), repositoryIn(seen)];
  return own && other ? isSameFolder(own, other) : known.project !== null && known.project === seen.project;
}

/** Two folders that are the same share one of these. */
export function keysOf({ root, inodes, commits, remotes }: FolderMarks): string[] {
  return [`at ${root}`, ...inodes, ...commits, ...remotes];
}

/** The folders that Dory has seen, so that it knows one again when it is renamed, moved or cloned. */
export class Folders {
  /** Told of a folder that has turned out to be one that was known elsewhere, or has changed what it is. */
  onChange: (tx: Transaction, roots: string[]) => void = () => {};
  /** Changes with anything that bears on a known folder, which a new and unrelated one does not. */
  version = 0;
  readonly #store: Store;
  /** In the order in which they were first seen. */
  readonly #byId = new Map<string, Folder>();
  readonly #byKey = new Map<string, Set<Folder>>();

  constructor(store: Store) {
    this.#store = store;
    this.#load();
  }

  get(id: string | null): Folder | undefined {
    return this.#byId.get(id ?? '');
  }

  all(): Folder[] {
    return [...this.#byId.values()];
  }

  /** A folder with those above it. */
  around(id: string | null): Folder[] {
    const chain: Folder[] = [];
    for (let folder = this.get(id); folder && !chain.includes(folder); folder = this.get(folder.parent))
      chain.push(folder);
    return chain;
  }

  /** The folders around a path as they are on disk now. Nothing is stored. */
  look(path: string): FolderMarks[] {
    const knownCommits = (inode: string): string[] | undefined =>
      this.#having(inode).find(({ commits }) => commits.length > 0)?.commits;
    return foldersAround(path, knownCommits).map((seen) => {
      const earlier = this.#having(`at ${seen.root}`).filter((known) => isSameFolder(known, seen));
      // A copy that is renamed is still that copy.
      const moves = seen.inodes
        .flatMap((inode) => this.#having(inode))
        .flatMap(({ inodes }) => inodes.filter((each) => each.startsWith(MOVED)));
      return { ...seen, inodes: [...new Set([...seen.inodes, ...earlier.flatMap(({ inodes }) => inodes), ...moves])] };
    });
  }

  /** The same for a path that may be gone, whose folders are then as they were last seen. */
  recall(path: string): readonly FolderMarks[] {
    const seen = this.look(path);
    const gone = this.#lastSeenBetween(path, seen[0]?.root);
    return gone ? this.around(gone.id) : seen;
  }

  /** Stores the folders around a path, and gives the innermost. */
  note(tx: Transaction, path: string): Folder | undefined {
    const seen = this.look(path);
    return (
      this.#lastSeenBetween(path, seen[0]?.root) ??
      seen.reduceRight<Folder | undefined>((parent, each) => this.#keep(tx, each, parent), undefined)
    );
  }

  /** As `note`, and a folder that is not there is known by its path alone. */
  anchor(tx: Transaction, root: string, repository = false): Folder {
    const nearest = this.note(tx, root);
    return nearest?.root === root
      ? nearest
      : this.#keep(tx, { root, inodes: [], repository, commits: [], remotes: [] }, nearest);
  }

  /** The known folders that are this one, at any path. */
  sameAs(seen: FolderMarks): Folder[] {
    const candidates = new Set(keysOf(seen).flatMap((key) => this.#having(key)));
    return [...candidates].filter((known) => isSameFolder(known, seen));
  }

  /** A location's own path, and then those that it has or had in other clones and under earlier names. */
  pathsOf({ path, folders }: Pick<Location, 'path' | 'folders'>): string[] {
    const others = folders.flatMap((folder) =>
      this.sameAs(folder).map(({ root }) => root + path.slice(folder.root.length)),
    );
    return [...new Set([path, ...others])];
  }

  /** Adds a folder of another store, or what that store has learned of where a known one went. */
  restore(tx: Transaction, folder: Folder): void {
    const known = this.#byId.get(folder.id);
    const inodes = [...new Set([...(known?.inodes ?? []), ...folder.inodes])];
    const marks = known && (hasHistory(known) || !hasHistory(folder)) ? known : folder;
    if (marks !== known || inodes.length !== known.inodes.length) this.#save(tx, { ...marks, inodes });
  }

  /** Takes each folder below another home to be the one at the same place below this one. */
  rehome(tx: Transaction, from: string, to: string): void {
    const moved = new Map<string | null, Folder>();
    const outermostFirst = this.all().sort((first, second) => first.root.length - second.root.length);
    for (const folder of from === to ? [] : outermostFirst.filter(({ root }) => root.startsWith(`${from}/`))) {
      const inodes = [...new Set([MOVED + digest(folder.root), ...folder.inodes])];
      this.#save(tx, { ...folder, inodes });
      const { id, parent, root, ...marks } = folder;
      moved.set(id, this.#keep(tx, { ...marks, inodes, root: to + root.slice(from.length) }, moved.get(parent)));
    }
  }

  /** Takes the folder at a path to be one that was known elsewhere, though the file system has made it anew. */
  equate(tx: Transaction, root: string, known: Folder): void {
    const mark = MOVED + digest(known.id);
    for (const folder of new Set([known, ...this.sameAs(known), this.anchor(tx, root)]))
      this.#save(tx, { ...folder, inodes: [...new Set([mark, ...folder.inodes])] });
  }

  /** Drops the folders that nothing needs, since a path is private too. */
  prune(tx: Transaction, isNeeded: (folder: Folder) => boolean): void {
    const needed = new Set(this.all().flatMap((folder) => (isNeeded(folder) ? this.around(folder.id) : [])));
    for (const folder of this.all().filter((each) => !needed.has(each))) {
      tx.sql('DELETE FROM folders WHERE id = ?').run(folder.id);
      this.#byId.delete(folder.id);
      for (const key of keysOf(folder)) this.#byKey.get(key)?.delete(folder);
      this.version++;
      tx.afterRollback(() => this.#index(folder));
    }
  }

  #having(key: string): Folder[] {
    return [...(this.#byKey.get(key) ?? [])];
  }

  /** The innermost folder that was once around a path and is missing now, below the one that is there. */
  #lastSeenBetween(path: string, there = ''): Folder | undefined {
    for (let root = path; isAbsolute(root) && root.length > there.length && canBeProject(root); root = dirname(root)) {
      const known = this.#having(`at ${root}`).at(-1);
      if (known) return known;
    }
    return undefined;
  }

  #keep(tx: Transaction, seen: FolderMarks, parent: Folder | undefined): Folder {
    const known = this.#having(`at ${seen.root}`).findLast(
      (each) => each.parent === (parent?.id ?? null) && isSameFolder(each, seen),
    );
    const inodes = [...new Set([...seen.inodes, ...(known?.inodes ?? [])])].filter(
      (inode, at) => at < MOST_INODES || inode.startsWith(MOVED),
    );
    // A repository that has lost its git directory is still that repository.
    const marks = known && !hasHistory(seen) && hasHistory(known) ? known : seen;
    const folder = {
      ...marks,
      inodes:
        inodes.length === known?.inodes.length && inodes.every((each) => known.inodes.includes(each))
          ? known.inodes
          : inodes,
      id: known?.id ?? newId('fld'),
      parent: parent?.id ?? null,
    };
    return known && isDeepStrictEqual(known, folder) ? known : this.#save(tx, folder);
  }

  #save(tx: Transaction, folder: Folder): Folder {
    const { id, parent, ...marks } = folder;
    tx.sql('INSERT INTO folders VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET marks = excluded.marks').run(
      id,
      parent,
      JSON.stringify(marks),
    );
    const isNew = !this.#byId.has(id);
    const saved = this.#index(folder);
    tx.afterRollback(() => this.#load());
    const roots = [...new Set(this.sameAs(saved).map(({ root }) => root))];
    if (!isNew || roots.length > 1) this.onChange(tx, roots);
    return saved;
  }

  /** Places hold on to a folder, so one that is known is changed in place. */
  #index(folder: Folder): Folder {
    const known = this.#byId.get(folder.id);
    if (known) for (const key of keysOf(known)) this.#byKey.get(key)?.delete(known);
    const indexed = Object.assign(known ?? {}, folder);
    if (known || keysOf(indexed).some((key) => this.#byKey.get(key)?.size)) this.version++;
    this.#byId.set(folder.id, indexed);
    for (const key of keysOf(indexed)) this.#byKey.set(key, (this.#byKey.get(key) ?? new Set<Folder>()).add(indexed));
    return indexed;
  }

  #load(): void {
    const rows = this.#store
      .sql<{ id: string; parent: string | null; marks: string }>('SELECT * FROM folders ORDER BY rowid')
      .all();
    const stored = new Set(rows.map(({ id }) => id));
    for (const id of this.#byId.keys()) if (!stored.has(id)) this.#byId.delete(id);
    this.#byKey.clear();
    this.version++;
    for (const { marks, ...row } of rows) this.#index({ ...row, ...JSON.parse(marks) });
  }
}
