import { chmodSync, mkdirSync, statSync } from 'node:fs';
import { DoryError, systemCode } from '../contract/errors.ts';
import type { Paths } from '../platform/paths.ts';
import { openSqlite } from '../store/sqlite.ts';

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
export function claimHome(paths: Paths): () => void {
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
