import { isStopword } from './english.ts';
import { inflectionsOf, romanised } from './inflections.ts';
import { isUnspaced, nameMatcher, spellingsOf, type Word, wordsIn } from './name-matching.ts';
import { ACRONYMS, AFFIXES, EVERYDAY, GENERIC } from './name-words.ts';

/** Raise it with any change to what a name covers, so that stored rules are held against stored atoms again. */
export const NAME_COVER_VERSION = 2;

/** One way of writing a name, and what finds it with its cases and inside identifiers. */
export interface Form {
  shown: string;
  isIn(text: string): boolean;
}

interface Part {
  written: string;
  letters: string;
}

/** A longer run of words without capitals is a phrase, whose words say nothing alone. */
const LONGEST_UNCAPITALISED = 4;

function isEveryday(letters: string): boolean {
  return EVERYDAY.has(letters) || isStopword(letters);
}

function isJoinedTo({ latin }: Word, part: string): boolean {
  if (part.length < 4 || latin.length <= part.length) return false;
  return (
    (latin.startsWith(part) && AFFIXES.has(latin.slice(part.length))) ||
    (latin.endsWith(part) && AFFIXES.has(latin.slice(0, -part.length)))
  );
}

/** A word that points to the name however it is written. */
function distinctive({ written, letters }: Part): Form {
  const spellings = spellingsOf(written).map(romanised);
  const isInflection = inflectionsOf(letters);
  const isIt = (word: Word): boolean =>
    isInflection(word) ||
    spellings.some(
      (each) =>
        word.latin === each ||
        (word.latin === `${each}s` && (word.capital || each.length > 3)) ||
        isJoinedTo(word, each),
    );
  const whole = nameMatcher(written);
  return { shown: written, isIn: (text) => wordsIn(text).some(isIt) || whole(text) };
}

/** An everyday word is a name with its capital, in a handle, or as all that a speaker or a project is called. */
function capitalised({ written, letters }: Part): Form {
  const readsAsName = (word: Word, _at: number, words: readonly Word[]): boolean =>
    word.letters === letters &&
    (word.inHandle || words.length === 1 || (word.capital && !(word.opensSentence && isStopword(letters))));
  return { shown: `${written} (with a capital)`, isIn: (text) => wordsIn(text).some(readsAsName) };
}

function partForm(part: Part, alone: boolean): Form[] {
  const { written, letters } = part;
  if (isUnspaced(letters)) return letters.length > 1 ? [{ shown: written, isIn: nameMatcher(written) }] : [];
  if (letters.length < 2) return [];
  const isWeak = letters.length === 2 || (alone ? isStopword(letters) : isEveryday(letters));
  return [isWeak ? capitalised(part) : distinctive(part)];
}

/** `pnair`, `priyan`, `nairp`, `nairpriya`, `P. Nair`, `P.N.` and `PN`. */
function personalForms(parts: readonly Part[]): Form[] {
  const names = parts.map(({ letters }) => romanised(letters));
  const [first = '', last = ''] = [names[0], names.at(-1)];
  const [f, l] = [first.charAt(0), last.charAt(0)];
  const leading = names.slice(0, -1).map((name) => name.charAt(0));
  const spelled = (part?: Part): string[] => spellingsOf(part?.written ?? '').map(romanised);
  const handles = spelled(parts[0]).flatMap((given) =>
    spelled(parts.at(-1)).flatMap((family) => [
      f + family,
      leading.join('') + family,
      given + l,
      family + f,
      l + given,
      given + family,
      family + given,
    ]),
  );
  const joined = [...new Set(handles)].map((handle): Form => {
    const isPlain = handle.length < 5 || isEveryday(handle) || isEveryday(handle.replace(/[sdy]$/, ''));
    const isIt = ({ latin, inHandle }: Word): boolean => latin === handle && (inHandle || !isPlain);
    return { shown: isPlain ? `${handle}@` : handle, isIn: (text) => wordsIn(text).some(isIt) };
  });

  // "a page" is not Anna Page, so those initials need their dot.
  const isInitial = ({ latin, dotted }: Word): boolean => latin === f && (dotted || !isStopword(f));
  const pair = (shown: string, test: (word: Word, next: Word) => boolean): Form => ({
    shown,
    isIn: (text) => wordsIn(text).some((word, at, words) => at > 0 && test(words[at - 1] as Word, word)),
  });
  const capitals = parts.map(({ letters }) => letters.charAt(0).toUpperCase());
  const initials = [...new Set([`${capitals[0]}${capitals.at(-1)}`, capitals.join('')])].map((letters): Form => {
    const dotted = [...letters].join('\\. ?');
    const isTaken = ACRONYMS.has(letters.toLowerCase()) || isStopword(letters.toLowerCase());
    const shape = new RegExp(
      `(?<![\\p{L}\\p{N}._-])(?:${dotted}${isTaken ? '' : `|${letters}`})(?![\\p{L}\\p{N}_])`,
      'u',
    );
    return { shown: isTaken ? `${[...letters].join('.')}.` : letters, isIn: (text) => shape.test(text) };
  });
  return [
    pair(`${capitals[0]}. ${parts.at(-1)?.written}`, (word, next) => isInitial(word) && next.latin === last),
    pair(`${parts.at(-1)?.written}, ${parts[0]?.written}`, (word, next) => word.latin === last && next.latin === first),
    ...joined,
    ...initials,
  ];
}

/** Chinese, Japanese and Korean names have no spaces: a given name is their last two signs, and a long surname the first two. */
function unspacedParts(word: string): string[] {
  const bare = [...GENERIC]
    .filter(isUnspaced)
    .sort((a, b) => b.length - a.length)
    .reduce((rest, kind) => rest.replace(kind, ''), word);
  if (bare !== word || !/^[\p{sc=Han}\p{sc=Hangul}]{3,4}$/u.test(word)) return [bare];
  return word.length === 3 ? [word.slice(1)] : [word.slice(0, 2), word.slice(2)];
}

function partsOf(name: string): Part[] {
  // The host of a mail address is shared with other people.
  const words =
    name
      .normalize('NFKC')
      .replace(/(?<=\S)@\S+/g, '')
      .match(/\p{L}[\p{L}\p{M}\p{N}'’]*/gu) ?? [];
  return words
    .flatMap((word) => (isUnspaced(word) ? unspacedParts(word) : word.replace(/['’]s?$/, '')))
    .map((written) => ({ written, letters: spellingsOf(written)[0] ?? '' }))
    .filter(({ letters }) => letters !== '');
}

/**
 * The ways in which people write a name, the name itself first. `typed` is for a name that someone chose for a rule, and
 * may not have troubled to capitalise.
 */
export function formsOf(name: string, typed: boolean): Form[] {
  const all = partsOf(name);
  const isLower = ({ written }: Part): boolean => /^\p{Ll}/u.test(written);
  const specific = all.filter(({ letters }, at) => !GENERIC.has(letters) || (at === 0 && letters === 'ben'));
  const isShort = typed && all.length <= LONGEST_UNCAPITALISED;
  const named = specific.filter(
    (part) =>
      !isLower(part) || (isShort && !isStopword(part.letters) && (all.every(isLower) || !isEveryday(part.letters))),
  );
  const own = named.filter(({ letters }) => letters !== 'the');
  const isPersonal = own.length >= 2 && own.length <= 4 && !own.some(({ letters }) => isUnspaced(letters));
  const forms = [
    ...own.flatMap((part) => partForm(part, own.length === 1 && specific.length === 1)),
    ...(isPersonal ? personalForms(own) : []),
  ];
  return [{ shown: name, isIn: nameMatcher(name) }, ...forms];
}
