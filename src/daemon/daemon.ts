import { rmSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { Custody } from '../custody/custody.ts';
import type { Clock } from '../platform/clock.ts';
import { VERSION } from '../platform/package-files.ts';
import type { Paths } from '../platform/paths.ts';
import { answerFrame } from './dispatch.ts';
import { claimHome } from './home.ts';
import type { Services } from './services.ts';
import { listen } from './socket.ts';

export interface Daemon {
  /** Those of this moment: unlocking, rotating the key and restoring each replace them. */
  readonly services: Services;
  stop(): Promise<void>;
}

/** Opens the store and answers on the socket. `onStopped` is called once all is closed, whoever asked for that. */
export async function startDaemon(paths: Paths, clock: Clock, onStopped: () => void = () => {}): Promise<Daemon> {
  const release = claimHome(paths);
  let stopListening: (() => Promise<void>) | undefined;
  let stopping: Promise<void> | undefined;
  const stop = (): Promise<void> => {
    stopping ??= (async () => {
      await stopListening?.();
      await custody.stop();
      custody.services.log.note('stopped');
      rmSync(paths.pid, { force: true });
      release();
      onStopped();
    })();
    return stopping;
  };
  const custody = new Custody(paths, clock, answerFrame, () => void stop());
  try {
    // First, so that a daemon in a long migration can be waited for, or ended.
    writeFileSync(paths.pid, `${process.pid}\n`);
    await custody.start();
    try {
      stopListening = await listen(paths.socket, (frame, cancel) => custody.answer(frame, cancel));
    } catch (error) {
      await custody.stop();
      throw error;
    }
  } catch (error) {
    await rm(paths.pid, { force: true }).catch(() => {});
    release();
    throw error;
  }
  custody.services.log.note('started', { version: VERSION, pid: process.pid });
  return {
    get services() {
      return custody.services;
    },
    stop,
  };
}
