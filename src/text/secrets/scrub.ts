import { ASSIGNMENTS } from './assignments.ts';
import { PAYMENT_CARDS } from './cards.ts';
import { CONNECTIONS } from './connections.ts';
import { PRIVATE_KEYS } from './private-keys.ts';
import { PROSE } from './prose.ts';
import { redact } from './rule.ts';
import { VENDOR_TOKENS } from './vendor-tokens.ts';

/** Those that know a credential's whole shape go first, so that a looser rule cannot cut one in two. */
const RULES = [...PRIVATE_KEYS, ...VENDOR_TOKENS, ...PAYMENT_CARDS, ...CONNECTIONS, ...ASSIGNMENTS, ...PROSE];

/** Replaces each credential with `[secret]` and leaves the rest verbatim. */
export function scrubSecrets(text: string): string {
  const scrubbed = RULES.reduce(redact, text);
  // Removing a long token can bring a keyword within reach of another value.
  return scrubbed === text ? text : scrubSecrets(scrubbed);
}
