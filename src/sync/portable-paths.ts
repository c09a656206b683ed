// Paths as they travel. A folder below one machine's home is taken to lie at the same place below the other's.
import { homedir } from 'node:os';
import type { Folder } from '../memory/folders.ts';
import type { StoredPlace } from '../memory/places.ts';
import { isWithin } from '../platform/paths.ts';
import { realPath } from '../platform/repository.ts';

/** Rewrites the paths in what is sent, or in what is received. */
export class PortablePaths {
  readonly #from: string;
  readonly #to: string;

  constructor(direction: 'sent' | 'received') {
    const home = realPath(homedir());
    [this.#from, this.#to] = direction === 'sent' ? [home, '~'] : ['~', home];
  }

  of(path: string): string {
    return isWithin(path, this.#from) ? this.#to + path.slice(this.#from.length) : path;
  }

  ofFolder(folder: Folder): Folder {
    return { ...folder, root: this.of(folder.root) };
  }

  ofPlace<Place extends StoredPlace>(place: Place): Place {
    const { path, project, ties } = place;
    return {
      ...place,
      path: this.of(path),
      project: project && this.of(project),
      ties: ties.map((tie) => ({ ...tie, path: this.of(tie.path) })),
    };
  }
}
