import type { Listing } from './listing.ts';
import type { Step } from './message.ts';

/** Where a source lies, beyond its path. */
export interface SourceOptions {
  /** The database of Cursor's editor. */
  editorStore?: string;
  /** Notion's id for the workspace that the first token opened. */
  workspace?: string;
}

export interface FileToRead {
  root: string;
  path: string;
  /** That of the last step that was stored, or null. */
  bookmark: unknown;
  watched: boolean;
  options?: SourceOptions;
}

/** One kind of source. It yields messages and knows nothing else. */
export interface Reader {
  /** Throws when the root itself is missing or closed, which is never the same as empty. */
  list(root: string, excluded: readonly string[], options?: SourceOptions): Listing | Promise<Listing>;
  /**
   * One reading of a file. It is held open between steps, and ended early when its source is paused.
   * Throwing `Unreadable` ends it and keeps the earlier steps; the file then waits until it changes.
   */
  read(file: FileToRead, scrub: (text: string) => string): AsyncIterable<Step> | Iterable<Step>;
}
