import { isatty } from 'node:tty';
import { CARD_LENGTH, cardWordsIn, LONGEST_CARD_TEXT } from '../src/contract/card-words.ts';
import { DoryError } from '../src/contract/errors.ts';
import { plainText } from '../src/contract/plain-text.ts';
import type { Answer } from '../src/contract/verb-table.ts';
import { askWithApproval } from './approval.ts';
import { pipedLine, pipedPassphrase } from './passphrase.ts';
import { cardText } from './render/keys.ts';
import type { CliSession } from './session.ts';

const TRIES = 3;
const PROMPT = '> ';
/** These switch to the terminal's alternate screen and back. It leaves nothing in the scrollback. */
const [SECOND_SCREEN, FIRST_SCREEN] = ['\x1b[?1049h\x1b[H', '\x1b[2J\x1b[?1049l'];

function isWhole(typed: string): boolean {
  return cardWordsIn(typed).length >= CARD_LENGTH;
}

export async function onSecondScreen<Result>(work: () => Promise<Result>): Promise<Result> {
  process.stderr.write(SECOND_SCREEN);
  try {
    return await work();
  } finally {
    process.stderr.write(FIRST_SCREEN);
  }
}

/** Reads lines until they are `enough` or one is blank. Null at Ctrl-C. */
async function typedUntil(prompt: string, enough: (typed: string) => boolean): Promise<string | null> {
  const { createInterface } = await import('node:readline');
  const { stdin: input, stderr: output } = process;
  const reader = createInterface({ input, output, prompt, terminal: true, historySize: 0 });
  reader.prompt();
  let typed = '';
  try {
    for await (const line of reader) {
      typed += `${line}\n`;
      // A blank line under a pasted title ends nothing.
      const stops = line.trim() === '' && (typed.trim() === '' || cardWordsIn(typed).length > 0);
      if (stops || enough(typed)) return typed;
      reader.prompt();
    }
    return null;
  } finally {
    reader.close();
  }
}

/** A card's words, on one line or several. Null if the person types none. */
export async function typedCard(prompt: string): Promise<string | null> {
  const words = await typedUntil(prompt, isWhole);
  return words?.trim() ? words : null;
}

async function pipedWords(session: CliSession): Promise<string> {
  if (session.flags.passphraseStdin) await pipedPassphrase(session);
  let words = '';
  // The end of the input reads as blank lines.
  for (let blanks = 0; blanks < 5 && !isatty(0) && words.length <= LONGEST_CARD_TEXT && !isWhole(words); ) {
    const line = await pipedLine();
    blanks = line === null ? blanks + 1 : 0;
    words += `${line ?? ''}\n`;
  }
  if (words.trim() !== '') return words;
  const after = session.flags.passphraseStdin ? ', below the passphrase' : '';
  throw new DoryError('CLI_USAGE', `Give the card's words on standard input${after}, or run this at a terminal.`);
}

/**
 * Gives `use` the card's words, from the terminal or the pipe. At a terminal, mistyped words may be typed again. Null
 * if the person types none.
 */
export async function withCardWords<Result>(
  session: CliSession,
  use: (words: string) => Promise<Result>,
): Promise<Result | null> {
  if (!session.interactive) return use(await pipedWords(session));
  let slip = '';
  for (let tries = 1; ; tries++) {
    const words = await onSecondScreen(() => {
      session.tell(`${slip}Type the ${CARD_LENGTH} words of your recovery card (or Enter to leave it):`);
      return typedCard(PROMPT);
    });
    if (words === null) return null;
    try {
      return await use(words);
    } catch (error) {
      if (!(error instanceof DoryError) || error.code !== 'RECOVERY_WORDS_WRONG' || tries === TRIES) throw error;
      slip = `${plainText(error.message)}\n\n`;
    }
  }
}

/** Gets approval for a new card, shows its words at the terminal and asks for them back. The answer omits the words. */
export async function showNewCard(session: CliSession): Promise<Answer<'recovery reissue'>> {
  const { card_id, words } = await askWithApproval(session, 'recovery reissue', {});
  await onSecondScreen(() => {
    session.tell(`${cardText(card_id, words ?? [])}\n\nPress Enter when you have written them down.`);
    return typedUntil(PROMPT, () => true);
  });
  const confirmed = await withCardWords(session, (typed) => session.client.ask('card confirm', { words: typed }));
  return { card_id, words: null, card: confirmed ? 'confirmed' : 'issued' };
}
