import { pattern, type Secret, type SecretRule } from './rule.ts';
import { isCode, isOrdinaryWord, isTalk, looksMadeUp, looksRandom, standsIn, trimmed, VALUE } from './values.ts';

const QUALIFIER =
  /(?:_(?:prod|production|dev|staging|test|live|local|old|new|value|base|b64|hex|plain|confirmation|\d+))+$|\d+$/;
const PASSWORD = /(?:pass(?:word|wd|phrase|code|wort)|pwd|(?:^|_)(?:pass|pw|psk))$/;
const KEY =
  /(?:secret|token|credentials?|(?:api|access|secret|private|signing|encryption|master|licen[cs]e|account|auth|app|client|shared|subscription|preshared)_?key(?:_data)?)$/;
const MAYBE_KEY = /(?:^|_)(?:key|auth|authorization|pat|salt|sig|signature|session|session_?id|sid|jwt|bearer|cookie)$/;
const OTHER_KEY =
  /(?:public|pub|cache|primary|foreign|sort|partition|idempotency|object|s3|row|host|page)_?(?:key|token)$/;

function snakeCase(name: string): string {
  return name
    .replace(/([a-z])([A-Z])/g, '$1_$2')
    .replace(/[.-]/g, '_')
    .toLowerCase()
    .replace(QUALIFIER, '');
}

function assignedLength(secret: string, { groups, rest }: Secret): number {
  const { name: written = '', sign = '=', open } = groups;
  const name = snakeCase(written);
  const isPassword = PASSWORD.test(name);
  if (OTHER_KEY.test(name) || !(isPassword || KEY.test(name) || MAYBE_KEY.test(name))) return 0;

  const value = open ? secret : trimmed(secret);
  if (standsIn(value) || (!open && isCode(secret))) return 0;
  if (!isPassword && !KEY.test(name)) {
    const isDigest = /^(?:key|session|session_id|signature)$/.test(name) && /^[a-f\d]{8}-|^[a-f\d]{40}$/.test(value);
    return looksRandom(value) && !isDigest ? value.length : 0;
  }

  // Test reports count with `pass: 12`, and parsers have `token = "comma"`.
  const isLoose = name === 'pass' || name === 'token';
  const isSetting = written === written.toUpperCase() && sign === '=';
  if (value.length < (isPassword && !isLoose ? 3 : 6) || (!isPassword && /^\d{1,7}$/.test(value))) return 0;
  if (open) {
    const isPhrase = value.includes(' ') && (!isPassword || (!isSetting && isTalk(value)));
    return isPhrase || (isLoose && !isSetting && value.length < 16 && !looksMadeUp(value)) ? 0 : value.length;
  }
  if (isCode(value)) return 0;
  if (looksMadeUp(value) || isSetting) return value.length;
  const endsEntry = sign === '=' || (/^\s*(?:#|$)/.test(rest) && !/[,;)]$/.test(secret));
  const isWord = isOrdinaryWord(value) || (!isPassword && value.length < 10) || isLoose;
  return endsEntry && !isWord ? value.length : 0;
}

const NAME = /(?<![\w.-])(?<name>[\w.-]{2,80})/;

/** A name that says "credential" and its value, in shell, env, JSON, YAML, TOML, XML, a query string or code. */
export const ASSIGNMENTS: SecretRule[] = [
  {
    pattern: pattern(
      'g',
      NAME,
      /(?:\\?["'`]\]?|\*\*)?(?:: ?(?:str|string|String)(?= ?=))?/,
      /(?<sign>[ \t]{0,20}(?::=|=>|=(?!=)|:(?![:/]))(?:\*\*(?= ))?[ \t]{0,20})/,
      // The value is read only after a name that could be a credential's, or every colon in the text would start a
      // search.
      /(?<=(?:[Pp](?:ass|ASS|w|W|sk|SK|at|AT)|[Ss](?:ec|EC|al|AL|i[gd]|I[GD]|es|ES)|[Tt](?:ok|OK)|[Kk](?:ey|EY)|[Cc](?:re|RE|oo|OO)|[Aa](?:uth|UTH)|jwt|JWT|[Bb]earer)\S{0,30}[^\n]{0,30})/,
      VALUE,
    ),
    measure: assignedLength,
  },
  { pattern: pattern('g', /<(?<name>[\w.-]{3,40})(?<open>>)(?<secret>[^<\n]{1,400})(?=<\/)/), measure: assignedLength },
  // Kubernetes and .NET name a setting in one field and give its value in the next.
  {
    pattern: pattern('g', /\b(?:name|key)"?[:=] ?"?(?<name>[\w.-]{3,80})"?,?\s{1,40}"?value"?[:=] ?/, VALUE),
    measure: assignedLength,
  },
  {
    pattern: pattern(
      'g',
      /(?:\bENV|\bsetx?|\bsetenv|\bset -g?x) (?<name>[\w.-]{3,80}) (?!=)(?=["']|\S{0,40}\d)/,
      VALUE,
    ),
    measure: assignedLength,
  },
  {
    pattern: pattern('g', /\b(?:define|setenv|setProperty)\( ?["'](?<name>[\w.-]{3,80})["'], ?(?=["'])/, VALUE),
    measure: assignedLength,
  },
];
