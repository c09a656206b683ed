import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { startDaemon } from '../../src/client/daemon-process.ts';
import { anyoneRuns, DoryError, personRuns } from '../../src/contract/errors.ts';
import { localDay } from '../../src/contract/plain-text.ts';
import type { Answer } from '../../src/contract/verb-table.ts';
import { SHORTEST_PASSPHRASE } from '../../src/contract/verbs/consent.ts';
import { askWithApproval, canApprove } from '../approval.ts';
import { pipedPassphrase, typedPassphrase } from '../passphrase.ts';
import { showNewCard, withCardWords } from '../recovery-card.ts';
import { answerOf, type CliSession, type Commands } from '../session.ts';

const TRIES = 3;

function leftAlone(): never {
  throw new DoryError('OPERATION_REFUSED', 'Nothing was typed, and nothing was changed.');
}

/**
 * Starts doryd if need be and asks for the state of its keys. A daemon that cannot open its store reports a failure as
 * it starts, but still answers this.
 */
async function reach(session: CliSession): Promise<Answer<'keys status'>> {
  const { paths, client } = session;
  const failure = await startDaemon(paths, client).catch((error: unknown) => error);
  return client.ask('keys status', {}).catch((error: unknown) => {
    throw failure instanceof DoryError ? failure : error;
  });
}

async function unlock(session: CliSession, { unlocked_by }: Answer<'keys status'>): Promise<Answer<'unlock'>> {
  const ask = (passphrase?: string): Promise<Answer<'unlock'>> => session.client.ask('keys unlock', { passphrase });
  if (unlocked_by === null) return ask();
  if (session.flags.passphraseStdin) return ask(await pipedPassphrase(session));
  if (unlocked_by === 'enclave') return ask();
  if (!session.interactive) {
    throw new DoryError('STORE_LOCKED', 'Only the person can unlock Dory, at a terminal or with --passphrase-stdin.', {
      remediation: [personRuns('install', 'unlock')],
    });
  }
  for (let tries = 1; ; tries++) {
    try {
      const passphrase = (await typedPassphrase('Passphrase to unlock Dory: ')) ?? leftAlone();
      const status = await ask(passphrase);
      session.provenPassphrase = passphrase;
      return status;
    } catch (error) {
      if (!(error instanceof DoryError) || error.code !== 'PASSPHRASE_WRONG' || tries === TRIES) throw error;
      session.tell(error.message);
    }
  }
}

/** Unlocks the store for a command that has just started doryd. Without the person at hand, it stays locked. */
export async function unlockIfLocked(session: CliSession): Promise<void> {
  const status = await session.client.ask('keys status', {});
  if (status.state === 'locked' && canApprove(session)) await unlock(session, status);
}

async function typedTwice(session: CliSession): Promise<string> {
  for (;;) {
    const passphrase = (await typedPassphrase('New passphrase: ')) ?? leftAlone();
    if ([...passphrase].length < SHORTEST_PASSPHRASE)
      session.tell(`It needs at least ${SHORTEST_PASSPHRASE} characters.`);
    else if (passphrase === (await typedPassphrase('The passphrase again: '))) return passphrase;
    else session.tell('The two differ.');
  }
}

async function newPassphrase(session: CliSession, { approver }: Answer<'card check'>): Promise<string | undefined> {
  if (session.flags.passphraseStdin) return pipedPassphrase(session);
  if (approver === 'enclave') return undefined;
  if (session.interactive) return typedTwice(session);
  throw new DoryError('CLI_USAGE', 'Give --passphrase-stdin, with the new passphrase on the line above the words.');
}

/** A piped passphrase was written before the backup's date was shown, so then the intent is only filed. */
async function accepted(session: CliSession): Promise<boolean> {
  try {
    await askWithApproval(session, 'backup accept', {}, { attended: session.interactive });
    return true;
  } catch (error) {
    // The restore itself has succeeded, and its answer says what is still owed.
    if (error instanceof DoryError) return false;
    throw error;
  }
}

