import { createHmac } from 'node:crypto';
import { existsSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, resolve } from 'node:path';
import { anyoneRuns, DoryError } from '../contract/errors.ts';
import type { Boundaries } from '../memory/boundaries.ts';
import {
  type Anchored,
  type Folder,
  type Folders,
  isIn,
  isSameRepository,
  keysOf,
  type Location,
  projectOf,
  repositoryIn,
} from '../memory/folders.ts';
import type { Memory } from '../memory/memory.ts';
import { type Place, type Places, type Tie, UNRESOLVED } from '../memory/places.ts';
import { hasHistory, isSameFolder } from '../platform/folder-marks.ts';
import { visibleNamesIn } from '../platform/links.ts';
import { isWithin } from '../platform/paths.ts';
import { canBeProject, realPath, repositoryOf } from '../platform/repository.ts';
import { spell } from '../store/ids.ts';
import type { Store, Transaction } from '../store/store.ts';
import type { Audience } from './audience.ts';

export interface Project extends Anchored {
  id: string;
  sealed: boolean;
  /** It is known only from contained places, so its name and path are withheld. */
  contained: boolean;
}

export interface Seal {
  project: string;
  /** The id of its folder. */
  folder: string;
}

/** What seals keep from one caller. */
export interface Seclusion {
  /** How many sealed projects it is not working in. */
  closed: number;
  /** Equal for two callers from whom the same is kept. */
  key: string;
  keepsFrom(place: Place): boolean;
}

/** A seal that bears on a location, by its position among the seals: it holds the location, or that may be a fork. */
interface Bearing {
  seal: number;
  holds: boolean;
}

export const NO_SECLUSION: Seclusion = { closed: 0, key: '', keepsFrom: () => false };

function isSameProject(known: Anchored, seen: Anchored): boolean {
  return known.folder && seen.folder ? isSameFolder(known.folder, seen.folder) : known.root === seen.root;
}

/** A fork, or a clone from a remote's new address, has the project's first commit. So may a stranger, so it hears nothing of the project. */
function isForkOf({ folder }: Anchored, { folders }: Location): boolean {
  return folders.some(({ commits }) => commits.some((commit) => folder?.commits.includes(commit)));
}

/** Each joins the earliest group whose first member is the same project. */
function grouped<Item extends Anchored>(projects: Iterable<Item>): Item[][] {
  const groups: [Item, ...Item[]][] = [];
  const byKey = new Map<string, number[]>();
  for (const project of projects) {
    const keys = [`at ${project.root}`, ...(project.folder ? keysOf(project.folder) : [])];
    const near = keys.flatMap((key) => byKey.get(key) ?? []).sort((first, second) => first - second);
    const same = near.map((at) => groups[at]).find((group) => group && isSameProject(group[0], project));
    if (same) same.push(project);
    else {
      for (const key of keys) if (!byKey.get(key)?.push(groups.length)) byKey.set(key, [groups.length]);
      groups.push([project]);
    }
  }
  return groups;
}

/** The projects that atoms belong to, and the seals on them. A folder can be sealed before anything is read from it. */
export class Projects {
  readonly #store: Store;
  readonly #places: Places;
  readonly #boundaries: Boundaries;
  readonly #folders: Folders;
  #bearings = { at: '', known: new Map<string, Bearing[]>() };

