import type { Role } from '../../contract/labels.ts';

const PHRASE = 5;
/** Past this many phrases, which is about 10 MB of distinct prose, later wording is known only by whole lines. */
const MOST_PHRASES = 2_000_000;

export function wordsOf(line: string): string[] {
  return line.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
}

/** FNV-1a, cut to the size of integer that a map holds without allocating. */
function hashOf(words: string[], from: number, to: number): number {
  let hash = 0x811c9dc5;
  for (let at = from; at < to; at++) {
    const word = words[at] as string;
    for (let letter = 0; letter <= word.length; letter++)
      hash = Math.imul(hash ^ (word.charCodeAt(letter) || 32), 0x01000193);
  }
  return hash >> 1;
}

/** Each run of five words, across line ends. A shorter text is one phrase. */
function phrasesOf(words: string[]): number[] {
  if (words.length < PHRASE) return words.length > 0 ? [hashOf(words, 0, words.length)] : [];
  return words.slice(PHRASE - 1).map((_, at) => hashOf(words, at, at + PHRASE));
}

/** Who first wrote each phrase in a repository, so that words stay their writer's when re-wrapped, moved or copied. */
export class FirstWriters {
  readonly #roles = new Map<number, Role>();

  /** Takes lines that were added together. Older ones must come first. */
  add(lines: readonly string[], role: Role): void {
    if (this.#roles.size >= MOST_PHRASES) return;
    const words = lines.map(wordsOf);
    const short = words.filter(({ length }) => length < PHRASE);
    for (const phrase of [words.flat(), ...short].flatMap(phrasesOf))
      if (!this.#roles.has(phrase)) this.#roles.set(phrase, role);
  }

  /** The person, unless at least half of the text's phrases came from elsewhere. */
  of(text: string): Role {
    const roles = phrasesOf(wordsOf(text)).map((phrase) => this.#roles.get(phrase) ?? 'person');
    const foreign = roles.filter((role) => role !== 'person');
    if (foreign.length === 0 || foreign.length * 2 < roles.length) return 'person';
    return foreign.includes('other') ? 'other' : 'assistant';
  }
}
