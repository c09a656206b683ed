import { DoryError } from '../../src/contract/errors.ts';
import { SHORTEST_PASSPHRASE } from '../../src/contract/verbs/consent.ts';
import type { GuidePage } from './screen.ts';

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
