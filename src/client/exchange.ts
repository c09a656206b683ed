import { existsSync } from 'node:fs';
import { connect } from 'node:net';
import { dirname } from 'node:path';
import { anyoneRuns, DoryError, personRuns, systemCode } from '../contract/errors.ts';
import type { Reply, Request } from '../contract/wire.ts';
import { livePid } from '../platform/daemon-pid.ts';

const START = personRuns('install', 'daemon', 'start');

const CAUSES = {
  not_running: ['doryd is not running.', START],
  stale_socket: ['doryd is not running: its socket is stale, left by a daemon that did not stop cleanly.', START],
  socket_deleted: [
    'doryd is running without its socket: that was deleted, unless doryd is just stopping.',
    anyoneRuns('install', 'repair', 'socket', '--apply'),
  ],
  forbidden: ["This user, or this sandbox, may not open doryd's socket.", null],
  closed: ['doryd closed the connection before it answered.', START],
  timeout: ['doryd did not answer in time.', personRuns('install', 'daemon', 'restart')],
} as const;
type Cause = keyof typeof CAUSES;

const CAUSE_BY_CODE: Record<string, Cause> = {
  ENOENT: 'not_running',
  ENOTDIR: 'not_running',
  ECONNREFUSED: 'stale_socket',
  ENOTSOCK: 'stale_socket',
  EACCES: 'forbidden',
  EPERM: 'forbidden',
};

function unreachable(cause: Cause): DoryError {
  const [message, remedy] = CAUSES[cause];
  const remediation = remedy ? [remedy] : [];
  return new DoryError('DAEMON_UNREACHABLE', message, { remediation, details: { cause } });
}

function failureOf(error: unknown, path: string): DoryError {
  if (systemCode(error) === 'ENOENT' && livePid(path)) return unreachable('socket_deleted');
  if (systemCode(error) === 'ENOENT' && !existsSync(dirname(path))) {
    const particulars = { remediation: [personRuns('install', 'onboard')], details: { cause: 'not_running' } };
    return new DoryError('DAEMON_UNREACHABLE', 'doryd is not running: Dory is not set up yet.', particulars);
  }
  if (systemCode(error) === 'EAGAIN')
    return new DoryError('DAEMON_NOT_READY', 'doryd is too busy to take a connection.');
  return unreachable(CAUSE_BY_CODE[systemCode(error)] ?? 'closed');
}

/**
 * Sends one request and reads its reply. It is kept apart from `Client`, so that the hook can ask without loading the
 * verb table.
 */
export function exchange(path: string, request: Request, deadlineMs: number, cancel?: AbortSignal): Promise<Reply> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    const socket = connect(path);
    socket.setTimeout(deadlineMs).write(`${JSON.stringify(request)}\n`);
    const giveUp = (): void => {
      reject(unreachable('timeout'));
      socket.destroy();
    };
    if (cancel?.aborted) giveUp();
    cancel?.addEventListener('abort', giveUp);
    socket.on('timeout', giveUp).on('close', () => cancel?.removeEventListener('abort', giveUp));
    socket.on('error', (error) => reject(failureOf(error, path)));
    socket.on('close', () => reject(unreachable('closed')));
    socket.on('data', (chunk) => {
      chunks.push(chunk);
      if (chunk.at(-1) !== 10) return;
      socket.destroy();
      try {
        resolve(JSON.parse(Buffer.concat(chunks).toString()) as Reply);
      } catch {
        reject(new DoryError('DAEMON_OTHER_BUILD', "What answers on doryd's socket is not this build's daemon."));
      }
    });
  });
}
