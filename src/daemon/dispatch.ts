import { LOGIN_MS, type Logins } from '../consent/logins.ts';
import { CLI, PERSON } from '../contract/assistants.ts';
import { needsApproval } from '../contract/effects.ts';
import { asDoryError, DoryError, diskFull, homeReadOnly, personRuns } from '../contract/errors.ts';
import { keepsOwnWords, refuseInShell } from '../contract/shell-powers.ts';
import { type DaemonVerb, effectOf, type Input, VERBS } from '../contract/verb-table.ts';
import type { Caller, Envelope, Reply } from '../contract/wire.ts';
import { audienceOf, thePerson } from '../gate/audience.ts';
import type { Backfill } from '../ingest/backfill.ts';
import { MINUTE } from '../platform/clock.ts';
import type { ClockWatch } from '../platform/clock-watch.ts';
import { diskSpace } from '../platform/disk.ts';
import { ahead } from '../platform/pace.ts';
import type { Paths } from '../platform/paths.ts';
import { type Approving, approve, keepOwnWords, review, ring } from './approval.ts';
import type { RateLimits } from './rate-limits.ts';
import { type CheckedRequest, readRequest } from './request.ts';
import type { Traffic } from './traffic.ts';
import { enveloped } from './verb-runner.ts';

export interface Dispatching extends Approving {
  paths: Paths;
  rateLimits: RateLimits;
  traffic: Traffic;
  clockWatch: ClockWatch;
  /** These are kept apart from the page's, so that neither kind of login works in the other's place. */
  shellLogins: Logins;
  /** It is absent while the store is shut. */
  backfill?: Pick<Backfill, 'noteCaller'>;
}

/** No caller on the socket can claim these routes, which each take a login that the person approved. */
function isLoggedIn({ route }: Caller): boolean {
  return route === 'app' || route === 'shell';
}

/** Gives a request that has a shell's login the shell's route. Of its claims, the folder and `attended` remain. */
function withLoginChecked({ shellLogins }: Dispatching, { login, ...request }: CheckedRequest): CheckedRequest {
  if (login === undefined) return request;
  if (!shellLogins.admits(login)) {
    const message = `This shell's login has ended. It lasts ${LOGIN_MS / MINUTE} minutes, and less if doryd restarts or the shell is suspended.`;
    throw new DoryError('LOGIN_ENDED', message, { remediation: [personRuns('reveal', 'shell')] });
  }
  refuseInShell(request.verb, request.input);
  return { ...request, caller: { ...request.caller, assistant: CLI, signs: [], route: 'shell', conversation: null } };
}

async function dispatch(parts: Dispatching, request: CheckedRequest, cancel: AbortSignal): Promise<Envelope> {
  const { verb, input, caller } = request;
  if (verb === 'approver sign') return enveloped(verb, await approve(parts, input as Input<typeof verb>, cancel));
  if (verb === 'approver review')
    return enveloped(verb, await review(parts, input as Input<typeof verb>, caller, cancel));

  const clockFault = parts.clockWatch.look();
  if (clockFault && VERBS[verb].dated) throw clockFault;

  const { runner } = parts;
  const call = { input, audience: audienceOf(caller), cancel };
  parts.backfill?.noteCaller(call.audience);
  const effect = effectOf(verb, input);
  // Logging in was itself an approved reveal.
  if (isLoggedIn(caller) && effect === 'reveal' && VERBS[verb].effect === 'read') {
    return runner.run(verb, { ...call, audience: thePerson(caller) });
  }
  if (caller.route === 'shell' && keepsOwnWords(verb, input)) return keepOwnWords(parts, request, cancel);
  if (!needsApproval(effect) || (VERBS[verb].mayNarrow && runner.narrows(verb, call))) {
    return runner.run(verb, call);
  }

  return ring(parts, request, call);
}

/** A full or read-only disk often shows as one of these. */
const FAULTS: readonly string[] = ['STORE_FAILED', 'INTERNAL', 'SOURCE_UNREADABLE'];

/** An assistant is in the middle of a turn when it asks these. */
const URGENT: readonly DaemonVerb[] = ['hook context', 'recall'];

async function admitted(parts: Dispatching, request: CheckedRequest, cancel: AbortSignal): Promise<Envelope> {
  const began = performance.now();
  const name = isLoggedIn(request.caller) ? PERSON : request.caller.assistant;
  const release = VERBS[request.verb].unlimited ? null : parts.rateLimits.admit(name);
  try {
    const answering = (): Promise<Envelope> => dispatch(parts, request, cancel);
    const isUrgent = URGENT.includes(request.verb);
    // A job gives way to an urgent request, so a request that waits for a job must not count as one yet.
    if (isUrgent) await parts.runner.ready?.(request.verb);
    const answer = await (isUrgent ? ahead(answering) : answering());
    // How long a wait took says nothing about the daemon.
    if (!VERBS[request.verb].waits) parts.traffic.answered(request.verb, performance.now() - began);
    return answer;
  } finally {
    release?.();
  }
}

function byCause({ paths }: Dispatching, error: DoryError): DoryError {
  const disk = FAULTS.includes(error.code) ? diskSpace(paths.home).state : 'ok';
  if (disk === 'full') return diskFull(error.code);
  return disk === 'read_only' ? homeReadOnly(error.code) : error;
}

/**
 * One frame in, one reply out. It never rejects. A `vouched` caller is one whose credential or login the daemon's own
 * server has checked, and stands in for whatever the frame claims.
 */
export async function answerFrame(
  parts: Dispatching,
  frame: string,
  cancel: AbortSignal,
  vouched?: Caller,
): Promise<Reply> {
  try {
    return { answer: await admitted(parts, withLoginChecked(parts, readRequest(frame, vouched)), cancel) };
  } catch (failure) {
    if (!(failure instanceof DoryError)) parts.log.failure('request failed', failure);
    const { code, body } = byCause(parts, asDoryError(failure));
    parts.traffic.refused(code);
    return { error: body };
  }
}
