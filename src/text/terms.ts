import { remembering } from '../platform/remembering.ts';
import { isStopword, stem } from './english.ts';

const LONGEST_TERM = 64;

const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}ー\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}`;
const UNSPACED_RUN = new RegExp(`([${UNSPACED}]+)`, 'u');
/** Characters that are a word alone often enough to be looked up alone. */
const IDEOGRAPH = /[\p{sc=Han}\p{sc=Hangul}]/u;
const PARTICLES = '的了是在我你他她吗呢什么のはがをにでと은는이가을를에의다요';

/** A word, or several joined as in an identifier, a path or a version. */
const COMPOUND = /[\p{L}\p{N}][\p{L}\p{N}\p{M}]*(?:[-_./\\][\p{L}\p{N}\p{M}]+){0,16}(?:\+\+|#(?!\w))?/gu;
const JOINT = /[-_./\\]|(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})|(?<=\p{L}{2})(?=\d)/u;
const CONTRACTION = /\b[a-z]{2,6}n['’]t\b|(?<=\p{L})['’](?:s|m|d|re|ve|ll)\b/giu;
const STROKED: Record<string, string> = { ß: 'ss', ø: 'o', ł: 'l', đ: 'd', æ: 'ae', œ: 'oe', ı: 'i', ς: 'σ' };

/**
 * The terms that a text is found by, in order and with repeats. Erasing a text takes the very terms that it was
 * indexed with, so a change here needs a migration that indexes everything again.
 */
export function indexTerms(text: string): string[] {
  const terms: string[] = [];
  const plain = withoutAccents(text);
  (/['’]/.test(plain) ? plain.replace(CONTRACTION, '') : plain).split(UNSPACED_RUN).forEach((run, position) => {
    if (position % 2) addGrams(run, terms);
    else
      for (const compound of run.match(COMPOUND) ?? []) for (const term of termsOfCompound(compound)) terms.push(term);
  });
  return terms;
}

/** The parts of a text's identifiers and paths, as words of their own. */
export function apart(text: string): string {
  return text.replace(COMPOUND, (compound) => compound.split(JOINT).join(' '));
}

/** Whether it means something that no text holds a term. A pair of characters may be the ends of two words. */
export function countsAsMissing(term: string): boolean {
  return term.length !== 2 || !UNSPACED_RUN.test(term);
}

function withoutAccents(text: string): string {
  return text
    .normalize('NFKD')
    .replace(/[\u0300-\u036f]|[\ufe00-\ufe0f]|\u20e3/g, '')
    .normalize('NFC');
}

/** Most words recur, and finding their joints costs more than looking them up. */
const termsOfCompound = remembering(20_000, (compound): readonly string[] => {
  const terms: string[] = [];
  const parts = compound.split(JOINT);
  for (const part of parts) addWord(part, terms);
  // Without its joints, so that user_id finds userId and github finds GitHub.
  if (parts.length > 1) addWord(parts.join(''), terms);
  return terms;
});

function addWord(written: string, terms: string[]): void {
  if (written.length > LONGEST_TERM) return;
  const word = written.toLowerCase().replace(/[ßøłđæœıς]/g, (letter) => STROKED[letter] ?? letter);
  if (word && !isStopword(word)) terms.push(stem(word));
}

function addGrams(run: string, terms: string[]): void {
  const characters = [...run];
  characters.forEach((character, position) => {
    const standsAlone = characters.length === 1 || IDEOGRAPH.test(character);
    if (standsAlone && !PARTICLES.includes(character)) terms.push(character);
    const following = characters[position + 1];
    if (following) terms.push(character + following);
  });
}
