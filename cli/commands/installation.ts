import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { shutDown, undoSetups } from '../../src/assistants/removal.ts';
import { installService, startDaemon, stopDaemon, uninstallService } from '../../src/client/daemon-process.ts';
import { asDoryError, DoryError } from '../../src/contract/errors.ts';
import type { Answer } from '../../src/contract/verb-table.ts';
import type { INSTALLATION_VERBS } from '../../src/contract/verbs/installation.ts';
import { readUpdate } from '../../src/platform/update-record.ts';
import { askWithApproval } from '../approval.ts';
import { waitFor } from '../onboarding/step.ts';
import { answerOf, type CliSession, type Command, type Commands } from '../session.ts';
import { unlockIfLocked } from './keys.ts';

const ERASING_MS = 60_000;

async function keepingMemory(session: CliSession): Promise<Answer<'uninstall'>> {
  const { paths, client } = session;
  const undone = undoSetups(paths);
  let projections = 0;
  const unknown: string[] = [];
  try {
    // Only the store knows where the projections are, so the daemon must run to remove them.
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

const uninstallCommand: Command<'uninstall'> = async (session, { erase }) => {
  const done = await (erase ? erasing : keepingMemory)(session);
  const answer = answerOf('uninstall', done);
  if (done.left.length === 0) return { answer };
  return { answer, error: new DoryError('OPERATION_REFUSED', 'Not all could be undone. Mend that and run it again.') };
};

export const update: Command<'update'> = async (session, { from }) => {
  const isFile = from !== undefined && !/^[a-z+]+:/i.test(from);
  await askWithApproval(session, 'update', { from: isFile ? resolve(from.replace(/^~(?=\/)/, homedir())) : from });
  if (session.interactive) session.tell('Backed up. Installing, which can take a few minutes; Dory answers meanwhile.');
  const ended = await waitFor(
    Infinity,
    () => readUpdate(session.paths),
    ({ state }) => state !== 'running',
  );
  const answer = answerOf('update', ended);
  if (ended.state === 'done') return { answer };
  const message =
    ended.state === 'failed' && ended.stage === 'restart'
      ? 'The update failed half way. Run `dory doctor`.'
      : `The update failed, and Dory ${ended.from_version} stays in place.`;
  return { answer, error: new DoryError('UPDATE_FAILED', message, { details: { stage: ended.stage } }) };
};

export const INSTALLATION_COMMANDS: Commands<
  keyof Omit<typeof INSTALLATION_VERBS, `network ${string}`> | `daemon ${'start' | 'stop' | 'restart'}`
> = {
  update,
  'update status': async ({ paths }) => ({ answer: answerOf('update status', readUpdate(paths)) }),
  uninstall: uninstallCommand,
  'daemon install': async ({ paths, client }) => ({
    answer: answerOf('daemon install', await installService(paths, client)),
  }),
  'daemon uninstall': async ({ paths, client }) => ({
    answer: answerOf('daemon uninstall', await uninstallService(paths, client)),
  }),
  'daemon start': async ({ paths, client }) => ({ answer: answerOf('daemon start', await startDaemon(paths, client)) }),
  'daemon stop': async ({ paths, client }) => ({ answer: answerOf('daemon stop', await stopDaemon(paths, client)) }),
  async 'daemon restart'({ paths, client }) {
    await stopDaemon(paths, client);
    return { answer: answerOf('daemon restart', await startDaemon(paths, client)) };
  },
};
