import { createInterface } from 'node:readline';
import { plainText } from '../../src/contract/plain-text.ts';
import { wordsOf } from './words.ts';

const PROMPT = 'dory> ';
const GOING_ON = 'quote> ';
const MOST_REMEMBERED = 500;

/**
 * The lines that the person types or pastes at once, until Ctrl-D. An open quote goes on in the next line. The terminal is given back while each is carried out, so that a
 * passphrase can be asked for and stays out of the history. The history is never written anywhere.
 */
export async function* typedLines(offers: (words: string[]) => string[]): AsyncGenerator<string[]> {
  const completer = (line: string): [string[], string] => {
    const words = line.trimStart().split(/\s+/);
    const begun = words.pop() as string;
    return [offers(words).flatMap((word) => (word.startsWith(begun) ? `${word} ` : [])), begun];
  };
  let history: string[] = [];
  let unfinished = '';
  let open = '';
  for (let ended = false; !ended; ) {
    const { stdin: input, stdout: output } = process;
    const reader = createInterface({ input, output, prompt: PROMPT, completer, history, historySize: MOST_REMEMBERED });
    const lines: string[] = [];
    let isClosed = false;
    const goOn = (text: string): void => {
      open = text;
      reader.setPrompt(text ? GOING_ON : PROMPT);
    };
    goOn(open);
    reader.on('history', (kept) => {
      history = kept;
    });
    reader.on('SIGINT', () => {
      if (reader.line === '') output.write(open ? '\n' : '\nCtrl-D or `exit` leaves.\n');
      goOn('');
      reader.write(null, { ctrl: true, name: 'e' });
      reader.write(null, { ctrl: true, name: 'u' });
    });
    // After Ctrl-Z and `fg`, readline leaves its input paused.
    reader.on('SIGCONT', () => reader.resume());
    // A paste can hold several lines and the start of another, which all arrive before this resolves.
    await new Promise<void>((resolve) => {
      reader.on('line', (line) => {
        const whole = open + line;
        const isWhole = wordsOf(whole) !== undefined;
        if (isWhole) lines.push(whole);
        goOn(isWhole ? '' : `${whole}\n`);
        resolve();
      });
      reader.on('close', () => {
        isClosed = true;
        resolve();
      });
      reader.prompt();
      reader.write(plainText(unfinished));
    });
    ended = isClosed;
    if (ended) output.write('\n');
    unfinished = reader.line;
    reader.close();
    yield lines;
  }
}
