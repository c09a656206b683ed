import { CARD_LENGTH } from '../../src/contract/card-words.ts';
import { DoryError } from '../../src/contract/errors.ts';
import { onSecondScreen, typedCard } from '../recovery-card.ts';
import { cardText } from '../render/keys.ts';
import { askAsChosen } from './approving.ts';
import type { GuidePage, PromptOption, Visit } from './screen.ts';
import { recoveryStep } from './steps.ts';

const LATER: PromptOption = { value: 'later', label: 'Later' };
const NEW: PromptOption = { value: 'show', label: 'Show it to me now' };
const UNCONFIRMED: PromptOption[] = [
  { value: 'type', label: 'Confirm the one that I wrote down' },
  { value: 'show', label: 'Show me a new one' },
];
const AGAIN: PromptOption[] = [
  { value: 'type', label: 'Type its words again' },
  { value: 'show', label: 'Show it to me again' },
];

async function issue(visit: Visit): Promise<string> {
  const { card_id, words } = await askAsChosen(visit, 'recovery reissue', {});
  return cardText(card_id, words ?? []);
}

function show({ screen }: Visit, card: string): Promise<unknown> {
  return onSecondScreen(() => {
    screen.prompts.intro('Dory');
    screen.prompts.note(card, 'Your recovery card', { format: String });
    return screen.answer(screen.prompts.text({ message: 'Press Enter when you have written them down' }));
  });
}

async function isTypedBack({ screen, session }: Visit): Promise<boolean> {
  const words = await onSecondScreen(() => {
    screen.prompts.intro('Dory');
    screen.tell('message', `Type the ${CARD_LENGTH} words of your recovery card, to check your copy.`);
    return typedCard('│  ');
  });
  if (words) await session.client.ask('card confirm', { words });
  return words !== null;
}

/** Offers the recovery card while the sources are being read. If the person puts it off, it is listed as owed. */
export const cardPage: GuidePage = async (visit) => {
  const { screen, session } = visit;
  const { card: state } = await session.client.ask('recovery manifest', {});
  if (state === 'confirmed') return;
  screen.tell(
    'message',
    'If this machine or its key is lost, only a recovery card opens your memory. It is a list of words to keep on paper. Whoever has them can read everything, and approve as you.',
  );
  let card: string | undefined;
  for (;;) {
    const options = [...(card ? AGAIN : state === 'issued' ? UNCONFIRMED : [NEW]), LATER];
    const chosen = await screen.answer(screen.prompts.select({ message: 'Your recovery card', options }));
    if (chosen === LATER.value) break;
    try {
      if (chosen === 'show') {
        card ??= await issue(visit);
        await show(visit, card);
      }
      if (await isTypedBack(visit))
        return screen.tell('success', 'The recovery card is confirmed. Keep it away from this machine.');
    } catch (error) {
      // A cancelled prompt ends the guide here as anywhere else.
      if (!(error instanceof DoryError) || error.code === 'HUMAN_ACTION_REQUIRED') throw error;
      screen.tell('warn', error.message);
    }
  }
  visit.owed.push(...(await recoveryStep(visit)).flatMap(({ owed }) => owed ?? []));
};
