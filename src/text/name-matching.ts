import { remembering } from '../platform/remembering.ts';
import { romanised } from './inflections.ts';

// Letters that Unicode does not take apart into a base and an accent.
const PLAIN: Record<string, string> = {
  ø: 'o',
  ł: 'l',
  đ: 'd',
  ð: 'd',
  þ: 'th',
  æ: 'ae',
  œ: 'oe',
  ı: 'i',
  ħ: 'h',
  ς: 'σ',
};
const TRANSCRIBED: Record<string, string> = { ä: 'ae', ö: 'oe', ü: 'ue', ø: 'oe', å: 'aa' };
const UNSPACED = '\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Hangul}\\p{sc=Thai}\\p{sc=Lao}\\p{sc=Khmer}';
const LETTER = `[^\\P{L}${UNSPACED}]`;
// A script without spaces gives a word a letter. In the others a word also ends where an identifier changes case.
const WORD = new RegExp(`[${UNSPACED}]|\\p{N}+|${LETTER}+`, 'gu');
const CASE_CHANGE = /(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll})/u;
/** Below this, a name may not be pieced together from two words: `Isa` would silence "is a". */
const SHORTEST_PIECED = 6;

/** Without accents and invisible characters, and with wide, styled and joined letters made ordinary. */
function unaccented(text: string): string {
  return text
    .normalize('NFKD')
    .replace(/[\p{M}\p{Cf}\u02bc]/gu, (mark) => (mark === '\u02bc' ? "'" : ''))
    .normalize('NFC');
}

function folded(text: string): string {
  // Going through capitals turns ß into ss.
  return text
    .toUpperCase()
    .toLowerCase()
    .replace(/[øłđðþæœıħς]/g, (letter) => PLAIN[letter] ?? letter);
}

// Every rule asks about the same few texts of an atom in turn.
const lettersOf = remembering(16, (text: string): string => folded(unaccented(text)).replace(/[^\p{L}\p{N}]+/gu, ''));

export function hasLetters(name: string): boolean {
  return lettersOf(name) !== '';
}

const STARTS_UNSPACED = new RegExp(`^[${UNSPACED}]`, 'u');

export function isUnspaced(word: string): boolean {
  return STARTS_UNSPACED.test(word);
}

/** A word of a text, or a piece of an identifier. */
export interface Word {
  letters: string;
  latin: string;
  capital: boolean;
  afterSpace: boolean;
  opensSentence: boolean;
  /** A full stop follows it. */
  dotted: boolean;
  /** It follows or precedes an `@`. */
  inHandle: boolean;
}

export const wordsIn: (text: string) => readonly Word[] = remembering(16, (text) => {
  const plain = unaccented(text);
  return [...plain.matchAll(WORD)].flatMap(({ 0: word, index }) => {
    const [before, after] = [plain.slice(Math.max(0, index - 4), index), plain[index + word.length]];
    return word.split(CASE_CHANGE).map((piece, at) => {
      const letters = folded(piece);
      return {
        letters,
        latin: romanised(letters),
        capital: /^\p{Lu}/u.test(piece),
        afterSpace: at === 0 && /\s$/.test(before),
        opensSentence: at === 0 && /(?:^|[.!?\n])[\s"*-]*$/.test(before),
        dotted: after === '.',
        inHandle: after === '@' || before.endsWith('@'),
      };
    });
  });
});

/** A name's letters, and the same with umlauts written out. */
export function spellingsOf(name: string): string[] {
  const transcribed = name.normalize().replace(/[äöüøå]/giu, (letter) => TRANSCRIBED[letter.toLowerCase()] ?? letter);
  return [...new Set([name, transcribed].map((each) => lettersOf(each)))];
}

function spells(text: string, letters: string, pieced: boolean): boolean {
  const pieces = wordsIn(text);
  return pieces.some((first, start) => {
    let joined = '';
    for (let at = start; at < pieces.length && joined.length < letters.length; at++) {
      const piece = pieces[at] as typeof first;
      const spelledOut = piece.letters.length === 1 && joined.length === at - start;
      if (at > start && piece.afterSpace && !pieced && !spelledOut) return false;
      joined += piece.letters;
    }
    // A possessive or plural without its apostrophe. For a short name only with a capital: `Doe` is not "does".
    return joined === letters || (joined === `${letters}s` && (first.capital || letters.length > 3));
  });
}

/** Finds a name as whole words, whatever its case, accents, spacing, Unicode form or possessive. */
export function nameMatcher(name: string): (text: string) => boolean {
  const spellings = spellingsOf(name);
  const words = unaccented(name).match(WORD)?.length ?? 0;
  return (text) => {
    const letters = lettersOf(text);
    return spellings.some(
      (spelling) =>
        letters.includes(spelling) && spells(text, spelling, words > 1 || spelling.length >= SHORTEST_PIECED),
    );
  };
}
