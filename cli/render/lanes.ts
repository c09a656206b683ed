import type { AtomRow } from '../../src/contract/answers/fields.ts';
import type { Answers } from '../../src/contract/answers/index.ts';
import type { LANE_ANSWERS } from '../../src/contract/answers/lanes.ts';
import { LANE } from '../../src/contract/assistants.ts';
import { attribution } from '../../src/contract/capsule-text.ts';
import { sharingText } from '../../src/contract/gate-words.ts';
import { counted } from '../../src/contract/plain-text.ts';
import { day, dayAndTime, facts, paragraphs, type Renderers, table } from './layout.ts';

const STOPS: Record<Answers['dory-cli-improve/1']['stopped'], string | null> = {
  done: null,
  limit: 'It stopped at --limit.',
  budget: 'It stopped where the next call would have passed what you approved. `dory lane budget` raises the budget.',
  interrupted: 'It was interrupted.',
};

const UNANSWERED: Record<Answers['dory-cli-ask/1']['outcome'], string> = {
  answered: '',
  uncited: 'The model gave no answer that quotes your memory. It was sent this:',
  nothing_found: 'Nothing that the lane may hear matches, so it was not asked. `dory recall --reveal` searches all.',
  no_lane: 'No language model is connected (see `dory lane connect`), so there are only matches.',
};

function quotations(rows: (AtomRow & { quote?: string })[]): string | false {
  const cells = rows.map((row) => [row.atom_id, day(row.said_at), `${attribution(row)}: "${row.quote ?? row.text}"`]);
  return rows.length > 0 && table(null, cells);
}

export const LANE_RENDERERS: Renderers<keyof typeof LANE_ANSWERS> = {
  'dory-cli-lane/1': ({ lane, improving, earlier }) =>
    paragraphs(
      lane
        ? facts([
            ['Model', `${lane.model} (${lane.kind})`],
            ['Address', `${lane.url}${lane.has_key ? ', with an API key' : ''}`],
            ['May be sent', sharingText({ assistant: LANE, ...lane })],
            ['Tokens', `${lane.spent_tokens} of ${lane.budget_tokens} spent, ${lane.left_tokens} left`],
            ['Now', improving && 'distilling'],
          ])
        : 'No language model is connected, so no text goes to one.',
      earlier.length > 0 &&
        table(
          ['EARLIER LANE', 'FROM', 'UNTIL', 'TOKENS', 'MODEL'],
          earlier.map((each) => [
            each.url,
            dayAndTime(each.connected_at),
            each.disconnected_at && dayAndTime(each.disconnected_at),
            each.spent_tokens,
            each.model,
          ]),
        ),
    ),

  'dory-cli-improve/1'({ run_id, read, failed, facts: kept, dropped, tokens_spent, left_tokens, remaining, stopped }) {
    if (run_id === null) return 'There is nothing to distil: the lane has read all that it may hear.';
    const drops = [
      dropped.unquoted > 0 && `${dropped.unquoted} without a true quote`,
      dropped.unsupported > 0 && `${dropped.unsupported} going beyond the quote`,
      dropped.redundant > 0 && `${dropped.redundant} adding nothing`,
    ];
    return paragraphs(
      facts([
        ['Read', `${counted(read, 'statement')}${failed > 0 ? `; ${failed} more got no usable reply` : ''}`],
        ['Kept', counted(kept, 'fact')],
        ['Dropped', drops.filter(Boolean).join(', ')],
        ['Tokens', `${tokens_spent} spent, ${left_tokens} left`],
        ['Still to read', remaining > 0 && counted(remaining, 'statement')],
      ]),
      STOPS[stopped],
      kept > 0 && `See them with \`dory log --run ${run_id}\`, or take them back with \`dory revert ${run_id}\`.`,
    );
  },

  'dory-cli-ask/1': ({ outcome, answer, citations, citations_dropped, lines, model, tokens_spent }) =>
    answer === null
      ? paragraphs(
          UNANSWERED[outcome],
          quotations(lines),
          outcome === 'no_lane' && lines.length === 0 && 'Nothing matches.',
        )
      : paragraphs(
          table(null, [['Answer', answer]]),
          quotations(citations),
          citations_dropped > 0 && `Left out: ${counted(citations_dropped, 'quote')} that the model made up.`,
          `Written by ${model}, for ${counted(tokens_spent, 'token')}. The quotes are checked, and its reading of them is not.`,
        ),
};
