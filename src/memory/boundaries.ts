import type { FolderMarks } from '../contract/wire.ts';
import { isWithin } from '../platform/paths.ts';
import { realPath, repositoryOf } from '../platform/repository.ts';
import { isContainedInside, isUnderJournal } from './containment.ts';
import type { Folders, Location } from './folders.ts';
import type { Source, Sources } from './sources.ts';

/** Judges whether a path is contained or skipped, by the sources and by the other names that its folders have had. */
export class Boundaries {
  readonly #sources: Sources;
  readonly #folders: Folders;

  constructor(sources: Sources, folders: Folders) {
    this.#sources = sources;
    this.#folders = folders;
  }

  /** Whether what is said at this path is contained, whichever source it comes from. */
  isContainedPath(path: string): boolean {
    return this.isContainedByName(path) || this.#wasContained(path, this.#folders.recall(path));
  }

  /** As `isContainedPath`, for a path whose folder was noted under this id. */
  isContainedTie({ path, folder }: { path: string; folder: string }): boolean {
    return path !== '' && (this.isContainedByName(path) || this.#wasContained(path, this.#folders.around(folder)));
  }

  /** By this very path, whatever its folders were called before. */
  isContainedByName(path: string): boolean {
    const roots = this.#sources.foldersOver(path);
    if (roots.some((root) => root.contained || isContainedInside(root.path, path))) return true;
    // A removed folder only adds containment.
    return roots.every(({ state }) => state === 'removed') && isUnderJournal(path);
  }

  /** Whether a source leaves out the conversations held in this folder. One held who knows where may be among them. */
  isSkipped(source: Source, folder: string | null): boolean {
    if (!source.skips?.length) return false;
    const path = folder ? realPath(folder) : '';
    return this.skips(source, { path, project: repositoryOf(path || '/'), folders: this.#folders.recall(path) });
  }

  skips({ skips = [] }: Source, location: Location): boolean {
    if (skips.length === 0 || location.path === '') return skips.length > 0;
    const paths = [...this.#folders.pathsOf(location), location.project ?? ''];
    return skips.some((root) => paths.some((path) => isWithin(path, root)));
  }

  /** Under an earlier name, or in another clone. A folder that the person has opened since has left that behind. */
  #wasContained(path: string, around: readonly FolderMarks[]): boolean {
    const others = (folders: readonly FolderMarks[]): string[] => this.#folders.pathsOf({ path, folders }).slice(1);
    if (others(around).length === 0) return false;
    const root = this.#sources.rootOf(path);
    const counted = root?.options?.opened ? around.filter((folder) => folder.root.length > root.path.length) : around;
    return others(counted).some((other) => this.isContainedByName(other));
  }
}
