import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** The daemon watches this file, and looks after its socket when it is touched. */
export function pidFileBeside(socket: string): string {
  return join(dirname(socket), 'doryd.pid');
}

/** The pid that the daemon wrote when it started, or null if there is no such file. */
export function pidOnFile(socket: string): number | null {
  try {
    return Number(readFileSync(pidFileBeside(socket), 'utf8')) || null;
  } catch {
    return null;
  }
}

/** The pid on file, if a process has it. After a crash that may be another program's, so never signal it. */
export function livePid(socket: string): number | null {
  const pid = pidOnFile(socket) ?? 0;
  try {
    return pid > 0 && process.kill(pid, 0) ? pid : null;
  } catch {
    return null;
  }
}
