import { homedir } from 'node:os';
import { join, resolve, sep } from 'node:path';
import { DoryError } from '../contract/errors.ts';

export interface Paths {
  home: string;
  socket: string;
  lock: string;
  pid: string;
  log: string;
  store: string;
  key: string;
  /** The key before a rotation, until that is finished. */
  previousKey: string;
  /** The Keychain items of earlier keys that have yet to be deleted. */
  retiredKeys: string;
  cards: string;
  backups: string;
  machineBackups: string;
  /** A backup that is about to take the store's place. */
  restored: string;
  setAside: string;
  ledgerHead: string;
  models: string;
  /** The folder in which setup records what it wrote. */
  receipts: string;
}

// macOS allows 103 and Linux 107. Node 20 would silently bind a shortened path.
const LONGEST_SOCKET_PATH = 103;

export function doryPaths(env: NodeJS.ProcessEnv = process.env): Paths {
  const home = resolve(env.DORY_HOME || join(env.HOME || homedir(), '.dory'));
  const socket = join(home, 'doryd.sock');
  const bytes = Buffer.byteLength(socket);
  if (bytes > LONGEST_SOCKET_PATH) {
    throw new DoryError(
      'SOCKET_PATH_TOO_LONG',
      `The socket path is too long: ${socket} has ${bytes} bytes, and the limit is ${LONGEST_SOCKET_PATH}.`,
      { hint: 'Set DORY_HOME to a shorter path.' },
    );
  }
  return {
    home,
    socket,
    lock: join(home, 'doryd.lock'),
    pid: join(home, 'doryd.pid'),
    log: join(home, 'doryd.log'),
    store: join(home, 'store.db'),
    key: join(home, 'store.key'),
    previousKey: join(home, 'store.key.previous'),
    retiredKeys: join(home, 'store.key.retired'),
    cards: join(home, 'recovery.json'),
    backups: join(home, 'backups'),
    machineBackups: join(home, 'machine-backups'),
    restored: join(home, 'store.restored'),
    setAside: join(home, 'store.set-aside'),
    ledgerHead: join(home, 'ledger.head'),
    receipts: join(home, 'setup'),
    models: resolve(env.DORY_MODELS || join(home, 'models')),
  };
}

/** Whether `path` is `folder` or lies below it. Both must be absolute and normalised. */
export function isWithin(path: string, folder: string): boolean {
  return path === folder || path.startsWith(folder.endsWith(sep) ? folder : folder + sep);
}
