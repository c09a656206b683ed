import { startDaemon, stopDaemon } from '../../src/client/daemon-process.ts';
import { installService, uninstallService } from '../../src/client/daemon-service.ts';
import type { INSTALLATION_VERBS } from '../../src/contract/verbs/installation.ts';
import { readUpdate } from '../../src/platform/update-record.ts';
import { answerOf, type Commands } from './command.ts';
import { uninstallCommand } from './uninstall.ts';
import { update } from './update.ts';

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
