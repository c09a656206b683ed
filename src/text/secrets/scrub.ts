import { ASSIGNMENTS } from './assignments.ts';
import { CONNECTIONS } from './connections.ts';
import { askedIn, type Context, givenIn, scrubBySurroundings } from './context.ts';
import { PAYMENT_CARDS, PRIVATE_KEYS, VENDOR_TOKENS } from './known-shapes.ts';
import { LOGINS } from './logins.ts';
import { PROSE } from './prose.ts';
import { redact } from './rule.ts';

/** Raise it whenever the scrubber finds more, so that what is stored is scrubbed again. */
export const SCRUBBER_VERSION = 2;

/** The rules that know a credential's whole shape go first, so that a looser rule cannot cut one in two. */
const RULES = [...PRIVATE_KEYS, ...VENDOR_TOKENS, ...PAYMENT_CARDS, ...CONNECTIONS, ...ASSIGNMENTS, ...PROSE];

/**
 * The first pass, over a whole message or document. Stored passages were cut from its result and are known again by
 * it, so a change here would make them new ones. A new rule belongs in `scrubPassage`.
 */
export function scrubUncut(text: string): string {
  const scrubbed = RULES.reduce(redact, text);
  // Removing a long token can bring a keyword within reach of another value.
  return scrubbed === text ? text : scrubUncut(scrubbed);
}

/** The second pass, over a passage in its surroundings. Also gives the context for the next passage of its message. */
export function scrubPassage(text: string, title: string | null, context: Context): [string, Context] {
  const [scrubbed, next] = scrubBySurroundings(LOGINS.reduce(redact, text), title, context);
  if (scrubbed === text) return [text, { ...context, ...next }];
  const [settled] = scrubPassage(scrubUncut(scrubbed), title, context);
  return [settled, { ...context, ...next, given: givenIn(text, settled, context.given) }];
}

/** The context for the message after this one. Only an assistant's reply asks for something. */
export function afterMessage(text: string, isReply: boolean, context: Context): Context {
  return { ...context, asked: isReply ? askedIn(text) : undefined };
}

/** Replaces each credential with `[secret]` and leaves the rest verbatim. */
export function scrubSecrets(text: string, context: Context = {}): string {
  return scrubPassage(scrubUncut(text), null, context)[0];
}
