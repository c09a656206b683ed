import { existsSync } from 'node:fs';
import { DoryError, personRuns } from '../contract/errors.ts';
import type { Diagnosis } from '../contract/repairs.ts';
import type { Paths } from '../platform/paths.ts';
import { Service } from '../platform/service.ts';
import { type Client, socketFault } from './client.ts';
import { installService, startDaemon, stopDaemon } from './daemon-process.ts';

/**
 * Finds the smallest repair that makes a daemon answer: having it listen again, starting it or, at worst, restarting
 * it.
 */
export async function diagnoseSocket(paths: Paths, client: Client): Promise<Diagnosis> {
  const error = await socketFault(client);
  if (!error) return { found: 'doryd answers on its socket.', actions: [] };
  const { message: found, details } = error.body;
  const start = (): Promise<unknown> => startDaemon(paths, client);
  if (details.cause === 'forbidden' || error.body.class !== 'daemon_unreachable') throw error;
  if (error.code === 'DAEMON_OTHER_BUILD' || details.cause === 'timeout') {
    const actions = ['Stop doryd, by force if it hangs.', 'Start the installed doryd.'];
    return { found, actions, mend: () => stopDaemon(paths, client).then(start) };
  }
  if (details.cause === 'socket_deleted')
    return { found, actions: ['Have the running doryd make its socket again.'], mend: start };
  const onboard = (): never => {
    const remediation = [personRuns('install', 'onboard')];
    throw new DoryError('NOT_ONBOARDED', 'Dory has no store yet, so there is nothing to repair.', { remediation });
  };
  return {
    found,
    actions: ['Start doryd, which makes a new socket.'],
    mend: existsSync(paths.store) ? start : onboard,
  };
}

export function diagnoseService(paths: Paths, client: Client): Diagnosis {
  const { state, manager, file, reason } = new Service(paths).state;
  const found = reason ?? `${manager} starts this doryd at login.`;
  if (state === 'installed' || state === 'unavailable' || state === 'other_home') return { found, actions: [] };
  const actions = [`Write ${file} and the launcher that it starts.`, `Stop doryd, and have ${manager} start it.`];
  return { found, actions, mend: () => installService(paths, client) };
}
