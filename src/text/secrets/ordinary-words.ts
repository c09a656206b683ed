// What follows "the password is" when a sentence is about a password and does not give one.
const WORDS = new Set(
  `a about above absent after again all almost already also always an and another any anything argument arguments are
  as at available back bad be because been before behind being below best better between blank both broken but by can
  case case-sensitive clear clearly common compromised correct could default different do does done down due easy
  either else empty enough even ever every everything fake false far field fine flag flags for forgotten from given
  gone good got great had hard has have he her here hidden his how i identical if in incorrect insecure inside instead
  into invalid is it its just kept known last later left less like long longer lost made mandatory may me mine more most
  much must my necessary need needs neither never new next no none not nothing now null obsolete of off often ok okay
  old on once one only option optional or other our out over own parameter part per plain plaintext present private
  prompt public quite random rather read ready really reset right safe same secret secure sensitive sent set she short
  should shown simple so some something sometimes somewhere stale still stolen strong stronger such switch taken than
  that the their them then there these they this those through to too true twice under unique unknown unless unsafe
  unset until up us use useless valid value very via visible was we weak were what whatever when where whether which
  while who why will with within without work works would written wrong yes yet you your yours
  falsch abgelaufen nicht zu im ein eine incorrecta incorrecto muy la el un una en trop pas le dans faux expiré errata
  sbagliata errada niet fout`.split(/\s+/),
);

export function isOrdinaryWord(word: string): boolean {
  const lower = word.slice(0, 40).toLowerCase();
  return WORDS.has(lower) || /^[a-z-]{2,}(?:[^e]ed|ing|[^fi]ly|[ai]ble)$|^[a-z]+n['’]t$/.test(lower);
}

/** Whether words read as a sentence and not as a passphrase. A long passphrase may hold one ordinary word. */
export function isTalk(phrase: string): boolean {
  const words = phrase.split(' ', 12);
  return words.filter(isOrdinaryWord).length > (words.length < 4 ? 0 : 1);
}
