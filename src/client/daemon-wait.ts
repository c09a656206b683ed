import { asDoryError, type DoryError } from '../contract/errors.ts';
import type { Answer, Input } from '../contract/verb-table.ts';
import { Wait } from '../contract/waiting.ts';
import type { Client } from './client.ts';
import { whenChanged } from './home-changes.ts';

type Goal = NonNullable<Input<'wait daemon'>['until']>;

interface Seen {
  /** The goals that hold. */
  states: Goal[];
  word: string;
  error?: DoryError;
}

const ANSWER_MS = 5000;

async function look(client: Client): Promise<Seen> {
  let answers = false;
  try {
    answers = (await client.ask('daemon status', {}, ANSWER_MS)).running;
    await client.ask('status', {}, ANSWER_MS);
    return { states: ['running', 'ready'], word: 'ready' };
  } catch (failure) {
    const error = asDoryError(failure);
    const { cause } = error.body.details;
    if (answers) return { states: ['running'], word: error.code === 'STORE_LOCKED' ? 'locked' : 'closed', error };
    if (cause === 'stale_socket' || cause === 'not_running') return { states: ['stopped'], word: 'stopped', error };
    return { states: [], word: error.code === 'DAEMON_OTHER_BUILD' ? 'another_build' : 'not_answering', error };
  }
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
