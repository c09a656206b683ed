import { spawnSync } from 'node:child_process';
import { DoryError } from '../../contract/errors.ts';
import { plainText } from '../../contract/plain-text.ts';

export interface ServiceDefinition {
  /** A shell script. */
  program: string;
  variables: Record<string, string>;
}

/** launchd or systemd, as far as Dory needs it. Whether doryd is well is asked of its socket, never of these. */
export interface Supervisor {
  readonly name: 'launchd' | 'systemd';
  readonly file: string;
  /** The line of the file that sets a variable. */
  setting(name: string, value: string): string;
  text(job: ServiceDefinition): string;
  /** Whether a file that an earlier Dory wrote lacks a setting that this one needs. */
  isOutdated?(text: string): boolean;
  /** Why no service can be installed here, or null. */
  obstacle(): string | null;
  isLoaded(): boolean;
  /** Loads the file and starts the job. Resolves with the reason if that has to wait for the next login. */
  load(): Promise<string | null>;
  /** Stops the job, and keeps it from starting again. The job may still be ending when this returns. */
  unload(): void;
  /** Whether the job is now starting, or was running. */
  start(): boolean;
}

export interface Exit {
  /** Null when the program is missing or did not end. */
  code: number | null;
  complaint: string;
}

const PATIENCE_MS = 30_000;

export function runManager(program: string, args: string[], env: NodeJS.ProcessEnv): Exit {
  const { status, stderr } = spawnSync(program, args, { env, encoding: 'utf8', timeout: PATIENCE_MS });
  return { code: status, complaint: plainText(stderr?.trim().split('\n')[0] ?? '') };
}

export function refusal(command: string, { code, complaint }: Exit): DoryError {
  return new DoryError('SERVICE_FAILED', `${command} failed (${code ?? 'no exit code'}). ${complaint}`.trim(), {
    details: { exit_code: code },
  });
}
