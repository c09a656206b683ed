import { randomBytes } from 'node:crypto';
import { entropyToMnemonic, mnemonicToEntropy, validateMnemonic } from '@scure/bip39';
import { wordlist } from '@scure/bip39/wordlists/english';
import { CARD_LENGTH, cardWordsIn } from '../../contract/card-words.ts';
import { DoryError } from '../../contract/errors.ts';
import { counted } from '../../contract/plain-text.ts';
import { spell } from '../ids.ts';
import { derive, SeededKey } from './wrapping.ts';

const SEED_BYTES = 16;

function idOf(seed: Uint8Array): string {
  return `card_${spell(derive(seed, 'card id', 10))}`;
}

function seedOf(words: readonly string[]): Uint8Array | null {
  const phrase = words.join(' ');
  return validateMnemonic(phrase, wordlist) ? mnemonicToEntropy(phrase, wordlist) : null;
}

/** A recovery card: twelve words that stand for a key pair. Dory keeps only the public half. */
export class Card extends SeededKey {
  readonly id: string;
  readonly words: string[];

  constructor(seed: Uint8Array = randomBytes(SEED_BYTES)) {
    super(seed);
    this.id = idOf(seed);
    this.words = entropyToMnemonic(seed, wordlist).split(' ');
  }
}

function wrong(message: string, positions: number[] = []): DoryError {
  return new DoryError('RECOVERY_WORDS_WRONG', message, { details: { positions } });
}

/** The list is made so that four letters tell its words apart. */
function unlisted(word: string, at: number): string {
  const meant = word.length >= 4 && wordlist.find((listed) => listed.startsWith(word.slice(0, 4)));
  return `Word ${at + 1}, "${word.slice(0, 20)}", is not a card word${meant ? `: is it "${meant}"?` : '.'}`;
}

/** The one slip that lies between these words and a known card. The right word is never given away. */
function slipIn(words: string[], known: readonly string[]): DoryError | undefined {
  const fits = (mended: string[]): boolean => {
    const seed = seedOf(mended);
    return seed !== null && known.includes(idOf(seed));
  };
  for (const [at, word] of known.length > 0 ? words.entries() : []) {
    const next = words[at + 1];
    if (next && fits(words.toSpliced(at, 2, next, word)))
      return wrong(`Words ${at + 1} and ${at + 2} are in the wrong order.`, [at + 1, at + 2]);
    if (wordlist.some((other) => fits(words.with(at, other))))
      return wrong(`Word ${at + 1}, "${word}", is not the one on the card.`, [at + 1]);
  }
  return undefined;
}

/** The card that these words spell, which must have one of the `known` ids. An id is only a hint: check the key. */
export function readCard(typed: string, known: readonly string[]): Card {
  const words = cardWordsIn(typed);
  if (words.length !== CARD_LENGTH)
    throw wrong(`A recovery card has ${CARD_LENGTH} words, and this has ${counted(words.length, 'word')}.`);
  const strange = [...words.entries()].filter(([, word]) => !wordlist.includes(word));
  if (strange.length > 0) {
    const message = strange.map(([at, word]) => unlisted(word, at)).join(' ');
    throw wrong(
      message,
      strange.map(([at]) => at + 1),
    );
  }
  const seed = seedOf(words);
  if (seed && known.includes(idOf(seed))) return new Card(seed);
  throw (
    slipIn(words, known) ??
    (seed
      ? unknownCard()
      : wrong('Each word is a card word, but together they are no card. Check each, and their order.'))
  );
}

export function unknownCard(): DoryError {
  return new DoryError('RECOVERY_CARD_UNKNOWN', 'These words are not a recovery card of this store.', {
    hint: '`dory recovery manifest` lists its cards by the id that is printed on each.',
  });
}
