// Credentials that are known by their own shape, wherever they stand: private keys, vendors' tokens and payment cards.
import { pattern, type SecretRule, whole } from './rule.ts';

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
  // A key without its BEGIN line is known by its first bytes: those of OpenSSH and PKCS keys, and of a PEM file encoded
  // once more.
  {
    pattern:
      /(?<![\w+/])(?<secret>(?:b3BlbnNzaC1rZXktdjE|MII[A-Za-z\d+/]{3}IBA[AD]|MC4CAQAwBQYDK2V|MHcCAQEEI|LS0tLS1CRUdJTiB(?:SU0EgUFJJ|QUklW|FQyBQUkl|PUEVOU1NI))[A-Za-z\d+/=]{20,}(?:\r?\n[A-Za-z\d+/=]{20,}){0,200})/g,
  },
  { pattern: /Private-Lines: \d{1,3}\s{1,2}(?<secret>[A-Za-z\d+/=]{16,}(?:\r?\n[A-Za-z\d+/=]+(?!\S)){0,200})/g },
];

// These are Dory's own because secretlint's recommended rules lack many of these vendors and are far slower.
const PREFIXED: Record<string, RegExp> = {
  'OpenAI, Anthropic, OpenRouter': /sk-[\w-]{20,}/,
  'Stripe, Clerk, ElevenLabs': /(?:[sr]k_(?:live|test|prod)_|whsec_)[A-Za-z\d+/]{10,}|sk_[A-Za-z\d]{32,}/,
  GitHub: /gh[pousr]_[A-Za-z\d]{20,}|github_pat_\w{20,}/,
  GitLab: /gl(?:pat|dt|rt|ptt|cbt|ft|oas|soat|agent)-[\w-]{16,}(?:\.\w{2}\.\w{9})?/,
  AWS: /(?:AKIA|ASIA|ABIA|ACCA)[A-Z\d]{16,}(?:[\s,:/]{1,3}[A-Za-z\d+/]{40}(?![\w+/=]))?|ABSK[A-Za-z\d+/=]{60,}/,
  Google: /AIza[\w-]{30,}|ya29\.[\w.-]{20,}[\w-]|GOCSPX-[\w-]{20,}|1\/\/0[\w-]{40,}/,
  Azure: /[\w~.]{3}\dQ~[\w~.-]{30,}/,
  Slack: /(?:xox[a-z]|xapp)-[A-Za-z\d%-]{10,}/,
  'Package registries':
    /npm_[A-Za-z\d]{30,}|pypi-Ag[\w-]{30,}|rubygems_[a-f\d]{40,}|oy2[a-z\d]{43,}|dckr_[po]at_[\w-]{20,}/,
  Artifactory: /AKCp[A-Za-z\d]{60,}|cmVmdGtu[A-Za-z\d]{50,}/,
  'Model hosts': /(?:hf_|gsk_|r8_|xai-|pplx-|tvly-|fw_)[A-Za-z\d]{24,}|(?:nvapi-|pcsk_|lsv2_)[\w-]{30,}/,
  Mail: /SG\.[\w-]{16,32}\.[\w-]{16,}|key-[a-f\d]{32,}|[a-f\d]{32}-us\d+|xkeysib-[\w-]{60,}|re_[A-Za-z\d]{8}_[A-Za-z\d]{20,}/,
  Twilio: /SK[a-f\d]{32,}/,
  Commerce: /shp(?:at|ca|pa|ss)_[A-Fa-f\d]{32,}|sq0(?:atp|csp)-[\w-]{22,}|EAA[A-Za-z\d]{60,}/,
  Hosting:
    /do[opr]_v1_[a-f\d]{40,}|(?:nfp_|rnd_|vc[pki]_|sbp_)[A-Za-z\d]{24,}|(?:HRKU-|fo1_|tskey-)[\w-]{24,}|fm2_[\w+/=]{40,}/,
  Databases: /dapi[a-f\d]{32,}|(?:pscale_(?:tkn|pw|oauth)_|sb_secret_)[\w-]{20,}/,
  Vaults:
    /hv[sbr]\.[\w-]{24,}|dp\.(?:pt|st|sa|ct)\.[\w.-]{30,}|ops_eyJ[\w+/=]{40,}|[A-Za-z\d]{14}\.atlasv1\.[\w=-]{40,}/,
  age: /AGE-SECRET-KEY-1[A-Z\d]{40,}/,
  Monitoring: /(?:sntry[su]_|glsa_|glc_)[\w+/=]{30,}|NRAK-[A-Z\d]{27,}|(?:sq[apu]_|phx_)[A-Za-z\d]{40,}/,
  Workspaces:
    /(?:lin_api_|ntn_|secret_)[A-Za-z\d]{36,}|(?:figd_|ATATT3|PMAK-)[\w=-]{30,}|pat[A-Za-z\d]{14}\.[a-f\d]{64,}/,
  Telegram: /(?:bot)?\d{8,10}:AA[\w-]{30,}/,
  Discord: /[MNO][\w-]{23,27}\.[\w-]{6}\.[\w-]{27,}/,
  'JSON Web Tokens': /eyJ[\w-]{8,}(?:\.[\w-]{2,}={0,2}){1,4}/,
  'Password hashes': /\$(?:2[aby]|argon2i?d?|apr1|[56y])\$[\w$./+=,]{20,}[\w/=]/,
  Wallets: /[xyz]prv[A-Za-z\d]{100,}/,
};

