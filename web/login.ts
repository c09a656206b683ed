import { DoryError } from '../src/contract/errors.ts';
import type { Answer, DaemonVerb, Input } from '../src/contract/verb-table.ts';
import type { Reply } from '../src/contract/wire.ts';

/** The login is kept in this tab's own storage, so that a reload keeps it and closing the tab ends it. */
const KEY = 'dory login';

export const login = new EventTarget();

function post(path: string, token: string | null, body: object = {}, signal?: AbortSignal): Promise<Response | null> {
  const headers = { authorization: `Bearer ${token}` };
  return fetch(path, { method: 'POST', headers, body: JSON.stringify(body), signal }).catch(() => null);
}

function ended(): void {
  sessionStorage.clear();
  login.dispatchEvent(new Event('ended'));
}

/** Spends the link that the page was opened with, if any. Resolves with whether there is a login to try. */
export async function logIn(): Promise<boolean> {
  const link = /^#([\w-]{43})$/.exec(location.hash)?.[1];
  if (link) {
    history.replaceState(null, '', '/');
    const response = await post('/login', link);
    if (response?.ok) sessionStorage.setItem(KEY, (await response.json()).login);
  }
  return sessionStorage.getItem(KEY) !== null;
}

export async function logOut(): Promise<void> {
  await post('/logout', sessionStorage.getItem(KEY));
  ended();
}

/** The page's one way to the daemon: the same verbs as the command line's. */
export async function ask<Name extends DaemonVerb>(
  verb: Name,
  input: Input<Name>,
  signal?: AbortSignal,
): Promise<Answer<Name>> {
  const response = await post(`/ask/${verb.replaceAll(' ', '/')}`, sessionStorage.getItem(KEY), input, signal);
  signal?.throwIfAborted();
  if (response?.status === 401) ended();
  if (!response?.ok) throw new DoryError('DAEMON_UNREACHABLE', 'Dory did not answer.');
  const reply = (await response.json()) as Reply;
  if ('error' in reply) throw DoryError.fromBody(reply.error);
  return reply.answer as unknown as Answer<Name>;
}
