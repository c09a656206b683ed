export const REDACTED = '[secret]';

export interface SecretRule {
  /** The pattern must be global and take linear time, and a match must end with its `secret` group. */
  pattern: RegExp;
  /** How many leading characters of `secret` are a credential, 0 for none. All of them when left out. */
  measure?: (secret: string, found: Secret) => number;
}

export interface Secret {
  groups: Record<string, string | undefined>;
  /** What follows on the same line, cut short. */
  rest: string;
}

/** A refused value may hold the start of another match. Only a short one is read again, which keeps time linear. */
const LONGEST_REREAD = 200;

export function redact(text: string, { pattern, measure }: SecretRule): string {
  let kept = '';
  let copied = 0;
  pattern.lastIndex = 0;
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
    const groups = match.groups ?? {};
    const secret = groups.secret ?? '';
    const end = pattern.lastIndex;
    const start = end - secret.length;
    const rest = text.slice(end, end + 100).split(/[\r\n]/, 1)[0] ?? '';
    const length = secret.startsWith(REDACTED) ? 0 : (measure?.(secret, { groups, rest }) ?? secret.length);
    if (length > 0) {
      kept += text.slice(copied, start) + REDACTED;
      copied = start + length;
    }
    if (secret.length <= LONGEST_REREAD) pattern.lastIndex = Math.max(start + length, match.index + 1);
  }
  return kept + text.slice(copied);
}

/** A `measure` for a credential that is the whole value or none of it. */
export function whole(test: (secret: string, found: Secret) => boolean): NonNullable<SecretRule['measure']> {
  return (secret, found) => (test(secret, found) ? secret.length : 0);
}

/** Joins the parts of a long pattern. */
export function pattern(flags: string, ...parts: (RegExp | string)[]): RegExp {
  return new RegExp(parts.map((part) => (typeof part === 'string' ? part : part.source)).join(''), flags);
}
