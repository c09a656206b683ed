import { execFile } from 'node:child_process';
import { plainText } from '../contract/plain-text.ts';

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
