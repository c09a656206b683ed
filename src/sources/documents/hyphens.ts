/** Stands where a line ended in a hyphen. */
export const BREAK = '\0';

const WORD = /\p{L}[\p{L}\u2010\u00ad\0-]*/gu;
/** English words that are seldom the first or the last syllables of a longer one, and often part of a compound. */
const FIRST_HALVES =
  /^(well|self|half|ill|non|cross|high|low|long|short|full|third|first|second|two|three|four|five|real|open|built|follow|twenty|thirty|forty|fifty|[a-z])$/;
const SECOND_HALVES =
  /^(based|known|free|level|term|scale|specific|related|driven|oriented|friendly|aware|only|party|purpose|facing|owned|defined|up|off)$/;

/**
 * Joins the words that were broken at the end of a line. The hyphen stays where the text spells the word with one
 * elsewhere, or where the halves look like words of their own.
 */
export function withWholeWords(text: string): string {
  const words = new Set(text.toLowerCase().match(WORD));
  const isWord = (half: string): boolean => half.length > 3 && words.has(half);
  const hasHyphen = (before: string, after: string): boolean => {
    const [first, second] = [before.toLowerCase(), after.toLowerCase()];
    if (words.has(`${first}-${second}`)) return true;
    if (words.has(first + second)) return false;
    const changesCase = (after[0] !== second[0]) !== (before.at(-1) !== first.at(-1));
    if (changesCase || `${first}${second}`.includes('-')) return true;
    return FIRST_HALVES.test(first) || SECOND_HALVES.test(second) || (isWord(first) && isWord(second));
  };
  const joined = (word: string): string =>
    word.split(BREAK).reduce((head, after) => {
      const before = head.slice(0, -1);
      const stays = !head.endsWith('\u00ad') && (after === '' || hasHyphen(before, after));
      return (stays ? head : before) + after;
    });
  return text.replace(WORD, (word) => (word.length > 200 ? word : joined(word))).replaceAll(BREAK, '');
}
