import { setTimeout } from 'node:timers/promises';
import type { Person } from '../src/client/first-run.ts';
import type { CliSession } from './session.ts';

/** Whoever is at the terminal, for a checklist that needs their eyes and hands. Null in a pipe. */
export function personAt(session: CliSession): Person | null {
  if (!session.interactive) return null;
  return {
    tell: (line) => session.tell(line),
    async confirm(question) {
      const { createInterface } = await import('node:readline');
      const reader = createInterface({ input: process.stdin, output: process.stderr });
      reader.once('SIGINT', () => {
        reader.close();
        process.kill(process.pid, 'SIGINT');
      });
      const answer = await new Promise<string>((resolve) => {
        reader.once('close', () => resolve('')).question(`${question} [y/N] `, resolve);
      });
      reader.close();
      return /^\s*y/i.test(answer);
    },
    allow: (seconds) => setTimeout(seconds * 1000),
  };
}
