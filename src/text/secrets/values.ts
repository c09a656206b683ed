// Tells whether the text in a credential's place is one, or is a placeholder, code or ordinary talk.

const QUOTED = [
  /(?<=\\")[^"\\\n]{1,4000}(?=\\")/,
  /(?<=")(?:[^"\\\n]|\\.){1,4000}(?=")/,
  /(?<=')[^'\n]{1,4000}(?=')/,
  /(?<=`)[^`\n]{1,4000}(?=`)/,
  /(?<=[“‘「])[^”’」\n]{1,200}(?=[”’」])/,
].map((quoted) => quoted.source);

/** Ends a rule's pattern: a value in quotes, escaped ones too, or a bare one. `open` is set for the first kind. */
export const VALUE: string = `(?<open>\\\\?["'\`“‘「])?(?<secret>${QUOTED.join('|')}|[^\\s"'\`“”‘’「」，。、]+)`;

const VARIABLE =
  /^(?:\$[{(]|\$[A-Z_][A-Z\d_]*(?:$|[/:])|\$[a-z_][A-Za-z_]*$|\$\d$|\$env:|%\w+%$|%[s(]|#\{|\{|<|\[|\\\()/;
const MASK =
  /^(?:[*•.…_?=|>-]+|x{3,})$|^(?:your|insert|replace|enter)[-_ ]|[-_ ]here$|^[\w-]{0,12}(?:\.{3}|…|\*{3,})$/i;
const KEYWORD =
  /^(?:null|nil|none|undefined|true|false|yes|no|on|off|str|string|bytes|text|number|int|bool|boolean|any|unknown|required|optional|await|new|redacted|todo|tbd|n\/a|include|omit|same-origin|inherit|bearer|basic|read|write|password|token|secret)$/i;
const PATH = /^(?:(?:~|\.\.?|[A-Z]:)[/\\]|\/(?:[a-z.][a-z\d._-]*|Users|Library|Volumes)(?:\/|$)|[a-z]{2,10}:\/\/)/;
const FILE = /^[\w./-]+\.(?:json|ya?ml|txt|pem|key|env|[cm]?[jt]sx?|py|rb|go|rs|sh|md|html|php|toml|ini|conf)$/;

export function standsIn(value: string): boolean {
  const head = value.slice(0, 200);
  return [VARIABLE, MASK, KEYWORD, PATH, FILE].some((shape) => shape.test(head));
}

const EXPRESSION = /^[!&*@:(]{0,2}[A-Za-z_]+(?:64|256)?(?:(?:\??\.|::|->)[A-Za-z_]\w*)*!?[([<]/;
const MEMBER = /^[A-Za-z_]+(?:(?:\??\.|::|->)[A-Za-z_]+\d?)+!?$/;
const NAMES_A_CREDENTIAL = /^(?:[A-Za-z_]*_)?(?:pass(?:word|wd)?|pwd|secret|token|key|hash)$/i;
const IN_CAMEL_CASE = /^[a-z][A-Za-z]*(?:Pass(?:word)?|Pwd|Secret|Token|Key|Hash)$/;

/** Whether an unquoted value is code, such as `getToken()`, `config.password` or `dbPassword`. */
export function isCode(value: string): boolean {
  const head = value.slice(0, 200);
  return [EXPRESSION, MEMBER, NAMES_A_CREDENTIAL, IN_CAMEL_CASE].some((shape) => shape.test(head));
}

const TERM =
  /^(?:sha-?\d+|md5|base\d\d|utf-?\d+|argon2\w*|pbkdf2|aes-?\d*|[hre]s\d{3}|oauth2|[2m]fa|1password|v?\d+(?:\.\d+)+|\d+-?[a-z]{1,10}s|\d+-(?:bit|byte|char|character|digit)|\d{4}-\d\d-\d\d\S*)$/i;

/** Whether a value is no word of any language: it has digits or symbols, and is not a technical term. */
export function looksMadeUp(value: string): boolean {
  if (value.length < 4 || TERM.test(value.slice(0, 200))) return false;
  return /\d/.test(value) || /[!@#$%^&*+=~]/.test(value);
}

/** Whether a value is long and mixed enough to have come from a generator. */
export function looksRandom(value: string): boolean {
  if (value.length < 12 || /[^\w+/=.~:|%-]/.test(value)) return false;
  const switches = value.slice(0, 200).match(/[A-Za-z]\d|\d[A-Za-z]|[a-z][A-Z]{2}/g) ?? [];
  return switches.length >= 3;
}

/** A bare value without the punctuation of the sentence or the code around it. */
export function trimmed(value: string): string {
  const next = value.search(/[&;,][A-Za-z_ ]{1,30}=|&&|\\n|<\//);
  let end = next < 0 ? value.length : next;
  while (end > 0 && '.,;:)]}?\\'.includes(value.charAt(end - 1))) end--;
  return value.slice(0, end);
}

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

/** Hashes, UUIDs, tickets, addresses, versions, dates, options, paths, and names made of words. */
const IDENTIFIER =
  /^(?:(?=.*[a-f])[a-f\d]{7,}|[a-fA-F\d]{8}-[a-fA-F\d-]{27}|[A-Z]{2,10}-\d+|#\d+|[\w.+-]*@[\w-]+(?:[./][\w-]+)+|[\w@/.-]+@[~^]?v?\d+(?:\.\d+)*|[\d.:/TZ+-]+|--?[a-z].*|[/!@][a-z][\w:-]*|[\w.-]+(?:\/[\w.-]+)+\/?|[\w-]+(?:\.[\w-]+)*\.[a-z]{2,5}(?::\d+)*|[A-Z\d]+(?:_[A-Z\d]+)+|[a-z\d]+(?:_[a-z]+)+|\w+=.*|[\p{L}*]+[!?.:]*)$/u;

/** Whether one word, in a place where a password may stand, is more likely that than anything else. */
export function couldBePassword(value: string): boolean {
  if (value.length < 6 || value.length > 200 || /\s|:\/\//.test(value) || !/\p{L}/u.test(value)) return false;
  return (
    looksMadeUp(value) &&
    !IDENTIFIER.test(value) &&
    !standsIn(value) &&
    (!isCode(value) || /[\d][!#$%^&*]|[!#$%^&*]\w*\d/.test(value))
  );
}

/** Whether a word is a password wherever it stands: it mixes both cases, digits and a sign that names and code lack. */
export function isStrongPassword(value: string): boolean {
  const mixed = [/[a-z]/, /[A-Z]/, /\d/, /[!#$%^&*@]/].every((kind) => kind.test(value));
  return (
    mixed &&
    value.length >= 8 &&
    value.length <= 64 &&
    !/[()[\]{}<>/\\|,;:]|\*\*|^[#@]\w+$|#L\d|%[\dA-F]{2}/.test(value) &&
    couldBePassword(value)
  );
}

const NO_PASSWORD =
  /^(?:[a-f\d]{40}|[a-f\d]{8}-[a-f\d-]{27}|[\w.+-]{2,}@[\w-]+(?:\.[a-z]{2,})+|[A-Z]+(?:_[A-Z]+)+|[/!][a-z][\w:-]*|--?[a-z-]+)$/;

/** Whether one word that stands where nothing but a password belongs is one. Plain words are for the caller to judge. */
export function fillsPasswordField(value: string): boolean {
  if (value.length < 4 || value.length > 200 || /\s/.test(value) || standsIn(value) || NO_PASSWORD.test(value))
    return false;
  const word = value.replace(/[!?]+$/, '');
  if (/^[\p{L}*()]*$/u.test(word)) return word !== value && word.length >= 5 && !isOrdinaryWord(word);
  return couldBePassword(value) || (!isCode(value) && (looksMadeUp(value) || /^[a-z]+(?:_[a-z]+)+$/.test(value)));
}

/** Whether a word in a sentence came from a password generator: it mixes both cases and digits, and spells nothing. */
export function isGenerated(value: string): boolean {
  const switches = value.match(/[A-Za-z]\d|\d[A-Za-z]/g) ?? [];
  return /^(?=.*[a-z])(?=.*[A-Z])[A-Za-z\d]{8,64}$/.test(value) && switches.length >= 2 && looksMadeUp(value);
}
