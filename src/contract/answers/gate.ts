import { z } from 'zod';
import { count, reach, said, sharing, time, withholdings, words } from './fields.ts';

const rule = z.object({
  rule_id: z.string(),
  kind: words(['atom', 'name', 'domain']),
  atom_id: z.string().nullable(),
  domain: z.string().nullable(),
  for: z.string().nullable().describe('Null for all assistants'),
  added_by: z.string(),
  added_at: time,
});
export type RuleRow = z.infer<typeof rule>;

const project = z.object({
  project_id: z.string(),
  sealed: z.boolean(),
  sealed_by: z.string().nullable().describe('The sealed project that holds this one, and so seals it'),
});

export const GATE_ANSWERS = {
  'dory-cli-permissions/1': z.object({ assistants: z.array(sharing) }),
  'dory-cli-permissions-set/1': sharing.extend({ warnings: z.array(z.string()) }),
  'dory-cli-rule/1': rule.extend({ in_force: z.boolean() }),
  'dory-cli-rules/1': z.object({
    rules: z.array(
      rule.extend({
        name: said.nullable(),
        aliases: z.array(said).nullable().describe('With --reveal: the other names that it has taken in'),
        forms: z
          .array(said)
          .nullable()
          .describe('With --reveal: the spellings that a name rule covers, each also inflected and inside identifiers'),
        atoms: z.number().int().nullable().describe('With --reveal: how many atoms it covers'),
      }),
    ),
    reach,
  }),
  'dory-cli-project/1': project,
  'dory-cli-projects/1': z.object({
    projects: z.array(project.extend({ name: z.string().nullable(), path: z.string().nullable() })),
    reach,
  }),
  'dory-cli-correction/1': z.object({
    atom_id: z.string(),
    change: words(['severed', 'relabelled', 'replaced', 'undone']),
    rule_id: z.string().nullable(),
    replacement_id: z.string().nullable(),
    undo: z.array(z.string()).nullable().describe("The argv that takes it back; the person's to run"),
    still: words(['severed', 'never_say'])
      .nullable()
      .describe('After an undo: what else keeps the atom from being said'),
  }),
  'dory-cli-labelled/1': z.object({
    atoms: count.describe('How many were named'),
    changed: count.describe('How many of them now have your labels'),
    copies: count.describe('How many others have the same words, and took the stricter labels too'),
    ruled: count.describe('How many kept a label that a never-say rule names'),
    withheld: withholdings.describe('How many of those named are now kept from whom'),
  }),
  'dory-cli-relabel/1': z.object({ loosened: count }),
  'dory-cli-forget/1': z.object({
    erased: count,
    questions_erased: count,
    backups_holding: z
      .array(z.string())
      .describe('The ids of the backups in the Dory home that could not be rewritten, and still hold it'),
    backups_purged: z.array(z.string()),
    bundles_holding: z
      .array(z.string())
      .describe('The ids of the bundles of kept sandboxes that had been told it, and whose files may hold it'),
    bundles_purged: z.array(z.string()),
  }),
  'dory-mcp-note/1': z.object({ noted: z.literal(true) }),
};
