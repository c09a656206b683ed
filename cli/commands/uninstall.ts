import { existsSync } from 'node:fs';
import { shutDown, undoSetups } from '../../src/assistants/removal.ts';
import { startDaemon } from '../../src/client/daemon-process.ts';
import { asDoryError, DoryError } from '../../src/contract/errors.ts';
import type { Answer } from '../../src/contract/verb-table.ts';
import { askWithApproval } from '../approval.ts';
import { waitFor } from '../onboarding/step.ts';
import type { CliSession } from '../session.ts';
import { answerOf, type Command } from './command.ts';
import { unlockIfLocked } from './keys.ts';

const ERASING_MS = 60_000;

async function keepingMemory(session: CliSession): Promise<Answer<'uninstall'>> {
  const { paths, client } = session;
  const undone = undoSetups(paths);
  let projections = 0;
  const unknown: string[] = [];
  try {
    // Only the store knows where they are.
    if (existsSync(paths.store)) {
      await startDaemon(paths, client);
      await unlockIfLocked(session);
      ({ projections } = await client.ask('uninstall', {}));
    }
  } catch (error) {
    unknown.push(`Projections, if there are any: ${asDoryError(error).message}`);
  }
  await shutDown(paths, client, undone);
  return {
    ...undone,
    left: [...undone.left, ...unknown],
    projections,
    erased: false,
    kept: existsSync(paths.store),
    home: paths.home,
  };
}

async function approvedErasure(session: CliSession): Promise<Answer<'uninstall'>> {
  await startDaemon(session.paths, session.client);
  await unlockIfLocked(session);
  return askWithApproval(session, 'uninstall', { erase: true });
}

async function erasing(session: CliSession): Promise<Answer<'uninstall'>> {
  const { paths } = session;
  if (!existsSync(paths.store)) return keepingMemory(session);
  const answer = await approvedErasure(session).catch((error: unknown) => {
    if (error instanceof DoryError && /^(STORE_(?!LOCKED)|NOT_ONBOARDED)/.test(error.code))
      error.body.hint = `Nobody can approve here. To erase it all the same, run \`dory uninstall\` and delete ${paths.home}.`;
    throw error;
  });
  const erased = await waitFor(Date.now() + ERASING_MS, () => !existsSync(paths.store), Boolean);
  return erased
    ? answer
    : { ...answer, erased, kept: true, left: [...answer.left, `The store in ${paths.home} is still there.`] };
}

export const uninstallCommand: Command<'uninstall'> = async (session, { erase }) => {
  const done = await (erase ? erasing : keepingMemory)(session);
  const answer = answerOf('uninstall', done);
  if (done.left.length === 0) return { answer };
  return { answer, error: new DoryError('OPERATION_REFUSED', 'Not all could be undone. Mend that and run it again.') };
};
