import { pattern, type SecretRule, whole } from './rule.ts';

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
    // `sk-learn-compatible-estimators` is a name.
    measure: whole((token) => /[A-Z\d]/.test(token) || !/-[a-z]{2,12}-[a-z]{2,12}(?:-|$)/.test(token)),
  },
  // Joined to a name, as in a file's: only prefixes that no word ends with.
  { pattern: /(?<=[_-])(?<secret>(?:gh[pousr]_|AKIA|AIza|sk_live_|sk-ant-|sk-proj-|xox[bp]-|glpat-)[\w-]{16,})/g },
  {
    pattern:
      /(?:hooks\.slack\.com\/(?:services|workflows|triggers)|discord(?:app)?\.com\/api\/webhooks)\/(?<secret>[\w/-]{20,})/g,
  },
];
