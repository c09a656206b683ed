import { asDoryError, DoryError } from '../contract/errors.ts';
import { type Answer, type DaemonVerb, type Input, VERBS } from '../contract/verb-table.ts';
import { type Caller, type Envelope, PROTOCOL } from '../contract/wire.ts';
import { installedBuild } from '../platform/package-files.ts';
import { exchange } from './exchange.ts';

const DEADLINE_MS = 60_000;

/** The one way to ask the daemon. Each request has a connection of its own, so a restart needs no recovery. */
export class Client {
  constructor(
    readonly socket: string,
    readonly caller: Caller,
    /** Gives up the requests that are open. */
    readonly cancel?: AbortSignal,
    /** The login of the shell in which this runs. */
    readonly login?: string,
  ) {}

  /** Rejects with the daemon's own error, or with DAEMON_UNREACHABLE. A deadline of 0 is none. */
  async ask<Name extends DaemonVerb>(
    verb: Name,
    input: Input<Name>,
    deadlineMs: number = VERBS[verb].waits ? 0 : DEADLINE_MS,
  ): Promise<Envelope & Answer<Name>> {
    const { caller, login } = this;
    const request = { protocol: PROTOCOL, build: installedBuild(), verb, input, caller, login };
    const reply = await exchange(this.socket, request, deadlineMs, this.cancel);
    if ('error' in reply) throw DoryError.fromBody(reply.error);
    return reply.answer as Envelope & Answer<Name>;
  }
}

/** How long a daemon may take over a question about itself before it counts as hung. */
export const ANSWER_MS = 5000;

/**
 * Why no daemon of this build answers on the socket, or null if one does. One that cannot open its store refuses
 * even this question, and that refusal is an answer.
 */
export async function socketFault(client: Client): Promise<DoryError | null> {
  const error = await client.ask('daemon status', {}, ANSWER_MS).then(() => null, asDoryError);
  return error && /^(DAEMON|PEER)_/.test(error.code) ? error : null;
}
