import { DoryError } from '../contract/errors.ts';
import { type Answer, type DaemonVerb, type Input, VERBS } from '../contract/verb-table.ts';
import { type Caller, type Envelope, PROTOCOL } from '../contract/wire.ts';
import { exchange } from './exchange.ts';

const DEADLINE_MS = 60_000;

/** The one way to ask the daemon. Each request has a connection of its own, so a restart needs no recovery. */
export class Client {
  constructor(
    readonly socket: string,
    readonly caller: Caller,
  ) {}

  /** Rejects with the daemon's own error, or with DAEMON_UNREACHABLE. A deadline of 0 is none. */
  async ask<Name extends DaemonVerb>(
    verb: Name,
    input: Input<Name>,
    deadlineMs: number = VERBS[verb].waits ? 0 : DEADLINE_MS,
  ): Promise<Envelope & Answer<Name>> {
    const reply = await exchange(this.socket, { protocol: PROTOCOL, verb, input, caller: this.caller }, deadlineMs);
    if ('error' in reply) throw DoryError.fromBody(reply.error);
    return reply.answer as Envelope & Answer<Name>;
  }
}
