import type { ListedFile } from '../../sources/listing.ts';

export interface Due extends ListedFile {
  source: string;
}

/** The steps for which a file that just changed goes before the backlog. A few lines more take two. */
const HEAD_START = 4;

function keyOf({ source, path }: Due): string {
  return `${source} ${path}`;
}

/** The files that wait to be read: those that just changed, then each source's backlog in turn. */
export class DueFiles {
  readonly #bySource = new Map<string, Map<string, Due>>();
  readonly #live = new Map<string, { due: Due; steps: number }>();

  of(source: string): ReadonlyMap<string, Due> {
    return this.#bySource.get(source) ?? new Map();
  }

  all(): Due[] {
    return [...this.#bySource.values()].flatMap((files) => [...files.values()]);
  }

  reorder(source: string, order: (backlog: Due[]) => Due[]): void {
    const files = this.#bySource.get(source);
    if (files) this.#bySource.set(source, new Map(order([...files.values()]).map((due) => [due.path, due])));
  }

  /** A file that waits already keeps its place, and takes the new stamp. */
  add(due: Due, live: boolean): void {
    const files = this.#bySource.get(due.source) ?? new Map<string, Due>();
    this.#bySource.set(due.source, files.set(due.path, due));
    if (live) this.#live.set(keyOf(due), { due, steps: HEAD_START });
  }

  /** The file to take a step in. It stays until it is removed. */
  next(): Due | undefined {
    for (const [key, { due, steps }] of this.#live) {
      this.#live.delete(key);
      if (steps > 1) this.#live.set(key, { due, steps: steps - 1 });
      return this.of(due.source).get(due.path);
    }
    for (const [source, files] of this.#bySource) {
      this.#bySource.delete(source);
      this.#bySource.set(source, files);
      return files.values().next().value;
    }
    return undefined;
  }

  /** The file after this one, if this one heads its source's backlog. */
  following({ source, path }: Due): Due | undefined {
    const [first, second] = this.of(source).values();
    return first?.path === path ? second : undefined;
  }

  remove(due: Due): void {
    const files = this.#bySource.get(due.source);
    files?.delete(due.path);
    if (files?.size === 0) this.#bySource.delete(due.source);
    this.#live.delete(keyOf(due));
  }
}
