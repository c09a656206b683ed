// How languages bend a name. Words come here as `wordsIn` gives them: in lower case and without accents.

const CYRILLIC = [...'абвгдежзиклмнопрстуфхцчшщъыьэюяієґјљњћђџ'];
const LATIN = 'a b v g d e zh z i k l m n o p r s t u f kh ts ch sh shch  y  e yu ya i e g j lj nj c dj dz'.split(' ');
const IN_LATIN = new Map(CYRILLIC.map((letter, at) => [letter, LATIN[at] ?? '']));

/** A Cyrillic word as mail addresses and handles spell it. Any other stays as it is. */
export function romanised(word: string): string {
  return word.replace(/\p{sc=Cyrillic}/gu, (letter) => IN_LATIN.get(letter) ?? letter);
}

const anyOf = (list: string): RegExp => new RegExp(`^(?:${list.trim().split(/\s+/).join('|')})$`);

/** Russian, Ukrainian, Bulgarian and Serbian cases and possessives, romanised. */
const CYRILLIC_ENDING =
  anyOf(`(?:ov|ev|in)?(?:y?[au]|[eiyo]|[oeyi]m|[oeyi]i|[oeia]?yu|uyu|[aie]ya|[oe]go|[oe]mu|[yi]kh|[yia]mi)?
  i(?:ya|yu|i|ei|em) y?am y?akh`);
/** Polish, Czech, Slovak, Croatian, Baltic, Romanian, Icelandic, Finnish, Hungarian and Turkish. */
const LATIN_ENDING = anyOf(`[aeiouyn] i[aeu] i?e[mj] i?ego i?emu [iy]m [iy]ch o[mujs] ou eho
  o[vw](?:[aeiuy]|ie|ou|e[jm]|ym|ych)? [aiu]s ui ai ei am ar [aeiou]?(?:n|ll[ae]|lta|ss?t?a|ksi|[ae]n|in) ta
  [aeo]?(?:n[ae]k|v[ae]l|tol|rol|h[oe]z|n[ae]l|ert|t) n?[iu]n [dt][ae]n? y[aeiu]`);
const GREEK_ENDING = anyOf('[αηοεω] [αηοε]σ ου ουσ οι ων ον');
const OTHER_SCRIPT = /^[^\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}\p{N}]/u;
const PREFIXED_SCRIPT = /^[\p{sc=Arabic}\p{sc=Hebrew}]/u;

/** What is left of a romanised name before an ending: Pavel gives "pavl", Virtanen "virtas" and Olga "olg". */
function stemsOf(name: string): string[] {
  const stems = [
    name,
    name.replace(/(?:[aie]ya|[iyo]i|ya|[aiu]s|[aeiouy]|[αηοε]σ|ου|[αηο])$/, ''),
    name.replace(/(?<=[^aeiou])[eo]([klc]|ts)$/, '$1'),
    name.replace(/nen$/, 's'),
    name.replace(/([kpt])\1([aeiou])$/, '$1$2'),
    name
      .replace(/ka$/, 'c')
      .replace(/ga$/, 'z')
      .replace(/(?<=r)a$/, 'z')
      .replace(/ta$/, 'c'),
    name.replace(/r$/, 'rz'),
  ];
  return [...new Set(stems)].filter((stem) => stem.length >= 3);
}

/** Tells whether a word is a case of one word of a name, in either of the Latin and Cyrillic scripts. */
export function inflectionsOf(part: string): (word: { letters: string; latin: string; capital: boolean }) => boolean {
  if (PREFIXED_SCRIPT.test(part))
    return ({ letters }) =>
      part.length >= 3 && letters.endsWith(part) && /^[وبلفكולבהמשכ]{1,2}$/.test(letters.slice(0, -part.length));
  if (OTHER_SCRIPT.test(part)) {
    const stem = part.length > 4 ? part.slice(0, -1) : part;
    return ({ letters }) => part.length >= 3 && letters.startsWith(stem) && letters.length <= part.length + 4;
  }
  const name = romanised(part);
  const stems = name === 'lev' ? [name, 'lv'] : stemsOf(name);
  return ({ letters, latin, capital }) =>
    stems.some((stem) => {
      if (!latin.startsWith(stem)) return false;
      const ending = latin.slice(stem.length);
      if (letters !== latin) return CYRILLIC_ENDING.test(ending) && (ending !== '' || stem === name);
      // A short stem with an ending is too often another word: Ann is not Anna, and Kata is not "kate".
      const telling = capital
        ? name.length >= 4 || ending.length >= 2
        : stem.length >= 5 || (stem.length === 4 && ending.length >= 3);
      return GREEK_ENDING.test(ending) || (telling && LATIN_ENDING.test(ending));
    });
}
