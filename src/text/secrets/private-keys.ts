import { pattern, type SecretRule } from './rule.ts';

const KIND = /(?:[A-Z\d]{2,12} ){0,3}PRIVATE KEY(?: BLOCK)?/.source;
const BEGIN = `-{3,5} ?BEGIN ${KIND} ?-{3,5}`;
const END = `-{3,5} ?END ${KIND} ?-{3,5}`;
/** What stands between the lines of a key in a file, a string literal, a diff, a comment or a quoted mail. */
const GAP = /(?:[\s"',>#+]|\\{1,4}[nr"]|\\(?=\n)){0,40}/.source;

const HEADER = pattern('y', GAP, /(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]{0,200}/);
const LINE = pattern('y', GAP, /(?:[A-Za-z\d+/=]{16,}|(?<=\n|\\n)[A-Za-z\d+/]{0,15}[\d+/=](?![^\n\\"]))/);
const CLOSE = pattern('y', /[^-]{0,300}/, END);

function advance(step: RegExp, key: string, from: number): number {
  step.lastIndex = from;
  return step.test(key) ? step.lastIndex : from;
}

/** A key that was cut off ends with its last line of base64, so that the words after it are kept. */
function keyLength(key: string): number {
  const body = key.indexOf('PRIVATE KEY') + (/PRIVATE KEY[^-]*-+/.exec(key)?.[0].length ?? 0);
  let end = body;
  for (const step of [HEADER, LINE]) {
    for (let next = advance(step, key, end); next > end; next = advance(step, key, end)) end = next;
  }
  end = advance(CLOSE, key, end);
  return end > body ? end : 0;
}

export const PRIVATE_KEYS: SecretRule[] = [
  { pattern: pattern('g', `(?<secret>${BEGIN}(?:(?!-{3,5} ?BEGIN )[^]){0,100000})`), measure: keyLength },
  // The end of a key whose beginning was cut off.
  {
    pattern: pattern(
      'g',
      /(?<![A-Za-z\d+/])/,
      `(?<secret>[A-Za-z\\d+/=]{40}(?:[A-Za-z\\d+/=\\s]|\\\\[nr]){0,20000}(?:${END})?)`,
    ),
    measure: (tail) => (tail.endsWith('---') ? tail.length : 0),
  },
  // Without armour: the first bytes of OpenSSH and PKCS keys, and of a PEM file encoded once more.
  {
    pattern:
      /(?<![\w+/])(?<secret>(?:b3BlbnNzaC1rZXktdjE|MII[A-Za-z\d+/]{3}IBA[AD]|MC4CAQAwBQYDK2V|MHcCAQEEI|LS0tLS1CRUdJTiB(?:SU0EgUFJJ|QUklW|FQyBQUkl|PUEVOU1NI))[A-Za-z\d+/=]{20,}(?:\r?\n[A-Za-z\d+/=]{20,}){0,200})/g,
  },
  { pattern: /Private-Lines: \d{1,3}\s{1,2}(?<secret>[A-Za-z\d+/=]{16,}(?:\r?\n[A-Za-z\d+/=]+(?!\S)){0,200})/g },
];
