// Waiting for the daemon to change state, and following its events across restarts.
import { existsSync, watch } from 'node:fs';
import { connect } from 'node:net';
import { dirname } from 'node:path';
import type { Answers } from '../contract/answers/index.ts';
import { asDoryError, type DoryError } from '../contract/errors.ts';
import type { Answer, Input } from '../contract/verb-table.ts';
import { Wait } from '../contract/waiting.ts';
import { ANSWER_MS, Client, socketFault } from './client.ts';

/**
 * The condition is also checked this often, because a watch can be refused and macOS drops changes made just as one
 * begins.
 */
const BACKSTOP_MS = 2000;
/** These files change with every disclosure, which affects nothing that is waited for here. */
const BUSY_FILES = /^(store\.db|ledger\.head)/;

/** Calls `wake` when the home changes or appears, and when the daemon ends. Returns what stops that. */
function observe(socket: string, wake: () => void): () => void {
  let folder = dirname(socket);
  while (!existsSync(folder)) folder = dirname(folder);
  const timer = setTimeout(wake, BACKSTOP_MS);
  // A killed daemon changes no file, but its connections close.
  const line = connect(socket).on('error', () => {});
  line.on('connect', () => line.on('close', wake).resume());
  let watcher: ReturnType<typeof watch> | undefined;
  try {
    watcher = watch(folder, (_event, name) => BUSY_FILES.test(name ?? '') || wake()).on('error', wake);
  } catch {}
  return () => {
    clearTimeout(timer);
    line.destroy();
    watcher?.close();
  };
}

/** True once the condition holds, false if the signal comes first. It is asked again whenever the home changes. */
export async function whenChanged(
  socket: string,
  holds: () => boolean | Promise<boolean>,
  signal: AbortSignal,
): Promise<boolean> {
  for (;;) {
    let wake = (): void => {};
    const woken = new Promise<void>((resolve) => {
      wake = resolve;
    });
    const stop = observe(socket, wake);
    signal.addEventListener('abort', wake);
    try {
      if (await holds()) return true;
      if (signal.aborted) return false;
      await woken;
    } finally {
      signal.removeEventListener('abort', wake);
      stop();
    }
  }
}

type Goal = NonNullable<Input<'wait daemon'>['until']>;

interface Seen {
  /** The goals that hold. */
  states: Goal[];
  word: string;
  error?: DoryError;
}

async function look(client: Client): Promise<Seen> {
  const fault = await socketFault(client);
  if (fault) {
    const { cause } = fault.body.details;
    if (cause === 'stale_socket' || cause === 'not_running')
      return { states: ['stopped'], word: 'stopped', error: fault };
    return { states: [], word: 'not_answering', error: fault };
  }
  const error = await client.ask('status', {}, ANSWER_MS).then(() => null, asDoryError);
  if (!error) return { states: ['running', 'ready'], word: 'ready' };
  return { states: ['running'], word: error.code === 'STORE_LOCKED' ? 'locked' : 'shut', error };
}

export async function waitForDaemon(
  client: Client,
  target: 'daemon' | 'engine',
  { until = 'running', timeout }: Input<'wait daemon'>,
): Promise<Answer<'wait daemon'>> {
  const wait = new Wait(target, until, timeout);
  let seen: Seen | undefined;
  const holds = async (): Promise<boolean> => {
    seen = await look(client);
    return seen.states.includes(until);
  };
  const patience = new AbortController();
  const giveUp = (): void => patience.abort();
  const timer = setTimeout(giveUp, wait.ms);
  client.cancel?.addEventListener('abort', giveUp);
  try {
    if (await whenChanged(client.socket, holds, patience.signal)) return wait.reached();
  } finally {
    clearTimeout(timer);
    client.cancel?.removeEventListener('abort', giveUp);
  }
  if (seen?.error?.code === 'DAEMON_OTHER_BUILD') throw seen.error;
  throw wait.timedOut(seen?.word ?? '', ...(until === 'stopped' ? [] : (seen?.error?.body.remediation ?? [])));
}

type Event = Answers['dev.dory.event/1'];

function gap(missed: number, { schema, version, seq, at }: Event): Event {
  return { schema, version, seq: seq - 1, at, level: 'incident', event: 'events missed', facts: { missed } };
}

/**
 * The latest events and then each new one, over restarts of the daemon, until `stop`. The next request is made only
 * when the reader wants more, so the daemon never keeps anything for a slow one.
 */
export async function* followEvents(
  client: Client,
  { after, limit }: Input<'events'>,
  stop: AbortSignal,
): AsyncGenerator<Event> {
  let page = await client.ask('events', { after, limit });
  const following = new Client(client.socket, client.caller, stop);
  const next = async (): Promise<boolean> => {
    try {
      page = await following.ask('events next', { after: page.next_after });
      return true;
    } catch (failure) {
      // A daemon that is down or busy may come back.
      const { code, class: kind } = asDoryError(failure).body;
      if (code === 'DAEMON_UNREACHABLE' || kind === 'transient') return false;
      throw failure;
    }
  };
  do {
    if (page.missed > 0 && page.events[0]) yield gap(page.missed, page.events[0]);
    yield* page.events;
  } while (!stop.aborted && ((await next()) || (await whenChanged(client.socket, next, stop))));
}