  constructor(store: Store, { places, boundaries, folders }: Memory) {
    this.#store = store;
    this.#places = places;
    this.#boundaries = boundaries;
    this.#folders = folders;
    const unresolved = this.seals().filter(({ folder }) => folder === UNRESOLVED);
    for (const { project } of unresolved) {
      store.write((tx) => {
        tx.sql('DELETE FROM seals WHERE project = ? AND folder = ?').run(project, UNRESOLVED);
        for (const root of [project, ...this.#mayHaveBecome(project)]) this.seal(tx, { project: root });
      });
    }
  }

  /** Format 1 knew a project by its path alone. One that is gone may be any repository beside it that is new to Dory. */
  #mayHaveBecome(project: string): string[] {
    if (existsSync(project)) return [];
    const known = [...this.#places.all()].map(({ path }) => path);
    return visibleNamesIn(dirname(project))
      .map((name) => join(dirname(project), name))
      .filter((root) => existsSync(join(root, '.git')) && !known.some((path) => isWithin(path, root)));
  }

  seals(): Seal[] {
    return this.#store.sql<Seal>('SELECT project, folder FROM seals').all();
  }

  /** Without a `folder`, it is the one that lies at the path now, or was last seen there. */
  seal(
    tx: Transaction,
    { project, folder = this.#folders.anchor(tx, project).id }: Pick<Seal, 'project'> & Partial<Seal>,
  ): void {
    tx.sql('INSERT OR IGNORE INTO seals VALUES (?, ?)').run(project, folder);
  }

  setSealed(project: Anchored, sealed: boolean): void {
    this.#store.write((tx) => {
      if (sealed)
        return this.seal(tx, { project: project.root, folder: (project.folder as Partial<Folder> | undefined)?.id });
      for (const seal of this.seals().filter((each) => isSameProject(this.#anchored(each), project)))
        tx.sql('DELETE FROM seals WHERE project = :project AND folder = :folder').run(seal);
    });
  }

  /** Whether this very folder is sealed, and not only one above it. */
  hasSeal(folder: Folder): boolean {
    return this.seals().some((seal) => isSameProject(this.#anchored(seal), { root: folder.root, folder }));
  }

  /** Another project whose seal holds this one too. */
  sealAround(project: Anchored, all: readonly Project[] = this.all()): Project | undefined {
    const { root, folder } = project;
    const sealed = all.filter((other) => other.sealed && !isSameProject(other, project));
    if (sealed.length === 0) return undefined;
    const location = this.#places.locate({ path: root, project: folder?.repository ? root : null });
    return sealed.find((other) => this.holds(other, location));
  }

  /** Whether a location lies in any sealed project. */
  isSealed(location: Location): boolean {
    return this.seals()
      .map((seal) => this.#anchored(seal))
      .some((seal) => this.holds(seal, location) || isForkOf(seal, location));
  }

  /** Those of these places that lie in any sealed project. */
  sealedAmong(places: readonly Place[]): Place[] {
    const bearingsOn = this.#bearingsOf(this.seals());
    return places.filter((place) => bearingsOn(place).length > 0);
  }

  /** As `isIn`, and a folder also holds every clone of the repositories below it. */
  holds(project: Anchored, location: Location): boolean {
    const repository = repositoryIn(location);
    if (isIn(location, project)) return true;
    if (!repository || project.folder?.repository) return false;
    return this.#folders
      .sameAs(repository)
      .some(({ id, root }) => isIn({ path: root, project: null, folders: this.#folders.around(id) }, project));
  }

  seclusionOf(audience: Audience): Seclusion {
    const stored = this.seals();
    if (stored.length === 0) return NO_SECLUSION;
    const [seals, bearingsOn] = [stored.map((seal) => this.#anchored(seal)), this.#bearingsOf(stored)];
    const caller = this.#places.locate(audience);
    const closed = seals.filter((seal) => !isIn(caller, seal));
    // A repository below a sealed folder is one project in all its clones, and its own words are heard in each.
    const isCallers = (location: Location): boolean =>
      Boolean(repositoryIn(caller)) && isSameRepository(location, caller);
    const isClosed = seals.map((seal) => closed.includes(seal));
    const bars = (location: Tie & Location): boolean =>
      bearingsOn(location).some(
        ({ seal, holds }) => isClosed[seal] && ((holds && seals[seal]?.folder?.repository) || !isCallers(location)),
      );
    const mayBeClosed = (place: Place): boolean => {
      if (place.unknown !== 'repository') return place.unknown === 'any' && closed.length > 0;
      return !isWithin(caller.path, place.path) && closed.some(({ folder }) => folder?.repository);
    };
    return {
      closed: closed.length,
      key: JSON.stringify([closed.map(({ root }) => root), caller]),
      keepsFrom: (place) => closed.length > 0 && (mayBeClosed(place) || bars(place) || place.ties.some(bars)),
    };
  }

  /** Each once, however many clones and names it has had, under the latest path that is still there. */
  all(): Project[] {
    const seals = this.seals().map((seal) => this.#anchored(seal));
    const seen = new Map<unknown, Anchored & { open: boolean }>();
    const see = (project: Anchored, open: boolean): void => {
      const key = project.folder ?? project.root;
      const known = seen.get(key);
      if (known?.root !== project.root || (open && !known.open))
        seen.set(key, { ...project, open: open || (known?.open ?? false) });
    };
    for (const seal of seals) see(seal, !this.#boundaries.isContainedPath(seal.root));
    for (const place of this.#places.all()) {
      const project = projectOf(place);
      if (project) see(project, !place.contained);
    }
    const idOf = this.#ids();
    return grouped(seen.values())
      .map((group) => {
        const { root, folder } = group.find((each) => existsSync(each.root)) ?? (group.at(-1) as Anchored);
        const sealed = seals.some((seal) => group.some((each) => isSameProject(seal, each)));
        return {
          id: idOf(group[0] as Anchored),
          root,
          folder,
          sealed,
          contained: !group.some(({ open }) => open),
        };
      })
      .sort((first, second) => first.id.localeCompare(second.id));
  }

  /** By id, by name, or by a folder; a relative one counts from `from`. */
  find(given: string, from: string | null): Project {
    const all = this.all();
    const named = all.filter(
      ({ id, root, contained }) => id === given || (!contained && basename(root).toLowerCase() === given.toLowerCase()),
    );
    if (named.length > 1)
      throw new DoryError('OPERATION_REFUSED', 'Several projects have that name. Give an id or a folder.');
    const found = named[0] ?? this.#atFolder(isAbsolute(given) ? given : from && resolve(from, given), all);
    if (found) return found;
    throw new DoryError('NOT_FOUND', 'No project has that id, name or folder.', {
      remediation: [anyoneRuns('read', 'project', 'list')],
    });
  }

  #anchored({ project, folder }: Seal): Anchored {
    return { root: project, folder: this.#folders.get(folder) };
  }

  /**
   * Makes a function that gives the seals which bear on a location. Every hook asks about every place, so the answers are
   * kept until a seal or a folder changes, and the documents of one folder share theirs.
   */
  #bearingsOf(stored: readonly Seal[]): (location: Tie & Location) => Bearing[] {
    const at = JSON.stringify([stored, this.#folders.version]);
    if (this.#bearings.at !== at) this.#bearings = { at, known: new Map() };
    const { known } = this.#bearings;
    const seals = stored.map((seal) => this.#anchored(seal));
    const roots = new Set(seals.map(({ root }) => root));
    return (location) => {
      const { path, project, folder, folders } = location;
      const key = [roots.has(path), roots.has(path) ? path : dirname(path), project, folder, folders.length].join('\0');
      const bearings =
        known.get(key) ??
        seals.flatMap((each, seal) => {
          const holds = this.holds(each, location);
          return holds || isForkOf(each, location) ? { seal, holds } : [];
        });
      known.set(key, bearings);
      return bearings;
    };
  }

  #atFolder(given: string | null, all: Project[]): Project | undefined {
    if (given === null) return undefined;
    const path = realPath(given);
    const root =
      all.some((project) => project.root === path) || !existsSync(path) ? path : (repositoryOf(path) ?? path);
    const here = { root, folder: this.#folders.recall(root).find((each) => each.root === root) };
    const known = all.find((project) => isSameProject(project, here));
    if (known || !existsSync(root) || !canBeProject(root)) return known;
    return { ...here, id: this.#ids()(here), sealed: false, contained: false };
  }

  /** An id goes by the project's first path. A later repository at the same path gets another. */
  #ids(): (project: Anchored) => string {
    const key = this.#store.subkey('project ids');
    const firsts = new Map(
      this.#folders
        .all()
        .filter(hasHistory)
        .reverse()
        .map((each) => [each.root, each]),
    );
    return ({ root, folder }) => {
      const first = firsts.get(root);
      const name = folder && first && !isSameFolder(first, folder) ? `${root} ${folder.inodes.at(-1)}` : root;
      return `prj_${spell(createHmac('sha256', key).update(name).digest().subarray(0, 10))}`;
    };
  }
}
