/** Lower case, without accents or curly apostrophes: the form in which lists and text meet. */
export function fold(text: string): string {
  return text
    .normalize('NFKD')
    .replace(/[\u0300-\u036f\u200b-\u200d\u00ad]/g, '')
    .normalize('NFC')
    .toLowerCase()
    .replace(/[’‘]/g, "'");
}

/** Entries are parted by white space. In one, `_` is a space or hyphen, and `~` is any ending. */
export function anyOf(list: string): string {
  const entries = fold(list).trim().split(/\s+/);
  return `(?:${entries.join('|').replaceAll('_', '[ -]').replaceAll('~', '[a-zа-яłß]{0,12}')})`;
}

/** Matches an entry as a whole word, or its plural, in folded text. */
export function wordList(list: string): RegExp {
  return new RegExp(`(?<![\\wа-я])${anyOf(list)}s?(?![\\wа-я])`, 'g');
}
