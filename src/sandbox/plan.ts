import type { Manifest } from '../contract/answers/sandboxes.ts';
import { DoryError, type ErrorBody } from '../contract/errors.ts';
import { plainText } from '../contract/plain-text.ts';
import type { Ending } from '../contract/sandbox-words.ts';
import type { Streams } from './limits.ts';
import { type Disk, ON_LINUX } from './places.ts';

/** All that the runner is told. It travels over a pipe, so that no secret is in an argument or a file. */
export interface RunPlan {
  command: string[];
  /** The sandbox's manifest, with the limits of this run. */
  manifest: Manifest;
  disk: Disk;
  /** The working folder as a path on the host, within a mount. Null means the sandbox's home. */
  workingFolder: string | null;
  hidden: string[];
  streams: Streams;
  /** The caller's environment. The command gets only its PATH, language and terminal settings. */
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

export const ENGINE = '@anthropic-ai/sandbox-runtime';

const ON_LINUX_NEEDS =
  'It needs bubblewrap, socat and ripgrep (sudo apt install bubblewrap socat ripgrep, or the same with dnf or pacman), ' +
  'and user namespaces (on Ubuntu: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0).';

export function unavailable(why: string): DoryError {
  const cause = plainText(why.trim().split('\n').at(-1) ?? '').slice(0, 300);
  return new DoryError('SANDBOX_UNAVAILABLE', `The sandbox did not start${cause && ` (${cause})`}. Nothing was run.`, {
    hint: ON_LINUX ? ON_LINUX_NEEDS : 'It needs /usr/bin/sandbox-exec, and cannot start inside another sandbox.',
  });
}
