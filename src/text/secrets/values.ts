// Whether the thing in a credential's place is one, or only stands for one.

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

/** For a bare value: `getToken()`, `config.password`, `dbPassword`. */
export function isCode(value: string): boolean {
  const head = value.slice(0, 200);
  return [EXPRESSION, MEMBER, NAMES_A_CREDENTIAL, IN_CAMEL_CASE].some((shape) => shape.test(head));
}

const TERM =
  /^(?:sha-?\d+|md5|base\d\d|utf-?\d+|argon2\w*|pbkdf2|aes-?\d*|[hre]s\d{3}|oauth2|[2m]fa|1password|v?\d+(?:\.\d+)+|\d+-?[a-z]{1,10}s|\d+-(?:bit|byte|char|character|digit)|\d{4}-\d\d-\d\d\S*)$/i;

/** Not a word of any language: letters with digits or symbols, or a run of digits. */
export function looksMadeUp(value: string): boolean {
  if (value.length < 4 || TERM.test(value.slice(0, 200))) return false;
  return /\d/.test(value) || /[!@#$%^&*+=~]/.test(value);
}

/** Long and mixed enough to have come from a generator. */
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
