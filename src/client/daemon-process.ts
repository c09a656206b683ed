import { spawn, spawnSync } from 'node:child_process';
import { lstatSync, utimesSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { DoryError, type ErrorBody } from '../contract/errors.ts';
import type { Answer } from '../contract/verb-table.ts';
import { livePid, pidFileBeside, pidOnFile } from '../platform/daemon-pid.ts';
import type { Paths } from '../platform/paths.ts';
import { signal } from '../platform/processes.ts';
import { commandOf } from '../platform/programs.ts';
import { Service } from '../platform/service.ts';
import { ANSWER_MS, type Client } from './client.ts';
import { whenChanged } from './waiting.ts';

const RESTORE_MS = 3000;

/**
 * Has a daemon whose socket was deleted listen again. It touches the file that the daemon watches: a signal could
 * reach another program that has the pid by now. Where there is a socket, or no daemon, it does nothing.
 */
export async function restoreSocket(socket: string): Promise<void> {
  const settled = (): boolean =>
    livePid(socket) === null || lstatSync(socket, { throwIfNoEntry: false })?.isSocket() === true;
  if (settled()) return;
  try {
    utimesSync(pidFileBeside(socket), new Date(), new Date());
  } catch {
    return;
  }
  await whenChanged(socket, settled, AbortSignal.timeout(RESTORE_MS));
}

type DaemonState = Answer<'daemon status'>;

const START_MS = 60_000;
const STOP_MS = 10_000;
const POLL_MS = 15;
/** If the service has not brought the daemon up by then, it is started directly, which also shows why it fails. */
const SERVICE_MS = 3000;

/** A socket that is still deleted after `restoreSocket` has no daemon behind it, whatever the pid file says. */
const NOBODY = ['not_running', 'stale_socket', 'socket_deleted'];

function causeOf(error: unknown): unknown {
  return error instanceof DoryError ? error.body.details.cause : undefined;
}

/** The daemon's state, or null when nothing listens on the socket. */
async function running(client: Client): Promise<DaemonState | null> {
  try {
    return await client.ask('daemon status', {}, ANSWER_MS);
  } catch (error) {
    if ([...NOBODY, 'closed'].includes(causeOf(error) as string)) return null;
    throw error;
  }
}

/** Starts doryd detached. `failure` is set if it exits, from the error that it printed. */
function launch(paths: Paths): { failure?: DoryError; release(answering?: number | null): void } {
  const child = spawn(...commandOf('doryd'), {
    cwd: '/',
    detached: true,
    stdio: ['ignore', 'ignore', 'pipe'],
    env: { ...process.env, DORY_HOME: paths.home, DORY_MODELS: paths.models },
  });
  const launched: ReturnType<typeof launch> = {
    release(answering) {
      // If another daemon answers, this child is killed: it may not have tried the lock yet, and would come up after
      // the next stop.
      if (answering && answering !== child.pid) child.kill('SIGKILL');
      child.stderr.destroy();
      child.unref();
    },
  };
  let printed = '';
  child.stderr.on('data', (chunk) => {
    printed += chunk;
  });
  child.on('close', (code, signal) => {
    const report = /^\{"error":.*$/m.exec(printed)?.[0];
    launched.failure = report
      ? DoryError.fromBody((JSON.parse(report) as { error: ErrorBody }).error)
      : new DoryError('INTERNAL', `doryd ended as it started (${signal ?? code}). Run doryd to see why.`);
  });
  return launched;
}

/** Starts the daemon unless one is running, and returns once it answers. */
export async function startDaemon(paths: Paths, client: Client): Promise<DaemonState> {
  let launched: ReturnType<typeof launch> | undefined;
  let state: DaemonState | null = null;
  let launchAt: number | undefined;
  await restoreSocket(paths.socket);
  try {
    for (const began = performance.now(); performance.now() - began < START_MS; await setTimeout(POLL_MS)) {
      state = await running(client);
      if (state) return state;
      launchAt ??= performance.now() + (new Service(paths).start() ? SERVICE_MS : 0);
      // The daemon that holds the lock is opening, and will answer; or closing, and will make room.
      if (launched?.failure?.code === 'DAEMON_ALREADY_RUNNING') {
        if (performance.now() - began > STOP_MS) break;
        launched = undefined;
      }
      if (launched?.failure) throw launched.failure;
      if (performance.now() >= launchAt) launched ??= launch(paths);
    }
    throw new DoryError('DAEMON_NOT_READY', 'doryd was started and is still opening its store.');
  } finally {
    launched?.release(state?.pid);
  }
}

function isDoryd(pid: number): boolean {
  const { stdout } = spawnSync('ps', ['-ww', '-o', 'args=', '-p', String(pid)], { encoding: 'utf8' });
  return /[/=]doryd(\.cjs)?$/m.test(stdout ?? '');
}

/**
 * Stops the daemon, and returns once it has closed its store. One that hangs is killed, which is safe because every
 * acknowledged write is on disk.
 */
export async function stopDaemon(paths: Paths, client: Client): Promise<DaemonState> {
  const stopped = { running: false, pid: null, version: null };
  let pid: number | null;
  let patience = STOP_MS;
  let asked = true;
  await restoreSocket(paths.socket);
  try {
    ({ pid } = await client.ask('daemon shutdown', {}, ANSWER_MS));
  } catch (error) {
    pid = pidOnFile(paths.socket);
    // A timeout shows that a daemon holds the socket, so the pid on file is its own and may be killed at once.
    if (causeOf(error) === 'timeout') patience = 0;
    else if (![...NOBODY, 'closed'].includes(causeOf(error) as string)) throw error;
    // A daemon without a socket may still be opening, migrating or closing its store, so it is signalled instead.
    else if (!pid || !isDoryd(pid) || !signal(pid, 'SIGTERM')) return stopped;
    else asked = false;
  }
  for (
    const began = performance.now();
    pid && pidOnFile(paths.socket) === pid && signal(pid, 0);
    await setTimeout(POLL_MS)
  ) {
    if (!asked && !isDoryd(pid)) break;
    if (performance.now() - began >= patience && signal(pid, 'SIGKILL')) break;
  }
  // The daemon removes the pid file just before it exits. This wait is bounded because a parent that reaps no children
  // keeps the pid for ever.
  for (let tries = 0; pid && tries < 20 && signal(pid, 0); tries++) await setTimeout(POLL_MS);
  return stopped;
}

/**
 * Hands the daemon to the service manager, and returns once it answers. The daemon is running afterwards even if
 * installing fails.
 */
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
