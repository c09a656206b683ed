/** Lower case, without accents or curly apostrophes: the form in which lists and text meet. */
export function fold(text: string): string {
  return text
    .normalize('NFKD')
    .replace(/[\u0300-\u036f\u200b-\u200d\u00ad]/g, '')
    .normalize('NFC')
    .toLowerCase()
    .replace(/[’‘]/g, "'");
}

/** A plain letter that must match once, in an entry that has no choice outside its brackets. */
const OPENING = /^[a-zа-я](?![?*+{])/;

function isOneChoice(entry: string): boolean {
  return !/[|()]/.test(entry.replace(/\(\?[:!=<][^()]*\)/g, ''));
}

/**
 * Entries that begin alike share that beginning, so the engine tries a few at each word and not hundreds. What matches
 * stays the same: only entries with different first letters change places, and those never compete.
 */
function branches(entries: string[], depth: number): string {
  const groups: { letter: string; rests: string[] }[] = [];
  let open = new Map<string, string[]>();
  for (const entry of entries) {
    const letter = (depth > 0 && isOneChoice(entry) && OPENING.exec(entry)?.[0]) || '';
    const rests = open.get(letter) ?? [];
    if (rests.push(entry.slice(letter.length)) === 1) groups.push({ letter, rests });
    if (letter) open.set(letter, rests);
    else open = new Map();
  }
  return `(?:${groups.map(({ letter, rests }) => letter + (rests.length > 1 ? branches(rests, depth - 1) : rests[0])).join('|')})`;
}

/** Entries are parted by white space. In one, `_` is a space or hyphen, and `~` is any ending. */
export function anyOf(list: string): string {
  const entries = fold(list).trim().split(/\s+/);
  return branches(entries, 2).replaceAll('_', '[ -]').replaceAll('~', '[a-zа-яłß]{0,12}');
}

/** Matches an entry as a whole word, or its plural, in folded text. */
export function wordList(list: string): RegExp {
  return new RegExp(`(?<![\\wа-я])${anyOf(list)}s?(?![\\wа-я])`, 'g');
}

/** A regular expression whose `{…}` parts are word lists, as `anyOf` reads them. It may run over several lines. */
export function phrase(source: string, flags = 'i'): RegExp {
  return new RegExp(
    source.replace(/\{([a-zI][^{}]*)\}/g, (_, list: string) => anyOf(list)).replace(/\n\s*/g, ''),
    flags,
  );
}
