import { z } from 'zod';
import { count, line, reach, said, time, words } from './fields.ts';

/** The sections of the standing capsule. The first four hold tasks. The last stands alone, after a failed command. */
const PARTS = [
  'hold',
  'active',
  'interrupted',
  'archive',
  'stopped',
  'decision',
  'lesson',
  'pinned',
  'person',
  'preference',
  'project',
  'general',
  'note',
  'fix',
] as const;
export type Part = (typeof PARTS)[number];

const stopped = z.object({
  by: z.string().nullable().describe('The assistant that stopped the task; null for the person'),
  at: time.nullable(),
});
const outcome = words(['done', 'dropped', 'set_aside']);

export const standingState = z.object({
  holds: count.describe('All that the caller may hear of, which can be more than are listed'),
  entries: z.array(
    z.object({
      part: words(PARTS),
      atom_ids: z.array(z.string()),
      detail_ids: z.array(z.string()).describe("A hold's reason, the latest request within a task, or an outcome"),
      ...stopped.partial().shape,
      outcome: outcome.optional(),
    }),
  ),
});
export type StandingState = z.infer<typeof standingState>;

const task = line.extend({ more: z.array(line).describe('The rest of a long request, and corrections of it') });
const underWay = task.extend({ latest_request: line.nullable() }).nullable();

const question = z.object({
  question_id: z.string(),
  for: z.string().describe('The assistant whose capsule it feeds, or `all`'),
  pinned_by: z.string(),
  pinned_at: time,
});
export type QuestionRow = z.infer<typeof question>;

export const CONTINUITY_ANSWERS = {
  'dory-capsule/1': z.object({
    disclosure_ref: z.string(),
    lines: z.array(line),
    state: standingState,
    reach,
  }),
  'dory-cli-task/1': z.object({
    disclosure_ref: z.string(),
    recorded_as: z.string().nullable().describe('`person`, or the assistant in whose name the change was kept'),
    status_line: z.string(),
    holds: z.array(task.extend({ ...stopped.shape, reason: line.nullable() })),
    active: underWay,
    interrupted: underWay.describe("The person's task, while an assistant's own is the active one"),
    decisions: z.array(line),
    lessons: z.array(line),
    archive: z.array(task.extend({ ...stopped.shape, outcome })),
    reach,
  }),
  'dory-cli-question/1': question.extend({ pinned: z.boolean() }),
  'dory-cli-questions/1': z.object({
    questions: z.array(question.extend({ question: said.nullable().describe("Null for another caller's") })),
    reach,
  }),
};
