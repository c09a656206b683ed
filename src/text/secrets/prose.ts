import { pattern, type Secret, type SecretRule, whole } from './rule.ts';
import { isCode, isOrdinaryWord, isTalk, looksMadeUp, looksRandom, standsIn, trimmed, VALUE } from './values.ts';

export const PASSWORD: RegExp =
  /(?:\b(?:pass ?(?:word|phrase|code)|passwd|pwd?|wi-?fi (?:key|code|pass)|contraseña|mot de passe|senha|wachtwoord|hasło|lösenord)|passwort|kennwort|пароль)/;
const KEY = /\b(?:key|token|secret|credentials?|creds|login)/;
export const CODE: RegExp =
  /\b(?:pin(?: code| number)?|cv[vc]2?|otp|combination|(?:security|verification|door|gate|alarm|garage|lock|lockbox|safe|access|unlock|entry|2fa|mfa|one-time|login|keypad) code|code (?=(?:to|for) (?:the|my|our) (?:\w{1,12} )?(?:door|gate|alarm|garage|safe|lock)))/;
/** "for the staging database" */
const OF_WHAT =
  /(?: ?(?:for|to|on|of|at|in|i|we|you|that|für|de|del|du|da|do|voor|от|для|к|per|di|dla)(?: [^\s,;:]{0,40}[^\s,;:.!?]){1,6}?)?/;
const IS =
  /(?:(?:['’]s| is| was| will be| should be| are| ist| lautet| es| est| è| é| (?:has been |was |is )?(?:set|changed|reset) to)(?: now| still| just| actually)?:?|[ ]?[:=]| [-–—]| ?->|, (?:by the way|btw), is|\? it['’]?s)\s{1,4}/;

const CLAUSE_END =
  /[.,;!?)](?:\s|$)|\s(?:and|but|so|if|btw|for|at|on|now|today|though|in case|by the way|please|[-–—(])(?:\s|$)|\s*$/;

function passwordLength(secret: string, { groups, rest }: Secret): number {
  const value = groups.open ? secret : trimmed(secret);
  if (standsIn(value) || value.length < 3) return 0;
  if (groups.open) return isOrdinaryWord(value) ? 0 : value.length;
  if (isCode(value)) return 0;
  if (looksMadeUp(value) && !isOrdinaryWord(value.replace(/!+$/, ''))) return value.length;

  // Plain words count when they end the clause and are not ordinary talk about passwords.
  const clause = secret + rest;
  const phrase = clause.slice(0, clause.search(CLAUSE_END));
  if (!/^\p{L}[\p{L}_ -]{3,80}$/u.test(phrase) || groups.is?.includes('=')) return 0;
  // In code, `password: input,` passes a variable on.
  if (groups.is?.trim() === ':' && /^\w+(?:[,;)]| ?\})/.test(clause)) return 0;
  if (!isTalk(phrase)) return phrase.length;
  return /[a-z][A-Z]|-\p{L}+-/u.test(value) && !isOrdinaryWord(value) ? value.length : 0;
}

function whenValue(test: (value: string) => boolean): NonNullable<SecretRule['measure']> {
  return (secret, { groups }) => {
    const value = groups.open ? secret : trimmed(secret);
    return !standsIn(value) && !isCode(value) && test(value) ? value.length : 0;
  };
}

const madeUp = whenValue(
  (value) =>
    value.length >= 6 &&
    looksMadeUp(value) &&
    /^[^\s]*$/.test(value) &&
    !/@\w+\.\w|^#\d+$|!$/.test(value.replace(/(?<=\d\S{0,40})!$/, '')),
);

const NUMBERED_WORD = /(?:\d{1,2}[.)] ?)?[a-z]{3,8}/.source;

