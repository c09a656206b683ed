import { chmodSync, mkdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { DoryError, systemCode } from '../contract/errors.ts';
import type { Clock } from '../platform/clock.ts';
import { VERSION } from '../platform/package-files.ts';
import type { Paths } from '../platform/paths.ts';
import { openSqlite } from '../store/sqlite.ts';
import { Lifecycle } from './lifecycle.ts';
import type { Services, ShutServices } from './services.ts';
import { listen } from './socket.ts';

function prepare(home: string): void {
  try {
    mkdirSync(home, { recursive: true, mode: 0o700 });
    if (statSync(home).uid !== process.geteuid?.()) throw Object.assign(new Error(), { code: 'another user owns it' });
    chmodSync(home, 0o700);
  } catch (error) {
    if (['EROFS', 'ENOSPC'].includes(systemCode(error))) throw error;
    throw new DoryError('HOME_UNUSABLE', `${home} cannot be the Dory home (${systemCode(error)}).`);
  }
}

/**
 * Makes the home private and takes its lock, and returns what releases it. The lock is SQLite's, which the kernel
 * drops with the process, so a crash leaves none behind.
 */
function claimHome(paths: Paths): () => void {
  prepare(paths.home);
  const lock = openSqlite(paths.lock);
  try {
    lock.exec('PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE');
  } catch (error) {
    lock.close();
    if (systemCode(error) !== 'SQLITE_BUSY') throw error;
    throw new DoryError('DAEMON_ALREADY_RUNNING', `Another doryd is already running in ${paths.home}.`);
  }
  return () => void lock.close();
}

export interface Daemon {
  /** Those of this moment: unlocking, rotating the key and restoring each replace them. */
  readonly services: Services | ShutServices;
  /** Shuts a store in which damage was met, so that it can be restored. */
  shutDamaged(): void;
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
      await lifecycle.stop();
      lifecycle.services.log.note('stopped');
      rmSync(paths.pid, { force: true });
      release();
      onStopped();
    })();
    return stopping;
  };
  const lifecycle = new Lifecycle(paths, clock, () => void stop());
  try {
    // First, so that a daemon in a long migration can be waited for, or ended.
    writeFileSync(paths.pid, `${process.pid}\n`);
    await lifecycle.start();
    try {
      stopListening = await listen(paths.socket, (frame, cancel) => lifecycle.answer(frame, cancel));
    } catch (error) {
      await lifecycle.stop();
      throw error;
    }
  } catch (error) {
    await rm(paths.pid, { force: true }).catch(() => {});
    release();
    throw error;
  }
  lifecycle.services.log.note('started', { version: VERSION, pid: process.pid });
  return {
    get services() {
      return lifecycle.services;
    },
    shutDamaged: () => lifecycle.shutDamaged(),
    stop,
  };
}
