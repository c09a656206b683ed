import { counted } from '../../src/contract/plain-text.ts';
import { askAsChosen } from './approving.ts';
import { type GuidePage, lineText } from './screen.ts';

const OFFERED = 5;

/** Offers the likeliest few. None is ticked, and one that is passed over stays a suggestion. */
export const suggestionPage: GuidePage = async (visit) => {
  const { screen, session } = visit;
  const { suggestions } = await session.client.ask('suggestion list', { all: true, limit: OFFERED });
  const ids = await screen.choose(
    'You said these to an assistant. Which should every new conversation in its project be told?',
    suggestions.map((each) => ({ value: each.id, label: lineText(each) })),
  );
  if (ids.length === 0) return;
  await askAsChosen(visit, 'suggestion accept', { ids });
  screen.tell('success', `Accepted ${counted(ids.length, 'statement')}.`);
};
