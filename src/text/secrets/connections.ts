import { pattern, type Secret, type SecretRule, whole } from './rule.ts';
import { isCode, isOrdinaryWord, looksMadeUp, looksRandom, standsIn, trimmed, VALUE } from './values.ts';

function argumentLength(secret: string, { groups }: Secret): number {
  const value = groups.open ? secret : trimmed(secret);
  const isMention = !groups.open && (/^[-|]/.test(value) || /^[A-Z_]+$/.test(value) || isOrdinaryWord(value));
  return standsIn(value) || isMention ? 0 : value.length;
}

function tokenLength(secret: string, found: Secret): number {
  const value = secret.slice(0, argumentLength(secret, found));
  return !isCode(value) && ((value.length >= 6 && looksMadeUp(value)) || value.length >= 12) ? value.length : 0;
}

function afterCommand(command: RegExp, flag: RegExp): SecretRule {
  return { pattern: pattern('g', '\\b', command, /\b[^\n|;&]{0,200}? /, flag, VALUE), measure: argumentLength };
}

/** Credentials in the places that URLs, HTTP and command lines keep for them. */
export const CONNECTIONS: SecretRule[] = [
  {
    // The last `@` ends the password, since people leave the ones inside it unescaped.
    pattern: /:\/\/[^\s:/"'[]{0,100}:(?!\d{1,5}[/?#])(?<secret>[^\s"'/]{1,300}|[^\s"'@]{1,100})(?=@[\w[$<{/])/g,
    measure: whole((password) => !/^(?:\$[{(A-Z]|[{<]|\*+$|%s$)/.test(password)),
  },
  { pattern: /:\/\/(?<secret>[\w-]{20,200})(?=@\w)/g, measure: whole(looksRandom) },
  { pattern: /(?<![\w.-])[\w.-]{1,40}:(?<secret>[^\s"':]{1,100})(?=@(?:tcp|unix)\()/g },
  {
    pattern:
      /\bauthorization\\?["']?\]? ?[:=,] ?\\?["'`]?(?:basic|bearer|token|bot|api-?key|key|ntlm) (?<secret>[\w+/=.~|:%-]{6,})/gi,
    measure: (secret, found) => (/^[A-Z_]+$/.test(secret) ? 0 : argumentLength(secret, found)),
  },
  {
    pattern: /\bbearer (?<secret>[\w+/=.~|%-]{12,})/gi,
    measure: (token) => (looksMadeUp(token) ? trimmed(token).length : 0),
  },
  {
    pattern:
      /(?:\bcookie["']?: ?|--cookie[ =]| -b (?=["']))["']?(?<secret>[\w.-]{1,80}=[^\s;"']+(?:; ?[\w.-]{1,80}=[^\s;"']*){0,100})/gi,
    measure: whole((cookies) => !standsIn(cookies.slice(cookies.indexOf('=') + 1))),
  },
  {
    pattern: pattern(
      'g',
      /(?<![\w-])--?(?:[a-z]{1,20}-){0,3}(?:password|passwd|passphrase|pass|pwd|storepass|keypass|requirepass) /,
      VALUE,
    ),
    measure: argumentLength,
  },
  {
    pattern: pattern(
      'g',
      /(?<![\w-])--(?:[a-z]{1,20}-){0,3}(?:token|secret|apikey|(?:api|access|secret|auth|private)-?key) /,
      VALUE,
    ),
    measure: tokenLength,
  },
  afterCommand(/(?:mysql|mysqldump|mysqladmin|mariadb|7z)/, /-p/),
  afterCommand(/(?:sshpass|(?:docker|podman|az|oc|registry) login|mongo|mongosh|mongodump)/, /-p ?/),
  afterCommand(/htpasswd/, /-[a-zA-Z]{0,3}b[a-zA-Z]{0,3} \S{1,200} \S{1,60} /),
  {
    pattern: /\becho ["']?(?<secret>[^\s"'|]{1,200})(?=["']? ?\| ?(?:sudo -S|docker login))/g,
    measure: argumentLength,
  },
  afterCommand(/redis-cli/, /-a /),
  afterCommand(/(?:sqlcmd|zip|unzip)/, /-P /),
  afterCommand(/(?:curl|https?|xh)/, /(?:-u ?|-a |--(?:proxy-)?user[ =]|--auth[ =])["']?[^\s:"']{0,100}:/),
  afterCommand(/openssl/, /(?:-k |-pass(?:in|out)? pass:)/),
  afterCommand(/(?:gh secret set)/, /(?:-b|--body)[ =]/),
  afterCommand(/machine [\w.-]{1,100}\s{1,20}login/, /password /),
  {
    pattern: pattern(
      'gi',
      /\b(?:identified (?:with \w{1,40} )?by|with (?:encrypted |login )?password) (?=["'])/,
      VALUE,
    ),
    measure: argumentLength,
  },
  {
    pattern: pattern('g', /\b(?:aws_secret_access_key|aws_session_token|_authToken|requirepass|add-authtoken) /, VALUE),
    measure: tokenLength,
  },
];
