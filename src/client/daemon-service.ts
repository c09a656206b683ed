import type { Answer } from '../contract/verb-table.ts';
import type { Paths } from '../platform/paths.ts';
import { Service } from '../platform/service.ts';
import type { Client } from './client.ts';
import { startDaemon, stopDaemon } from './daemon-process.ts';

/** Hands the daemon to the service manager, and returns once it answers. It runs afterwards even if that fails. */
export async function installService(paths: Paths, client: Client): Promise<Answer<'daemon install'>> {
  const service = new Service(paths);
  service.requireRoom();
  const changed = service.state.state !== 'installed';
  let deferred: string | null = null;
  try {
    if (changed) {
      await stopDaemon(paths, client);
      deferred = await service.install();
    }
  } finally {
    await startDaemon(paths, client);
  }
  const { reason, ...state } = service.state;
  return { ...state, changed, reason: deferred ?? reason };
}

export async function uninstallService(paths: Paths, client: Client): Promise<Answer<'daemon uninstall'>> {
  const service = new Service(paths);
  const changed = service.uninstall();
  if (changed) await stopDaemon(paths, client);
  return { ...service.state, changed };
}
