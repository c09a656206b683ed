import { execFile } from 'node:child_process';
import { systemCode } from '../contract/errors.ts';
import { plainText } from '../contract/plain-text.ts';

/**
 * Sends a signal, and returns false if there is no such process. Signal 0 only asks whether there is one, and a
 * negative `pid` names a group.
 */
export function signal(pid: number, name: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(pid, name);
  } catch (error) {
    if (systemCode(error) === 'ESRCH') return false;
    // macOS answers this for a group in which only zombies are left.
    if (pid < 0 && systemCode(error) === 'EPERM') return false;
    throw error;
  }
}

const PATIENCE_MS = 600_000;

/** Runs a program that may be slow or wait for a dialog. Null if it succeeds, or else its last complaint. */
export function failureOf(program: string, args: string[], env: NodeJS.ProcessEnv): Promise<string | null> {
  return new Promise((resolve) => {
    execFile(program, args, { env, timeout: PATIENCE_MS }, (error, _stdout, stderr) => {
      const complaint = plainText(stderr.trim().split('\n').at(-1) ?? '');
      resolve(error ? complaint || `${program} failed (${error.code ?? error.signal}).` : null);
    });
  });
}
