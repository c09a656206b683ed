import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { DoryError } from '../../src/contract/errors.ts';
import { readUpdate } from '../../src/platform/update-record.ts';
import { askWithApproval } from '../approval.ts';
import { waitFor } from '../onboarding/step.ts';
import { answerOf, type Command } from './command.ts';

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
