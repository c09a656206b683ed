import { createHmac } from 'node:crypto';
import { existsSync } from 'node:fs';
import { basename, isAbsolute, resolve } from 'node:path';
import { anyoneRuns, DoryError } from '../contract/errors.ts';
import type { Places } from '../memory/places.ts';
import { canBeProject, realPath, repositoryOf } from '../platform/repository.ts';
import { spell } from '../store/ids.ts';
import type { Store } from '../store/store.ts';

export interface Project {
  id: string;
  root: string;
  sealed: boolean;
  /** It is known only from contained places, so its name and path are withheld. */
  contained: boolean;
}

/** The projects that atoms belong to, and the seals on them. A folder can be sealed before anything is read from it. */
export class Projects {
  readonly #store: Store;
  readonly #places: Places;

  constructor(store: Store, places: Places) {
    this.#store = store;
    this.#places = places;
  }

  sealedRoots(): string[] {
    return this.#store.sql<string>('SELECT project FROM seals').pluck().all();
  }

  all(): Project[] {
    const sealed = this.sealedRoots();
    const open = new Map(sealed.map((root) => [root, !this.#places.isContainedPath(root)]));
    for (const { project, contained } of this.#places.all()) {
      if (project !== null) open.set(project, (open.get(project) ?? false) || !contained);
    }
    return [...open]
      .map(([root, isOpen]) => ({ id: this.#idOf(root), root, sealed: sealed.includes(root), contained: !isOpen }))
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

  setSealed(root: string, sealed: boolean): void {
    this.#store
      .sql(sealed ? 'INSERT OR IGNORE INTO seals VALUES (?)' : 'DELETE FROM seals WHERE project = ?')
      .run(root);
  }

  #atFolder(folder: string | null, all: Project[]): Project | undefined {
    if (folder === null) return undefined;
    const path = realPath(folder);
    const root =
      all.some((project) => project.root === path) || !existsSync(path) ? path : (repositoryOf(path) ?? path);
    const known = all.find((project) => project.root === root);
    if (known || !existsSync(root) || !canBeProject(root)) return known;
    return { id: this.#idOf(root), root, sealed: false, contained: false };
  }

  #idOf(root: string): string {
    return `prj_${spell(createHmac('sha256', this.#store.subkey('project ids')).update(root).digest().subarray(0, 10))}`;
  }
}
