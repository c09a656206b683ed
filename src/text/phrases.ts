import { isStopword } from './english.ts';

// A phrase is a run of words that is long enough to be nobody's stock phrase. It is known by a 52-bit hash that ignores
// case and punctuation. The hashes are stored, so a change here needs a migration that makes them again.

/** A word weighs its letters up to a limit, and a stopword nothing, so a phrase has at least three telling words. */
const HEAVIEST_WORD = 6;
const PHRASE_WEIGHT = 16;
const FEWEST_WORDS = 5;
const MOST_WORDS = 24;
const IDEOGRAPH_WEIGHT = 2;
const FEWEST_IN_REMARK = 3;
const MOST_IN_REMARK = 8;
const REMARK_WEIGHT = 8;
const FIRST_PERSON = /^(?:I|my|we|ich|je|yo|я)[ '’]/i;

/** The words of courtesies and of the system's commonest errors, which weigh nothing either. */
const STOCK_WORDS = new Set(
  `please thank thanks let know question questions advance help feel free hesitate reach hope regards best kind look
  looking forward hearing need like want sure further file directory directories found command permission denied error
  fatal repository parent`.split(/\s+/),
);

const UNKNOWN = 0;
const LETTER = 1;
const DIGIT = 2;
const IDEOGRAPH = 3;
const GAP = 4;
const STOP = 5;
/** These end a run of words. That leaves out most code, and the file name or line number in front of a quoted line. */
const STOPS = /[\n\t:;=<>{}[\]|\\/_$@]/;
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}]/u;
const [DOT, BRACKET] = [46, 40];

// Tool output is most of a transcript's bytes, so it is read a code unit at a time, and no string is made of it.
const classes = new Uint8Array(0x10000);
const lowered = new Uint16Array(0x10000);
const stopwords = new Map<number, boolean>();
const MOST_REMEMBERED = 100_000;

function classify(code: number): number {
  const character = String.fromCharCode(code);
  lowered[code] = character.toLowerCase().charCodeAt(0);
  if (UNSPACED.test(character)) classes[code] = IDEOGRAPH;
  else if (/[\p{L}\p{M}]/u.test(character)) classes[code] = LETTER;
  else if (/\p{N}/u.test(character)) classes[code] = DIGIT;
  else classes[code] = STOPS.test(character) ? STOP : GAP;
  return classes[code] as number;
}

function isLetter(code: number): boolean {
  return code >= 0 && (classes[code] || classify(code)) === LETTER;
}

/** The words of one run: their hashes, where they start, and how many letters they have. */
interface Run {
  length: number;
  hashes: number[];
  starts: number[];
  letters: number[];
}

function weightOf(text: string, { hashes, starts, letters }: Run, word: number): number {
  const hash = hashes[word] as number;
  const start = starts[word] as number;
  const length = letters[word] as number;
  if (classes[text.charCodeAt(start)] === IDEOGRAPH) return IDEOGRAPH_WEIGHT;
  if (length < 3) return 0;
  let stop = stopwords.get(hash);
  if (stop === undefined) {
    if (stopwords.size >= MOST_REMEMBERED) stopwords.clear();
    const spelt = text.slice(start, start + length).toLowerCase();
    stop = isStopword(spelt) || STOCK_WORDS.has(spelt);
    stopwords.set(hash, stop);
  }
  return stop ? 0 : Math.min(length, HEAVIEST_WORD);
}

function addPhrases(text: string, run: Run, overlapping: boolean, into: Set<number>): void {
  for (let first = 0; first + FEWEST_WORDS <= run.length; first++) {
    if (weightOf(text, run, first) === 0) continue;
    let [weight, high, low] = [0, 0, 0];
    for (let last = first; last < Math.min(run.length, first + MOST_WORDS); last++) {
      const hash = run.hashes[last] as number;
      high = Math.imul(high ^ (high >>> 15) ^ hash, 0x85ebca6b);
      low = Math.imul((low ^ (low >>> 13)) + hash, 0xc2b2ae35);
      weight += weightOf(text, run, last);
      if (weight < PHRASE_WEIGHT || last - first + 1 < FEWEST_WORDS) continue;
      into.add((high >>> 12) * 2 ** 32 + (low >>> 0));
      if (!overlapping) first = last;
      break;
    }
  }
}

/** A line in the first person is a phrase however short, if it is quoted whole. */
function addRemark(text: string, run: Run, into: Set<number>): void {
  const start = run.starts[0] as number;
  if (!FIRST_PERSON.test(text.slice(start, start + 5))) return;
  const words = run.hashes.slice(0, run.length);
  if (words.reduce((sum, _, word) => sum + weightOf(text, run, word), 0) < REMARK_WEIGHT) return;
  into.add(words.reduce((all, hash) => Math.imul((all ^ (all >>> 13)) + hash, 0xc2b2ae35), 0) >>> 0);
}

function phrasesOf(given: string, overlapping: boolean): number[] {
  const text = given.normalize();
  const phrases = new Set<number>();
  const run: Run = { length: 0, hashes: [], starts: [], letters: [] };
  let [hash, start, letters] = [0, -1, 0];
  for (let at = 0; at <= text.length; at++) {
    const code = at < text.length ? text.charCodeAt(at) : 10;
    const kind = classes[code] === UNKNOWN ? classify(code) : (classes[code] as number);
    if (kind <= IDEOGRAPH) {
      if (start < 0) {
        hash = 0x1c9dc5;
        start = at;
        letters = 0;
      }
      hash = Math.imul(hash ^ (lowered[code] as number), 0x01000193);
      if (kind === LETTER) letters++;
      if (kind !== IDEOGRAPH) continue;
    }
    // A call or a member, as in `cart.total(items)`, is code.
    const joins = start >= 0 && (code === BRACKET || (code === DOT && isLetter(text.charCodeAt(at + 1))));
    if (start >= 0) {
      run.hashes[run.length] = hash >> 1;
      run.starts[run.length] = start;
      run.letters[run.length++] = letters;
      start = -1;
    }
    if (kind !== STOP && !joins) continue;
    if (run.length >= FEWEST_WORDS) addPhrases(text, run, overlapping, phrases);
    if (run.length >= FEWEST_IN_REMARK && run.length <= MOST_IN_REMARK) addRemark(text, run, phrases);
    run.length = 0;
  }
  return [...phrases];
}

/** Every phrase of a document's passage, wherever it starts and however the passage is wrapped. */
export function everyPhrase(text: string): number[] {
  return [...new Set([...phrasesOf(text.replaceAll('\n', ' '), true), ...phrasesOf(text, false)])];
}

/**
 * Phrases that follow each other along each line. If a line starts with a phrase of a passage, or quotes two phrases'
 * length of it anywhere, one of these is among the passage's `everyPhrase`.
 */
export function samplePhrases(text: string): number[] {
  return phrasesOf(text, false);
}
