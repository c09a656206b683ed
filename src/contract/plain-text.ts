// Controls, line separators, and the marks that reorder or hide text. Joiners stay: emoji and scripts need them.
const UNSAFE = /[\p{Cc}\u2028\u2029\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069\u{e0000}-\u{e007f}]/gu;

/** The text on one line, with nothing in it that a terminal would act on. */
export function plainText(text: string): string {
  return text.replace(/[\t\n\r\u2028\u2029]+/g, ' ').replace(UNSAFE, '\ufffd');
}

/** JSON that parses to the same value and is safe to print: `JSON.stringify` leaves C1 controls and bidi marks raw. */
export function plainJson(value: unknown): string {
  return JSON.stringify(value).replace(UNSAFE, (mark) =>
    mark
      .split('')
      .map((unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`)
      .join(''),
  );
}

/** The calendar day in this machine's time zone. */
export function localDay(moment: string | number): string {
  const date = new Date(moment);
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}

export function dayAndTime(moment: string | number): string {
  return `${localDay(moment)} ${new Date(moment).toTimeString().slice(0, 5)}`;
}

/** A count with its noun, as in `3 atoms` and `1 atom`. */
export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

/** Quotes a word for a POSIX shell where it needs that. A word with `=` does, since it could read as an assignment. */
export function shellWord(word: string): string {
  return /^[\w@%+:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/** A command line that a shell splits back into exactly these words. */
export function commandText(argv: readonly string[]): string {
  return argv.map(shellWord).join(' ');
}
