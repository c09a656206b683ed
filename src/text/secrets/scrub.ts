import { ASSIGNMENTS } from './assignments.ts';
import { CONNECTIONS } from './connections.ts';
import { PAYMENT_CARDS, PRIVATE_KEYS, VENDOR_TOKENS } from './known-shapes.ts';
import { PROSE } from './prose.ts';
import { redact } from './rule.ts';

/** The rules that know a credential's whole shape go first, so that a looser rule cannot cut one in two. */
const RULES = [...PRIVATE_KEYS, ...VENDOR_TOKENS, ...PAYMENT_CARDS, ...CONNECTIONS, ...ASSIGNMENTS, ...PROSE];

/** Replaces each credential with `[secret]` and leaves the rest verbatim. */
export function scrubSecrets(text: string): string {
  const scrubbed = RULES.reduce(redact, text);
  // Removing a long token can bring a keyword within reach of another value.
  return scrubbed === text ? text : scrubSecrets(scrubbed);
}
