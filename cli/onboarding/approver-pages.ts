import { DoryError } from '../../src/contract/errors.ts';
import { SHORTEST_PASSPHRASE } from '../../src/contract/verbs/consent.ts';
import { confirmCard, issueCard } from '../recovery-card.ts';
import type { GuidePage } from './screen.ts';
import { recoveryStep } from './steps.ts';

const choosePassphrase: GuidePage = async ({ screen, session: { client } }) => {
  screen.tell(
    'message',
    'Dory asks for a passphrase before it reads or says anything more. Only the recovery card can reset it. Never give it to an assistant.',
  );
  const validate = (typed = ''): string | undefined =>
    [...typed.trim()].length < SHORTEST_PASSPHRASE ? `It needs at least ${SHORTEST_PASSPHRASE} characters.` : undefined;
  for (;;) {
    const passphrase = await screen.answer(
      screen.prompts.password({ message: 'New passphrase', validate, clearOnError: true }),
    );
    if (passphrase === (await screen.answer(screen.prompts.password({ message: 'The passphrase again' }))))
      return void (await client.ask('approver enrol', { passphrase, terminal: true }));
    screen.tell('warn', 'The two differ.');
  }
};

export const approverPage: GuidePage = async (visit) => {
  const { screen, session } = visit;
  for (;;) {
    const { approver, enclave_obstacle } = await session.client.ask('approver status', {});
    if (approver !== 'none') return;
    if (enclave_obstacle !== null) {
      if (process.platform === 'darwin') screen.tell('warn', `Touch ID cannot be used. ${enclave_obstacle}`);
      return choosePassphrase(visit);
    }
    screen.tell(
      'message',
      'Dory asks for Touch ID, or your login password, before it reads or says anything more. Try it now.',
    );
    await session.client.ask('approver enrol', {}).catch(async (error: unknown) => {
      if (!(error instanceof DoryError) || !/^(PRESENCE_|PROMPT_BUSY)/.test(error.code)) throw error;
      screen.tell('warn', error.message);
      if (!(await screen.answer(screen.prompts.confirm({ message: 'Try again?' })))) throw error;
    });
  }
};

/** Offers the recovery card while the sources are being read. If the person puts it off, it is listed as owed. */
export const cardPage: GuidePage = async (visit) => {
  const { screen, session } = visit;
  const { card } = await session.client.ask('recovery manifest', {});
  if (card === 'confirmed') return;
  screen.tell(
    'message',
    'If this machine or its key is lost, only a recovery card opens your memory. It is a list of words to keep on paper.',
  );
  const choices = [
    ...(card === 'issued' ? [{ value: 'confirm', label: 'Confirm the one that I wrote down' }] : []),
    { value: 'issue', label: card === 'issued' ? 'Show me a new one' : 'Show it to me now' },
    { value: 'later', label: 'Later' },
  ];
  const chosen = await screen.answer(screen.prompts.select({ message: 'Your recovery card', options: choices }));
  if (chosen === 'issue')
    screen.tell('message', 'The card is as strong as your approval, so showing it asks for that once more.');
  try {
    if (chosen !== 'later' && (await (chosen === 'issue' ? issueCard : confirmCard)(session)))
      return screen.tell('success', 'The recovery card is confirmed. Keep it away from this machine.');
  } catch (error) {
    if (!(error instanceof DoryError)) throw error;
    screen.tell('warn', error.message);
  }
  visit.owed.push(...(await recoveryStep(visit)).flatMap(({ owed }) => owed ?? []));
};
