import { closeSync, openSync, readSync } from 'node:fs';

const CAPITAL = String.raw`[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]`;
const SMALL = String.raw`[\p{Ll}\p{Lm}\p{Lo}\p{M}]`;
const CONTRACTION = `(?:'(?:[sStTmMdD]|[rRvV][eE]|[lL][lL]))?`;
/** The encoder's own rule for where a token may not go on. */
const WORD = new RegExp(
  String.raw`[^\r\n\p{L}\p{N}]?${CAPITAL}*${SMALL}+${CONTRACTION}|[^\r\n\p{L}\p{N}]?${CAPITAL}+${SMALL}*${CONTRACTION}|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n/]*|\s*[\r\n]+|\s+(?!\S)|\s+`,
  'gu',
);
/** Merging takes quadratic time, so a longer run of letters is cut. */
const LONGEST_WORD = 256;
/** The vocabulary ends within so many bytes of the file, whose checksum is fixed. The other 20 MB are the merges. */
const VOCABULARY_BYTES = 5_000_000;

/** The vocabulary spells each byte as a printable character. */
const SPELLINGS = ((): string[] => {
  let spare = 256;
  const isPrintable = (byte: number): boolean => (byte > 32 && byte < 127) || (byte > 160 && byte !== 173);
  return Array.from({ length: 256 }, (_, byte) => String.fromCharCode(isPrintable(byte) ? byte : spare++));
})();

/**
 * The encoder's tokenizer. Its tokens are numbered in the order of their merges, so the vocabulary is all that it needs.
 * The general library also builds the table of merges, which takes seconds and over 200 MB in each process.
 */
export class BytePairs {
  readonly #ids: Record<string, number | undefined>;

  constructor(tokenizerPath: string) {
    const file = Buffer.alloc(VOCABULARY_BYTES);
    const descriptor = openSync(tokenizerPath, 'r');
    readSync(descriptor, file);
    closeSync(descriptor);
    const start = file.indexOf('{', file.indexOf('"vocab":'));
    const end = file.lastIndexOf('}', file.indexOf('"merges": [', start)) + 1;
    this.#ids = Object.setPrototypeOf(JSON.parse(file.toString('utf8', start, end)), null);
  }

  /** The tokens of a text. A special token that is written out in it stays text, and a byte that has no token is left out. */
  encode(text: string): number[] {
    const ids: number[] = [];
    for (const [word] of text.matchAll(WORD)) {
      const bytes = Array.from(Buffer.from(word), (byte) => SPELLINGS[byte] as string);
      for (let at = 0; at < bytes.length; at += LONGEST_WORD)
        for (const token of this.#merged(bytes.slice(at, at + LONGEST_WORD)))
          if (token in this.#ids) ids.push(this.#ids[token] as number);
    }
    return ids;
  }

  #merged(tokens: string[]): string[] {
    const whole = tokens.join('');
    if (whole in this.#ids) return [whole];
    const rankAt = (at: number): number =>
      (at + 1 < tokens.length ? this.#ids[`${tokens[at]}${tokens[at + 1]}`] : undefined) ?? Number.POSITIVE_INFINITY;
    const ranks = tokens.map((_, at) => rankAt(at));
    for (let best = Math.min(...ranks); Number.isFinite(best); best = Math.min(...ranks)) {
      const at = ranks.indexOf(best);
      tokens.splice(at, 2, `${tokens[at]}${tokens[at + 1]}`);
      ranks.splice(at, 2, rankAt(at));
      if (at > 0) ranks[at - 1] = rankAt(at - 1);
    }
    return tokens;
  }
}
