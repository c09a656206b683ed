// The guide asks for the passphrase at its first approval, and signs the person's later choices with the same one.
import { DoryError } from '../../src/contract/errors.ts';
import type { Answer, DaemonVerb, Input } from '../../src/contract/verb-table.ts';
import { approvesByTouch } from '../approval.ts';
import { filedBy } from './requests.ts';
import type { Visit } from './screen.ts';

/** The passphrase, asked for until it is right unless this run has it already. Touch ID needs none. */
export async function provenPassphrase({ screen, session }: Visit): Promise<string | undefined> {
  if (await approvesByTouch(session)) return undefined;
  while (session.provenPassphrase === undefined) {
    const passphrase = await screen.answer(
      screen.prompts.password({
        message: 'Your passphrase, to approve (Ctrl-C declines)',
        validate: (typed) => (typed?.trim() ? undefined : 'Type the passphrase that you chose for Dory.'),
      }),
    );
    try {
      await session.client.ask('approver enrol', { passphrase });
      session.provenPassphrase = passphrase;
    } catch (error) {
      if (!(error instanceof DoryError) || !['PASSPHRASE_WRONG', 'APPROVER_BACKOFF'].includes(error.code)) throw error;
      screen.tell('warn', error.message);
    }
  }
  return session.provenPassphrase;
}

/** Files and signs what the person has just chosen in the guide, and gives its answer. */
export async function askAsChosen<Name extends DaemonVerb>(
  visit: Visit,
  verb: Name,
  input: Input<Name>,
): Promise<Answer<Name>> {
  const { client } = visit.session;
  const passphrase = await provenPassphrase(visit);
  const intents = (await filedBy(visit.session, client.ask(verb, input))).map(({ intent }) => intent);
  try {
    return (await client.ask('approver sign', { intents, passphrase })).approved[0]?.answer as Answer<Name>;
  } catch (error) {
    await Promise.allSettled(intents.map((intent) => client.ask('approve decline', { intent })));
    throw error;
  }
}
