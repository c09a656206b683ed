import type { ErrorBody } from './errors.ts';

/** The protocol's version. Raise it when a client and a daemon of different builds could misread each other. */
export const PROTOCOL = 1;

/** The most that one request may hold. */
export const LARGEST_FRAME = 1 << 20;

/** The MCP client name of `dory doctor`, whose recalls reach no assistant. */
export const DOCTOR_CLIENT = 'dory-doctor';

/** The routes that a caller on the socket may claim. The others are the daemon's own. */
export const SOCKET_ROUTES = ['cli', 'mcp', 'hook', 'projection', 'doctor'] as const;
export const ROUTES = [...SOCKET_ROUTES, 'lane', 'remote', 'app', 'shell'] as const;

/** Begins the name of each remote credential. No caller on the socket may claim such a name. */
export const REMOTE_PREFIX = 'remote-';

/** What tells a folder from any other, after a rename and in a clone. */
export interface FolderMarks {
  root: string;
  /** Those of the folder and of its git directory, each with its time of birth, since inodes are used again. */
  inodes: string[];
  repository: boolean;
  /** The first commits of its branches. */
  commits: string[];
  /** The main one comes first. */
  remotes: string[];
}

/** All of this is the caller's own claim. It can narrow a reach, and never stands for the person. */
export interface Caller {
  assistant: string;
  /** Other assistants that the caller shows signs of being. */
  signs: string[];
  route: (typeof ROUTES)[number];
  folder: string | null;
  conversation: string | null;
  /**
   * The caller's project. Only the daemon sets this, for a sandbox, which could rewrite the files that identify its
   * project.
   */
  project?: string | null;
  /** With `project`: the folders around it, as they were when the sandbox was made. */
  folders?: FolderMarks[];
  /**
   * The caller will ask the person for approval itself, so an intent that it files is shown only to whoever has its id.
   */
  attended?: boolean;
}

/** A connection carries one request and one reply, each a JSON object on one line. */
export interface Request {
  protocol: number;
  /** The build that is installed where the caller runs. The hook gives none: it could not tell anyone of a mismatch. */
  build?: string;
  verb: string;
  input: Record<string, unknown>;
  caller: Caller;
  /** The secret of a `dory shell`, which the daemon honours only if it came with the person's proof. */
  login?: string;
}

export interface Envelope {
  contract: string;
}

export type Reply = { answer: Envelope } | { error: ErrorBody };

/** Starts the id that an MCP server makes up where its client names no conversation. No transcript has such an id. */
export const UNNAMED_CONVERSATION = 'unnamed-';
