import { rmSync, writeFileSync } from 'node:fs';
import type { Clock } from '../platform/clock.ts';
import type { Paths } from '../platform/paths.ts';
import { VERSION } from '../platform/version.ts';
import { Store } from '../store/store.ts';
import { storeKey } from '../store/store-key.ts';
import { answerFrame } from './dispatch.ts';
import { claimHome } from './home.ts';
import { closeServices, openServices, type Services, startJobs } from './services.ts';
import { listen } from './socket.ts';

export interface Daemon {
  services: Services;
  stop(): Promise<void>;
}

/** Opens the store and answers on the socket. `onStopped` is called once all is closed, whoever asked for that. */
export async function startDaemon(paths: Paths, clock: Clock, onStopped: () => void = () => {}): Promise<Daemon> {
  const release = claimHome(paths);
  try {
    let stopping: Promise<void> | undefined;
    const stop = (): Promise<void> => {
      stopping ??= (async () => {
        await stopListening();
        await closeServices(services);
        services.log.note('stopped');
        rmSync(paths.pid, { force: true });
        release();
        onStopped();
      })();
      return stopping;
    };
    const services = openServices(paths, clock, new Store(paths.store, storeKey(paths)), () => void stop());
    writeFileSync(paths.pid, `${process.pid}\n`);
    const stopListening = await listen(paths.socket, (frame, cancel) => answerFrame(services, frame, cancel));
    services.log.note('started', { version: VERSION, pid: process.pid });
    startJobs(services);
    return { services, stop };
  } catch (error) {
    release();
    throw error;
  }
}