/** Credentials as people tell them to each other. */
export const PROSE: SecretRule[] = [
  { pattern: pattern('gi', PASSWORD, OF_WHAT, `(?<is>${IS.source})`, VALUE), measure: passwordLength },
  {
    pattern: pattern(
      'gi',
      /\b(?:set|changed?|reset|updated?) (?:[\w'’-]{1,20} ){0,3}/,
      PASSWORD,
      OF_WHAT,
      ' to ',
      VALUE,
    ),
    measure: (secret, found) => madeUp(secret, found) || (found.groups.open ? passwordLength(secret, found) : 0),
  },
  { pattern: pattern('gi', PASSWORD, ',? ', VALUE), measure: madeUp },
  { pattern: pattern('gi', /\b(?:user(?:name)?|login|wi-?fi|ssid):? \S{1,60} (?:and )?pass /, VALUE), measure: madeUp },
  {
    pattern: pattern(
      'gi',
      /(?<!\S)(?<secret>[^\s"'`]{6,60})(?= (?:is|as) (?:the|my|our|your) (?:[\w-]{1,20} ){0,2}pass(?:word|phrase|code)\b)/,
    ),
    measure: madeUp,
  },
  {
    pattern: pattern(
      'gi',
      /\b(?:log ?in|sign in|credentials|creds)(?: is| are| with| as)?:? [\w.@+-]{2,60}(?: \/ |[/:])/,
      VALUE,
    ),
    measure: madeUp,
  },
  {
    pattern: pattern(
      'g',
      /(?:密码|密碼|パスワード|暗証番号|비밀번호|비번)(?:是|为|為|は|는|은)?[:：]? ?(?<secret>[!-~]{4,100})/,
    ),
    measure: whenValue(looksMadeUp),
  },
  {
    pattern: pattern(
      'gi',
      /\b(?:(?:api|access|secret|auth|license|licence|product|encryption|recovery|client|bot) (?:key|token|secret))/,
      OF_WHAT,
      IS,
      VALUE,
    ),
    measure: (secret, found) => madeUp(secret, found) || whenValue((value) => /^\w{20,}$/.test(value))(secret, found),
  },
  {
    pattern: pattern(
      'gi',
      /(?<!public |cache |primary |idempotency )/,
      KEY,
      `(?:${OF_WHAT.source}${IS.source}| )`,
      VALUE,
    ),
    measure: whenValue(looksRandom),
  },
  {
    pattern: pattern(
      'gi',
      CODE,
      `(?:${OF_WHAT.source}${IS.source}|(?<=code|cv[vc]|PIN) #?|[=:]|(?<=(?:changed?|set|reset) (?:the|my|our) pin) to )`,
      /["']?(?<secret>\d{3,8}(?:[ -]\d{3,4})?|\d\d?(?:-\d\d?){2,5})(?![\w-]|\.\d)/,
    ),
  },
  {
    pattern: pattern(
      'gi',
      /\b(?:(?:seed|recovery|backup|secret|wallet) (?:phrase|words)|mnemonic|(?:wallet|my) seed)/,
      `(?:${OF_WHAT.source}${IS.source}|\\s{1,4})["'\`]?`,
      `(?<secret>${NUMBERED_WORD}(?:(?:,? {1,4}|\\r?\\n)${NUMBERED_WORD}){11,23})\\b`,
    ),
    // None of these is in the word lists that wallets use, and a sentence of twelve words seldom lacks them all.
    measure: whole(
      (words) => !/\b(?:the|and|for|are|was|with|your|from|not)\b/i.test(words.split(/\s+/, 12).join(' ')),
    ),
  },
  {
    pattern: pattern(
      'gi',
      /\b(?:recovery|backup|2fa|mfa|scratch) (?:codes?|keys?)/,
      `(?:${OF_WHAT.source}${IS.source}|\\s{1,4})`,
      /(?<secret>(?:(?:[-*] )?(?=[a-z-]{0,30}\d)[a-z\d-]{4,60}\b(?:,? and |[,;\s]{1,6})?){1,40})/,
    ),
    measure: (codes) => (codes.length < 8 ? 0 : codes.replace(/(?:,? and |[,;\s]{1,6})$/, '').length),
  },
];
