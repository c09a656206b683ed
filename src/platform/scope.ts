import { dirname } from 'node:path';

function* upFrom(path: string): Generator<string> {
  for (let at = path; ; at = dirname(at)) {
    yield at;
    if (at === dirname(at)) return;
  }
}

/** Some absolute paths, each with all that lies below it. */
export class Scope {
  readonly #paths: ReadonlySet<string>;
  #above: Set<string> | undefined;

  constructor(paths: Iterable<string>) {
    this.#paths = new Set(paths);
  }

  /** Without those that lie below another. */
  get tops(): string[] {
    return [...this.#paths].filter((path) => path === dirname(path) || !this.holds(dirname(path)));
  }

  holds(path: string): boolean {
    for (const each of upFrom(path)) if (this.#paths.has(each)) return true;
    return false;
  }

  /** Whether a walk has to visit this path: it is held, or lies on the way to one that is. */
  concerns(path: string): boolean {
    this.#above ??= new Set([...this.#paths].flatMap((each) => [...upFrom(each)]));
    return this.#above.has(path) || this.holds(path);
  }
}