const shapes = Object.values(PREFIXED).map((shape) => shape.source);

export const VENDOR_TOKENS: SecretRule[] = [
  {
    pattern: pattern('g', /(?:(?<![\w-])|(?<=\\[nt]|%3D|%20))/, `(?<secret>${shapes.join('|')})`),
    // Hyphenated lower-case words, such as `sk-learn-compatible-estimators`, are a name and not a token.
    measure: whole((token) => /[A-Z\d]/.test(token) || !/-[a-z]{2,12}-[a-z]{2,12}(?:-|$)/.test(token)),
  },
  // A token that is joined to a name, as in a file name, is found only by prefixes that no word ends with.
  { pattern: /(?<=[_-])(?<secret>(?:gh[pousr]_|AKIA|AIza|sk_live_|sk-ant-|sk-proj-|xox[bp]-|glpat-)[\w-]{16,})/g },
  {
    pattern:
      /(?:hooks\.slack\.com\/(?:services|workflows|triggers)|discord(?:app)?\.com\/api\/webhooks)\/(?<secret>[\w/-]{20,})/g,
  },
];

/** Issuers' prefixes with their lengths. One number in ten passes Luhn, so timestamps and ids need this too. */
const ISSUED = /^(?:4\d{12}(?:\d{3}){0,2}|(?:5[0-8]|2[2-7]|35|6\d)\d{14}|62\d{15,17}|3[47]\d{13}|3[068]\d{12})$/;

function passesLuhn(digits: string): boolean {
  const sum = [...digits].reverse().reduce((total, digit, place) => {
    const value = Number(digit) * (1 + (place % 2));
    return total + (value > 9 ? value - 9 : value);
  }, 0);
  return sum % 10 === 0;
}

export const PAYMENT_CARDS: SecretRule[] = [
  {
    pattern:
      /(?<![\w/-]|\d\.)(?<secret>\d{13,19}|\d{4}(?<gap>[ .\u00a0-])(?:\d{4}\k<gap>\d{4}\k<gap>\d{4}|\d{6}\k<gap>\d{4,5}))(?![\w]|[.-]\d)/g,
    measure: whole((number) => {
      const digits = number.replace(/\D/g, '');
      return ISSUED.test(digits) && passesLuhn(digits);
    }),
  },
];
