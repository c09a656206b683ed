import { asDoryError, type DoryError } from '../contract/errors.ts';
import type { Answer, Input } from '../contract/verb-table.ts';
import { Wait } from '../contract/waiting.ts';
import type { Client } from './client.ts';
import { whenChanged } from './home-changes.ts';
import { ANSWER_MS, socketFault } from './probe.ts';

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
