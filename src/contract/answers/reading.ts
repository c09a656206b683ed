import { z } from 'zod';
import { EFFORTS } from '../labels.ts';
import { shownConversation } from './conversations.ts';
import { entity, entityName } from './entities.ts';
import { atom, count, line, reach, said, sharing, time, verdict, words } from './fields.ts';

const delivery = z.object({
  ref: z.string(),
  at: time,
  assistant: z.string(),
  route: z.string(),
  verb: z.string(),
});

const score = z.int().min(0).max(3);

export const READING_ANSWERS = {
  'dory-cli-json/2': z.object({
    disclosure_ref: z.string(),
    entity: entity.optional().describe('The entity that was opened'),
    ...shownConversation.partial().shape,
    lines: z.array(line),
    opened: z
      .object({ handle: z.string(), outline: z.string().nullable().describe('The link to its conversation') })
      .optional()
      .describe('The line that was opened'),
    entities: z.array(entityName).optional().describe('Those that an opened line names'),
    notice: z.string().optional().describe('Why nothing new can be said to anyone, while the model is not ready'),
    effort: z.enum(EFFORTS).optional().describe('What ran: less than was asked for while a model is missing'),
    reach,
  }),
  'dory-cli-brain/1': z.object({
    disclosure_ref: z.string(),
    atoms: z.array(atom.extend(verdict.partial().shape)),
    next_cursor: z.string().nullable(),
    for: z.string().nullable(),
    reach,
  }),
  'dory-cli-why/1': z.object({
    ...atom.partial().shape,
    atom_id: z.string(),
    for: z.string().describe('Whose verdict this is: the caller, or the assistant of --for'),
    ...verdict.shape,
    scores: z.object({ longevity: score, reuse: score, impact: score, uniqueness: score }).optional(),
    superseded_by: z.string().nullable().optional().describe('The latest atom in reach that replaces it'),
    supersedes: z.array(z.string()).optional().describe('The atoms in reach that it replaces'),
    labelled_by: z.string().nullable().optional(),
    verdicts: z.array(verdict.extend({ assistant: z.string() })),
    rule_ids: z.array(z.string()).optional().describe('With --reveal: the rules that cover it'),
    earlier_version: z.string().nullable().optional().describe('With --reveal: the atom whose words this one corrects'),
    later_version: z.string().nullable().optional().describe('With --reveal: the correction that stands in its place'),
    undoable: words(['labels', 'words', 'sever'])
      .nullable()
      .optional()
      .describe('With --reveal: the change that `correct --undo` would take back'),
    disclosure_ref: z.string().nullable(),
    reach,
  }),
  'dory-cli-scope/1': z.object({
    ...sharing.shape,
    rules: count,
    sealed_projects: count.describe('Those closed to it from the working folder'),
    atoms: count.describe('Without --reveal, only those that the caller can hear too'),
    withheld: z.record(z.string(), count).nullable().describe('With --reveal: counts by reason'),
    reach,
  }),
  'dory-cli-explain/1': z.object({
    delivery: delivery.nullable(),
    question: said.nullable(),
    lines: z.array(atom.extend(verdict.shape)).describe("With the recipient's verdict as it would be now"),
    disclosure_ref: z.string().nullable(),
    reach,
  }),
  'dory-cli-ledger/1': z.object({
    entries: z.array(delivery.extend({ atom_ids: z.array(z.string()), question: said.nullable() })),
    next_cursor: z.string().nullable(),
    reach,
  }),
  'dory-cli-ledger-verify/1': z.object({
    ok: z.literal(true),
    entries: count,
    epochs: count.describe('One, and one more for each restore'),
    lost_in_restores: count.describe('Records that were in no backup when a damaged ledger was replaced'),
  }),
};
