import type { Manifest } from '../contract/answers/sandboxes.ts';
import type { ErrorBody } from '../contract/errors.ts';
import type { Ending } from '../contract/sandbox-words.ts';
import type { Streams } from './limits.ts';
import type { Disk } from './places.ts';

/** All that the runner is told. It travels over a pipe, so that no secret is in an argument or a file. */
export interface RunPlan {
  command: string[];
  /** With the limits of this run. */
  manifest: Manifest;
  disk: Disk;
  /** On the host, and within a mount. Null: the sandbox's home. */
  workingFolder: string | null;
  hidden: string[];
  streams: Streams;
  /** The caller's own, of which the command gets only its PATH, language and terminal. */
  env: Record<string, string>;
  secrets: Record<string, string>;
  sshSocket: string | null;
  ttlLeftMs: number | null;
}

export interface Printed {
  /** Empty unless the streams are captured. */
  text: string;
  truncated: boolean;
}

export interface RunResult {
  exitCode: number;
  endedBy: Ending;
  stdout: Printed;
  stderr: Printed;
}

export type RunnerOrder = { plan: RunPlan } | { end: Ending } | { resized: true };
export type RunnerReply = { result: RunResult } | { error: ErrorBody };
