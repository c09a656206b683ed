import { existsSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import type { FolderMarks } from '../contract/wire.ts';
import type { Projects } from '../gate/projects.ts';
import type { Folder } from '../memory/folders.ts';
import type { Memory } from '../memory/memory.ts';
import type { Place } from '../memory/places.ts';
import { hasHistory } from '../platform/folder-marks.ts';
import { isWithin } from '../platform/paths.ts';
import type { Transaction } from '../store/store.ts';

/** So many documents under their old names make a copy, however many others were left out or deleted long ago. */
const ENOUGH = 3;
/** Two projects that were made from one template share these, and neither is the other's copy. */
const FROM_A_TEMPLATE =
  /(?:^|\/)(?:\.[^/]+\/|(?:readme|licen[cs]e|contributing|code.of.conduct|security|changelog|agents|claude|gemini)(?:\.\w+)?$)/i;

/** The pairs of folders below which two paths are the same, the innermost first. */
function counterparts(from: string, to: string): [from: string, to: string][] {
  if (from === to || basename(from) !== basename(to)) return [];
  return [[dirname(from), dirname(to)], ...counterparts(dirname(from), dirname(to))];
}

/**
 * A folder that is copied, unpacked or moved to another disk is a new one to the file system. This knows it by its
 * documents, so that what is written there later is as contained or sealed as the original.
 */
export class CopiedFolders {
  readonly #memory: Memory;
  readonly #projects: Projects;

  constructor(memory: Memory, projects: Projects) {
    this.#memory = memory;
    this.#projects = projects;
  }

  /** Puts the namesakes of protected documents first, so that a copy is known before a new file in it is read. */
  firstToRead<File extends { path: string }>(files: File[]): File[] {
    if (files.length < 2) return files;
    const names = new Set(files.map(({ path }) => basename(path)));
    const listed = new Set(files.map(({ path }) => path));
    const namesakes = this.#documents().filter(({ path }) => names.has(basename(path)) && !listed.has(path));
    const guarded = new Set(
      [...namesakes.filter(({ contained }) => contained), ...this.#projects.sealedAmong(namesakes)].map(({ path }) =>
        basename(path),
      ),
    );
    const rank = ({ path }: File): number => (guarded.has(basename(path)) ? 0 : 1);
    return files.toSorted((first, second) => rank(first) - rank(second));
  }

  /** Call this when the document at `path` has turned out to be the one that `original` is or was. */
  recognise(tx: Transaction, original: Place, path: string): void {
    const { places, boundaries, folders } = this.#memory;
    for (const [from, to] of counterparts(original.path, path)) {
      const folder = folders.around(original.folder).find(({ root }) => root === from);
      const seen = folders.look(to);
      if (!folder || seen[0]?.root !== to || (hasHistory(folder) && hasHistory(seen[0]))) continue;
      const contains = original.contained && boundaries.isContainedPath(from) && !boundaries.isContainedPath(to);
      const seals =
        this.#projects.hasSeal(folder) && !this.#projects.isSealed({ path: to, project: null, folders: seen });
      if (!(contains || seals) || !this.#isCopy(folder, seen[0])) continue;
      if (contains) places.containLike(tx, to, folder);
      // The copy gets a seal of its own, since a few borrowed files must not let it hear the project.
      if (seals) this.#projects.seal(tx, { project: to });
    }
  }

  #documents(): Place[] {
    const { places, sources } = this.#memory;
    const folders = new Set(sources.all().flatMap(({ id, kind }) => (kind === 'folder' ? id : [])));
    return [...places.all()].filter(({ source }) => folders.has(source));
  }

  #isCopy({ root }: Folder, copy: FolderMarks): boolean {
    const documents = this.#documents();
    const paths = new Set(documents.flatMap((place) => [place, ...place.ties]).map(({ path }) => path));
    const names = [...paths].filter((path) => isWithin(path, root)).map((path) => relative(root, path));
    const expected = new Set(names.filter((name) => !FROM_A_TEMPLATE.test(name)).map((name) => join(copy.root, name)));
    const found = [...expected].filter((path) => existsSync(path)).length;
    if (found * 2 <= expected.size && (found < ENOUGH || hasHistory(copy))) return false;
    // A folder that had a document of its own before these arrived has only been given some.
    const [first] = documents.filter(({ path }) => isWithin(path, copy.root)).sort((one, other) => one.n - other.n);
    return !first || names.includes(relative(copy.root, first.path));
  }
}
