import type { SUGGESTION_ANSWERS } from '../../src/contract/answers/suggestions.ts';
import { counted } from '../../src/contract/plain-text.ts';
import type { Answer } from '../../src/contract/verb-table.ts';
import { day, paragraphs, type Renderers, reachLine, wrapped } from './layout.ts';

type Listed = Answer<'suggestion list'>;

const NONE = {
  open: 'Dory has nothing to suggest.',
  standing: 'No statement of yours is said unasked.',
  dismissed: 'You have dismissed nothing.',
};
const NEXT = {
  open: '`dory suggestion accept <id>...` has them said unasked, and `dory suggestion dismiss <id>...` turns them down.',
  standing: '`dory correct <id> --text "…"` rewords one, and `dory suggestion dismiss <id>` withdraws it.',
  dismissed: '`dory suggestion accept <id>` has one said after all.',
};
const WIDTH = 96;

/** Words are quoted and indented, so that they cannot pass for another suggestion. */
function suggestionText({
  id,
  kind,
  project,
  said_at,
  text,
  review,
  conversations,
  correction,
}: Listed['suggestions'][number]): string {
  const notes = [
    kind,
    review === 'everywhere' ? 'everywhere' : project,
    day(said_at),
    review === 'accepted' && review,
    conversations > 1 && `said in ${conversations} conversations`,
    correction && 'a correction',
  ];
  const words = wrapped(`"${text.replace(/\s+/g, ' ')}"`, WIDTH).replace(/^/gm, '  ');
  return `${id}  ${notes.filter(Boolean).join(', ')}\n${words}`;
}

export const SUGGESTION_RENDERERS: Renderers<keyof typeof SUGGESTION_ANSWERS> = {
  'dory-cli-suggestions/1': ({ state, suggestions, more, reach }) =>
    paragraphs(
      ...suggestions.map(suggestionText),
      more && '`--limit` shows more.',
      suggestions.length > 0 ? NEXT[state] : NONE[state],
      reachLine(reach),
    ),
  'dory-cli-suggestion/1': ({ review, ids }) =>
    review === 'dismissed'
      ? `Dismissed ${counted(ids.length, 'statement')}. Recall still finds what is dismissed.`
      : `Accepted ${counted(ids.length, 'statement')}${review === 'everywhere' ? ' for every project' : ''}.`,
};