/** Leaves a backup's id as it is, and makes anything else an absolute path. */
function located(backup: string | undefined): string | undefined {
  return backup === undefined || (/^bak_\w+$/.test(backup) && !existsSync(backup)) ? backup : resolve(backup);
}

/** With no store of the person's here, there is nobody to approve a restore. Onboarding would only make another store. */
async function refuseOnNewMachine({ paths, client }: CliSession, backup: string | undefined): Promise<void> {
  const status = await client.ask('approver status', {}).catch(() => null);
  if (status ? status.approver !== 'none' : existsSync(paths.store) || existsSync(paths.backups)) return;
  const file = backup?.startsWith('/') ? backup : '<file>';
  throw new DoryError(
    'NOT_ONBOARDED',
    'Dory is not set up here. On a new machine, your recovery card opens the backup.',
    {
      remediation: [personRuns('install', 'recovery', 'restore', '--from', file)],
    },
  );
}

export const KEY_COMMANDS: Commands<
  'unlock' | 'recovery reissue' | 'recovery confirm' | 'recovery restore' | 'backup verify' | 'backup restore'
> = {
  async unlock(session) {
    const status = await reach(session);
    if (status.state === 'locked') return { answer: answerOf('unlock', await unlock(session, status)) };
    // If the store is closed for a reason other than the lock, this request throws that reason.
    await session.client.ask('daemon status', {});
    return { answer: answerOf('unlock', status) };
  },

  'recovery reissue': async (session) => ({
    answer: session.interactive
      ? answerOf('recovery reissue', await showNewCard(session))
      : await askWithApproval(session, 'recovery reissue', {}),
  }),

  'recovery confirm': async (session) => ({
    answer: (await withCardWords(session, (words) => session.client.ask('card confirm', { words }))) ?? leftAlone(),
  }),

  async 'recovery restore'(session, { from }) {
    await reach(session);
    const answer = await withCardWords(session, async (words) => {
      const planned = await session.client.ask('card check', { words, from });
      const { backup_id, backup_created_at: taken } = planned;
      if (session.interactive)
        session.tell(`The card opens ${taken ? `backup ${backup_id} of ${localDay(taken)}` : 'the store'}.`);
      const passphrase = await newPassphrase(session, planned);
      return session.client.ask('card recover', { words, from, passphrase, terminal: session.interactive });
    });
    if (!answer) leftAlone();
    return { answer: { ...answer, awaits_approval: answer.awaits_approval && !(await accepted(session)) } };
  },

  async 'backup verify'({ client }, { backup }) {
    const answer = await client.ask('backup verify', { backup: located(backup) });
    if (answer.ok) return { answer };
    if (answer.backups.every(({ state }) => state !== 'damaged'))
      return { answer, error: new DoryError('RECOVERY_CARD_NEEDED', 'Not every backup could be opened to check it.') };
    const remediation = [anyoneRuns('install', 'backup', 'create')];
    return {
      answer,
      error: new DoryError('BACKUP_DAMAGED', 'A backup is damaged, and cannot be restored.', { remediation }),
    };
  },

  async 'backup restore'(session, { backup }) {
    if (canApprove(session) && existsSync(session.paths.home)) await reach(session);
    await refuseOnNewMachine(session, located(backup));
    try {
      return { answer: await askWithApproval(session, 'backup restore', { backup: located(backup) }) };
    } catch (error) {
      if (!(error instanceof DoryError) || error.code !== 'RECOVERY_CARD_NEEDED' || !canApprove(session)) throw error;
      const file = String(error.body.details.path);
      const adopted = await withCardWords(session, (words) => session.client.ask('backup adopt', { file, words }));
      return {
        answer: await askWithApproval(session, 'backup restore', { backup: (adopted ?? leftAlone()).backup_id }),
      };
    }
  },
};
