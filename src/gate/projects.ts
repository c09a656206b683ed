import { createHmac } from 'node:crypto';
import { existsSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, resolve } from 'node:path';
import { anyoneRuns, DoryError } from '../contract/errors.ts';
import {
  type Anchored,
  type Folder,
  type Folders,
  isIn,
  isSameRepository,
  type Location,
  projectOf,
  repositoryIn,
} from '../memory/folders.ts';
import type { Memory } from '../memory/memory.ts';
import { type Place, type Places, UNRESOLVED } from '../memory/places.ts';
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

export const NO_SECLUSION: Seclusion = { closed: 0, key: '', keepsFrom: () => false };

function isSameProject(known: Anchored, seen: Anchored): boolean {
  return known.folder && seen.folder ? isSameFolder(known.folder, seen.folder) : known.root === seen.root;
}

/** A fork, or a clone from a remote's new address, has the project's first commit. So may a stranger, so it hears nothing of the project. */
function isForkOf({ folder }: Anchored, { folders }: Location): boolean {
  return folders.some(({ commits }) => commits.some((commit) => folder?.commits.includes(commit)));
}

/** The projects that atoms belong to, and the seals on them. A folder can be sealed before anything is read from it. */
export class Projects {
  readonly #store: Store;
  readonly #places: Places;
  readonly #folders: Folders;

  constructor(store: Store, { places, folders }: Memory) {
    this.#store = store;
    this.#places = places;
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
    const location = this.#places.locate({ path: root, project: folder?.repository ? root : null });
    return all.find((other) => other.sealed && !isSameProject(other, project) && this.holds(other, location));
  }

  /** Whether a location lies in any sealed project. */
  isSealed(location: Location): boolean {
    return this.seals()
      .map((seal) => this.#anchored(seal))
      .some((seal) => this.holds(seal, location) || isForkOf(seal, location));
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
    const seals = this.seals().map((seal) => this.#anchored(seal));
    if (seals.length === 0) return NO_SECLUSION;
    const caller = this.#places.locate(audience);
    const closed = seals.filter((seal) => !isIn(caller, seal));
    // A repository below a sealed folder is one project in all its clones, and its own words are heard in each.
    const isCallers = (location: Location): boolean =>
      Boolean(repositoryIn(caller)) && isSameRepository(location, caller);
    const bars = (location: Location): boolean =>
      closed.some((seal) =>
        this.holds(seal, location)
          ? seal.folder?.repository || !isCallers(location)
          : isForkOf(seal, location) && !isCallers(location),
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
      seen.set(key, { ...project, open: open || (seen.get(key)?.open ?? false) });
    };
    for (const seal of seals) see(seal, !this.#places.isContainedPath(seal.root));
    for (const place of this.#places.all()) {
      const project = projectOf(place);
      if (project) see(project, !place.contained);
    }
    const groups: (Anchored & { open: boolean })[][] = [];
    for (const project of seen.values())
      if (!groups.find(([first]) => first && isSameProject(first, project))?.push(project)) groups.push([project]);
    return groups
      .map((group) => {
        const { root, folder } = group.find((each) => existsSync(each.root)) ?? (group.at(-1) as Anchored);
        const sealed = seals.some((seal) => group.some((each) => isSameProject(seal, each)));
        return {
          id: this.#idOf(group[0] as Anchored),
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

  #atFolder(given: string | null, all: Project[]): Project | undefined {
    if (given === null) return undefined;
    const path = realPath(given);
    const root =
      all.some((project) => project.root === path) || !existsSync(path) ? path : (repositoryOf(path) ?? path);
    const here = { root, folder: this.#folders.recall(root).find((each) => each.root === root) };
    const known = all.find((project) => isSameProject(project, here));
    if (known || !existsSync(root) || !canBeProject(root)) return known;
    return { ...here, id: this.#idOf(here), sealed: false, contained: false };
  }

  /** It goes by the project's first path. A later repository at the same path gets another. */
  #idOf({ root, folder }: Anchored): string {
    const first = folder && this.#folders.all().find((each) => each.root === root && hasHistory(each));
    const name = first && !isSameFolder(first, folder) ? `${root} ${folder.inodes.at(-1)}` : root;
    return `prj_${spell(createHmac('sha256', this.#store.subkey('project ids')).update(name).digest().subarray(0, 10))}`;
  }
}
