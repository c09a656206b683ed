import type { Problem } from '../contract/answers/sources.ts';
import type { Listing, ListingTerms } from './listing.ts';
import type { Shown, Step } from './message.ts';

/** Where a source lies, beyond its path. */
export interface SourceOptions {
  /** The database of an assistant's editor. */
  editorStore?: string;
  /** A service's id for the workspace that the first token opened. */
  workspace?: string;
  /** Set once the person has said that this folder is not contained, whatever it was called before. */
  opened?: 'yes';
  /** Whether the actions in transcripts are read. It is unset until the person has been asked. */
  actions?: 'yes' | 'no';
  /** Set for a source that another machine reads and this one syncs: that machine's name. */
  machine?: string;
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
  list(root: string, terms: ListingTerms & { options?: SourceOptions }): Listing | Promise<Listing>;
  /**
   * One reading of a file. It is held open between steps, and ended early when its source is paused.
   * Throwing `Unreadable` ends it and keeps the earlier steps; the file then waits until it changes.
   */
  read(file: FileToRead, scrub: (text: string) => string): AsyncIterable<Step> | Iterable<Step>;
  /** What a conversation's assistant was shown, for each of its transcripts. */
  touched?(root: string, conversation: string): Shown[];
}

/** Thrown by a service's reader. It carries none of the service's own words, which can quote a page or the token. */
export class ServiceFailure extends Error {
  readonly problem: Problem;

  constructor(cause: 'unauthorized' | 'unreachable' | 'failed', message: string) {
    super(message);
    this.problem = { line: null, cause, message };
  }
}

/** One source of a service, for as long as its token stays the same. */
export interface ServiceConnection {
  /** `known` are the pages that were read before, and `isJournal` tells by its title that a page is contained. */
  list(
    known: readonly { path: string; bookmark: unknown }[],
    isJournal: (title: string) => boolean,
    now: number,
  ): Promise<Listing>;
  /** Null for a page that the last listing lacked. */
  read(path: string): AsyncIterable<Step> | null;
  /** Ends a pass, and tells whether it came upon pages that the listing lacked. */
  foundMore(): boolean;
}

/** One kind of source that is reached over the network. */
export interface ServiceReader {
  /** Its own server. Any other one stands in for it. */
  url: string;
  /** How often it is asked for changes. */
  pollMs: number;
  /** A source's path: the server, and after `#` the person's name for the workspace. */
  address(baseUrl?: string, workspace?: string): string;
  /** Tries a token, and gives the id of the workspace that it opens. */
  workspaceOf(address: string, token: string, cancel: AbortSignal): Promise<string | undefined>;
  connect(address: string, token: string | undefined, cancel: AbortSignal): ServiceConnection;
}
