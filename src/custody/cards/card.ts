import { hash, randomBytes } from 'node:crypto';
import { entropyToMnemonic, mnemonicToEntropy, validateMnemonic } from '@scure/bip39';
import { wordlist } from '@scure/bip39/wordlists/english';
import { CARD_LENGTH, cardWordsIn } from '../../contract/card-words.ts';
import { DoryError } from '../../contract/errors.ts';
import { counted } from '../../contract/plain-text.ts';
import { spell } from '../../store/ids.ts';
import { SeededKey } from './wrapping.ts';

const SEED_BYTES = 16;
const WORD_BITS = 11;
const ID_PURPOSE = Buffer.from('dory card id');

function idOf(seed: Uint8Array): string {
  return `card_${spell(hash('sha256', Buffer.concat([ID_PURPOSE, seed]), 'buffer').subarray(0, 10))}`;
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

/** The seed that these places in the list spell, whatever the checksum. The library is too slow for thousands of tries. */
function uncheckedSeed(places: readonly number[]): Buffer {
  const seed = Buffer.alloc(SEED_BYTES);
  let [bits, held, at] = [0, 0, 0];
  for (const place of places) {
    bits = (bits << WORD_BITS) | place;
    for (held += WORD_BITS; held >= 8 && at < SEED_BYTES; held -= 8) seed[at++] = bits >> (held - 8);
  }
  return seed;
}

/**
 * Looks for one wrong word, or two swapped ones, that would explain why these words match no known card. The error says
 * where the mistake is, and never what the right word is.
 */
function slipIn(words: string[], known: readonly string[]): DoryError | undefined {
  const places = words.map((word) => wordlist.indexOf(word));
  const fits = (mended: number[]): boolean => known.includes(idOf(uncheckedSeed(mended)));
  // From the end, because the last word can be wrong in nothing but the checksum.
  for (let at = CARD_LENGTH - 1; at >= 0 && known.length > 0; at--) {
    if (wordlist.some((_, other) => fits(places.with(at, other))))
      return wrong(`Word ${at + 1}, "${words[at]}", is not the one on the card.`, [at + 1]);
    if (at > 0 && fits(places.toSpliced(at - 1, 2, ...places.slice(at - 1, at + 1).reverse())))
      return wrong(`Words ${at} and ${at + 1} are in the wrong order.`, [at, at + 1]);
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
