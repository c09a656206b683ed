import { DoryError } from '../src/contract/errors.ts';
import type { Session } from './session.ts';

const LONGEST_INPUT = 4096;

/** The first line of standard input. It does not wait for the pipe to close. */
export async function pipedPassphrase(session: Session): Promise<string> {
  if (session.pipedPassphrase === undefined) {
    let input = '';
    for await (const chunk of process.stdin.setEncoding('utf8')) {
      input += chunk;
      if (input.includes('\n') || input.length > LONGEST_INPUT) break;
    }
    session.pipedPassphrase = input.split(/\r?\n/)[0] ?? '';
  }
  if (session.pipedPassphrase.trim() !== '') return session.pipedPassphrase;
  throw new DoryError('CLI_USAGE', '--passphrase-stdin found no passphrase on standard input.');
}

/** Asks without echo. Null if the person enters nothing or presses Ctrl-C. */
export async function typedPassphrase(prompt: string): Promise<string | null> {
  const { createInterface } = await import('node:readline');
  const reader = createInterface({ input: process.stdin, terminal: true, historySize: 0 });
  process.stderr.write(prompt);
  return new Promise((resolve) => {
    reader.once('line', (line) => {
      resolve(line.trim() === '' ? null : line);
      reader.close();
    });
    reader.once('close', () => {
      process.stderr.write('\n');
      resolve(null);
    });
  });
}
