import { z } from 'zod';
import { DOMAINS, FORMS, KINDS, REASONS, ROLES, TOPICS } from '../labels.ts';

/** A set of words that later releases may add to. The published schema lists them as examples. */
export function words<const Word extends string>(known: readonly Word[]): z.ZodEnum<{ [Each in Word]: Each }> {
  return z.enum(known).meta({ grows: true });
}

export const said = z.string().brand<'Said'>();

/** Memory text whose disclosure is on record. Only `say()` makes one. */
export type Said = z.infer<typeof said>;

export const time = z.string().meta({ format: 'date-time' });
export const count = z.int().nonnegative();
export const domain = z.enum(DOMAINS);
export const topics = z.array(words(TOPICS));
export const sharing = z.object({ assistant: z.string(), sharing: z.array(domain), topics });
export type Sharing = z.infer<typeof sharing>;

export type Reason = (typeof REASONS)[number];

export const withholding = z.object({
  reason: words(REASONS),
  from: z
    .array(z.string())
    .nullable()
    .describe('Of the assistants that hear anything, as if each worked in no project. Null for all'),
});
export type Withholding = z.infer<typeof withholding>;
export const withholdings = z.array(withholding.extend({ atoms: count }));

export const atom = z.object({
  atom_id: z.string(),
  text: said,
  kind: words(KINDS),
  status: words(['current', 'superseded', 'retired', 'unlabelled']),
  domain,
  topics,
  confidential: z.boolean().describe('It is said only in its own project'),
  role: z.enum(ROLES).describe('Who wrote the words'),
  form: words(FORMS).describe('What they are'),
  speaker: said.nullable(),
  said_at: time.nullable(),
  project: said.nullable(),
  corrects: z.string().nullable().describe("The atom that this assistant's note corrects"),
  evidence: z
    .object({ atom_id: z.string(), quote: said })
    .nullable()
    .describe('For a fact that a model distilled: the atom and the words that it rests on'),
  origin: z.object({
    source: z.string(),
    kind: z.string(),
    conversation: said.nullable(),
    ref: said.nullable(),
    title: said.nullable(),
  }),
  withheld: z.array(withholding).optional().describe('With --reveal: from whom it is kept, and why'),
});
export type AtomRow = z.infer<typeof atom>;

export const line = atom.extend({ handle: z.string() });
export type Line = z.infer<typeof line>;

export const verdict = z.object({ verdict: z.enum(['allowed', 'withheld']), reason: words(REASONS).nullable() });
export type Verdict = z.infer<typeof verdict>;

/** Names the reach to which a gated answer was limited. It does not depend on what was withheld. */
export const reach = sharing.extend({ revealed: z.boolean() });
export type ReachSummary = z.infer<typeof reach>;

/** The `schema` and `version` fields that the `dev.dory.*` answers carry beside their contract. */
export function versioned<const Name extends string>(
  name: Name,
): { schema: z.ZodLiteral<Name>; version: z.ZodLiteral<1> } {
  return { schema: z.literal(name), version: z.literal(1) };
}
