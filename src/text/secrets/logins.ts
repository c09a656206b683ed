import { pattern, type Secret, type SecretRule } from './rule.ts';
import {
  couldBePassword,
  isGenerated,
  isOrdinaryWord,
  isStrongPassword,
  looksRandom,
  standsIn,
  trimmed,
  VALUE,
} from './values.ts';

function when(test: (value: string) => boolean): (secret: string, found: Secret) => number {
  return (secret, { groups }) => {
    const value = groups.open ? secret : trimmed(secret);
    // A quoted password may have spaces, but then no part of it is a plain word.
    const joined = /(?:^| )\p{Lu}?\p{Ll}+(?: |$)/u.test(value) ? value : value.replaceAll(' ', '');
    return !standsIn(value) && test(joined) ? value.length : 0;
  };
}

const password = when((value) => couldBePassword(value) && /[\d!@#$%^&*]/.test(value));
const USER = /["'`]?[\w.@+\\-]{2,60}["'`]?/;
const WHERE = /(?: (?:for|to|on|at|into|in to)(?: [^\s,;]{1,60}){1,4}?)?/;
const SIGN_IN =
  /\b(?:ssh|sftp|rdp|log(?:ged)?[ -]?(?:in|on)(?:to)?|sign(?:ed)?[ -]?in(?:to)?|connect|authenticate|auth|sudo|su)/;

/** A user with their password, and secrets in variables whose names do not say "password" or "key". */
export const LOGINS: SecretRule[] = [
  {
    pattern: pattern(
      'gi',
      /\b(?:cred(?:ential)?s?|log-?ins?(?: details| info)?|sign-?in|account|(?:basic )?auth|user(?:name)? ?(?:[/:&]|and) ?p(?:ass(?:word)?|wd?)|zugangsdaten)/,
      WHERE,
      /(?: (?:is|are|was|were|with|as|using))?(?: now| still)?(?: ?[:=]| [-–—])?\s{1,4}["'`]?/,
      /[\w.@+\\-]{2,60}["'`]?(?: ?[/:|] ?| and |, )/,
      VALUE,
    ),
    measure: password,
  },
  {
    pattern: pattern(
      'gi',
      SIGN_IN,
      /(?: [^\s;]{1,60}){0,5}? /,
      `(?:as (?:user )?${USER.source}|[\\w.-]{1,40}@[\\w.-]{1,80}|(?:with|using) ${USER.source}(?= and ))`,
      WHERE,
      /,? (?:with|using|and|pass|\/) /,
      VALUE,
    ),
    measure: password,
  },
  {
    pattern: pattern('gi', /\buser(?:name)?(?: is|:|=)? ?/, USER, /,? (?:with|and|\/|pass(?: is|:)?) /, VALUE),
    measure: password,
  },
  {
    pattern: pattern(
      'gi',
      `(?:${SIGN_IN.source}|\\bunlock|\\bdecrypt)`,
      /(?: [^\s;]{1,60}){0,6}? (?:with|using) /,
      VALUE,
    ),
    measure: when(isStrongPassword),
  },
  { pattern: pattern('g', /(?<![^\s(`"'])[a-z][\w.@-]{1,40}(?::| \/ )/, VALUE), measure: when(isStrongPassword) },
  {
    pattern: pattern(
      'gi',
      /\b(?:security [a-z-]{5,40}(?: -\w \S{1,80}){0,4}? -[pwk] |vault (?:kv put|write)(?: \S{1,120}){1,8}? [\w-]{1,40}=|\w{0,40}(?:secret|token|key|password)(?: \w{1,20})? <<< ?)/,
      VALUE,
    ),
    measure: password,
  },
  {
    pattern: pattern('g', /\b(?:echo|printf) ["']?[\w.-]{1,40}:/, VALUE, /(?=["']? ?\|[^\n]{0,20}chpasswd)/),
    measure: when(couldBePassword),
  },
  {
    pattern: pattern(
      'g',
      /\b(?:ssh-keygen(?: \S{1,80}){0,8}? -[NP] |SecureString(?: \S{1,120}){0,4}? --value |secrets set(?: \S{1,120}){0,8}? \w{1,60}=)/,
      VALUE,
    ),
    measure: password,
  },
  {
    pattern: pattern(
      'g',
      /\b(?:echo|printf)(?: -n| ["']%s["'])? /,
      VALUE,
      /(?=["']? ?\|[^\n|]{0,40}\b(?:secrets? (?:put|set|create)|env add)\b)/,
    ),
    measure: password,
  },
  { pattern: pattern('g', /\b(?:admin|root):/, VALUE), measure: when(isGenerated) },
  {
    pattern: pattern('gi', /\bcred(?:ential)?s(?: are|:)? ["'`]?[\w.@+-]{2,60}:/, VALUE),
    measure: when((value) => /^\p{L}{5,}$/u.test(value) && !isOrdinaryWord(value)),
  },
  {
    pattern: pattern(
      'gi',
      /(?<![a-z])(?:[a-z]{0,20}(?:seed|salt|pepper|entropy|mnemonic|hmac|totp)|otp|priv|sk|signer|signing|cipher|enc|licen[cs]e)/,
      /(?:_(?:hex|b64|base64|value|bytes|prod|dev|\d{1,2}))?\\?["'`]?[ \t]{0,20}(?::=|=>|=|:| is)[ \t]{0,20}/,
      VALUE,
    ),
    measure: when(
      (value) =>
        (value.length >= 16 &&
          (looksRandom(value) || /^[a-f\d]{24,}$/i.test(value)) &&
          !/^[a-f\d]{8}-/.test(value) &&
          !/^[\w-]+(?:[./][\w-]+)+\.[a-z]{2,4}$/.test(value)) ||
        isStrongPassword(value),
    ),
  },
];
