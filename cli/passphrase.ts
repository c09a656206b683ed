import { DoryError } from '../src/contract/errors.ts';
import type { CliSession } from './session.ts';

const LONGEST_LINE = 16_384;

let unread = '';

/** Leaves standard input unreferenced, so that a pipe that stays open does not keep the command alive. */
function nextChunk(): Promise<string | null> {
  const { stdin } = process;
  if (stdin.readableEnded) return Promise.resolve(null);
  return new Promise((resolve) => {
    const take = (chunk: string | null = null): void => {
      stdin.off('data', take).off('end', take).pause().unref?.();
      resolve(chunk);
    };
    stdin.setEncoding('utf8').on('data', take).on('end', take).resume().ref?.();
  });
}

/** The next line of standard input; null if it is blank or there is none. It does not wait for the pipe to close. */
export async function pipedLine(): Promise<string | null> {
  while (!unread.includes('\n') && unread.length <= LONGEST_LINE) unread += (await nextChunk()) ?? '\n';
  const [line = '', ...rest] = unread.split(/\r?\n/);
  unread = rest.join('\n');
  return line.trim() === '' ? null : line;
}

/** The remaining lines of standard input. Whoever handles one may take the next with `pipedLine`. */
export async function* pipedLines(): AsyncGenerator<string> {
  for (let open = true; open || unread !== ''; ) {
    if (open && !unread.includes('\n')) {
      const chunk = await nextChunk();
      open = chunk !== null;
      unread += chunk ?? '\n';
    } else yield (await pipedLine()) ?? '';
  }
}

/** The first line of standard input, however often it is asked for. */
export async function pipedPassphrase(session: CliSession): Promise<string> {
  session.pipedPassphrase ??= (await pipedLine()) ?? '';
  if (session.pipedPassphrase !== '') return session.pipedPassphrase;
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

/** Only `y` or `yes` agrees. It does not echo, so that a passphrase typed again by habit stays off the screen. */
export async function typedYes(prompt: string): Promise<boolean> {
  return /^y(es)?$/i.test((await typedPassphrase(prompt))?.trim() ?? '');
}
