import { z } from 'zod';
import { LANE_KINDS } from '../choices.ts';
import { atom, count, said, sharing, time, words } from './fields.ts';

const lane = z.object({
  lane_id: z.string(),
  kind: words(LANE_KINDS),
  url: z.string(),
  model: z.string(),
  has_key: z.boolean(),
  connected_at: time,
  disconnected_at: time.nullable(),
  budget_tokens: count,
  spent_tokens: count.describe('With what is reserved for calls under way'),
  left_tokens: count,
});
export type LaneRow = z.infer<typeof lane>;

export const LANE_ANSWERS = {
  'dory-cli-lane/1': z.object({
    lane: lane.extend({ sharing: sharing.shape.sharing, topics: sharing.shape.topics }).nullable(),
    improving: z.boolean(),
    earlier: z.array(lane).describe('The lanes before it, so that the time of a disclosure says which was told'),
  }),
  'dory-cli-improve/1': z.object({
    run_id: z.string().nullable().describe('Null when there was nothing to read'),
    read: count.describe('Statements that the lane read and answered'),
    failed: count.describe('Statements without a usable reply, which stay in the backlog'),
    facts: count,
    dropped: z
      .object({ unquoted: count, unsupported: count, redundant: count })
      .describe('Facts whose quote is not in the statement, that go beyond their quote, or that add nothing'),
    tokens_spent: count,
    left_tokens: count,
    remaining: count.describe('Statements still in the backlog'),
    stopped: words(['done', 'limit', 'budget', 'interrupted']),
  }),
  'dory-cli-ask/1': z.object({
    outcome: words(['answered', 'uncited', 'nothing_found', 'no_lane']),
    answer: said.nullable().describe("The model's words; null unless one of its quotes is in what it was sent"),
    citations: z.array(atom.extend({ quote: said })),
    citations_dropped: count.describe('Quotes that are in nothing that it was sent'),
    lines: z.array(atom).describe('All that the lane was sent; without a lane, the best matches'),
    model: z.string().nullable(),
    tokens_spent: count,
    disclosure_ref: z.string(),
  }),
};
