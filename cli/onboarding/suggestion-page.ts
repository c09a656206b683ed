import { counted } from '../../src/contract/plain-text.ts';
import { approvesByTouch } from '../approval.ts';
import { provenPassphrase } from './approval-page.ts';
import { filedBy } from './requests.ts';
import { type GuidePage, lineText } from './screen.ts';

const OFFERED = 5;

/** Offers the likeliest few. None is ticked, and one that is passed over stays a suggestion. */
export const suggestionPage: GuidePage = async (visit) => {
  const { screen, session } = visit;
  const { client } = session;
  const { suggestions } = await client.ask('suggestion list', { all: true, limit: OFFERED });
  const ids = await screen.choose(
    'You said these to an assistant. Which should every new conversation in its project be told?',
    suggestions.map((each) => ({ value: each.id, label: lineText(each) })),
  );
  if (ids.length === 0) return;
  const passphrase = (await approvesByTouch(session)) ? undefined : await provenPassphrase(visit);
  const filed = await filedBy(session, client.ask('suggestion accept', { ids }));
  await client.ask('approver sign', { intents: filed.map(({ intent }) => intent), passphrase });
  screen.tell('success', `Accepted ${counted(ids.length, 'statement')}.`);
};
