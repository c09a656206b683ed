import { PERSON } from '../contract/assistants.ts';
import { needsApproval } from '../contract/effects.ts';
import { asDoryError, DoryError, diskFull, homeReadOnly } from '../contract/errors.ts';
import { effectOf, type Input, VERBS } from '../contract/verb-table.ts';
import type { Caller, Envelope, Reply } from '../contract/wire.ts';
import { audienceOf, thePerson } from '../gate/audience.ts';
import type { ClockWatch } from '../platform/clock-watch.ts';
import { diskSpace } from '../platform/disk.ts';
import type { Paths } from '../platform/paths.ts';
import { type Approving, approve, review, ring } from './approval.ts';
import type { RateLimits } from './rate-limits.ts';
import { type CheckedRequest, readRequest } from './request.ts';
import type { Traffic } from './traffic.ts';
import { enveloped } from './verb-runner.ts';

export interface Dispatching extends Approving {
  paths: Paths;
  rateLimits: RateLimits;
  traffic: Traffic;
  clockWatch: ClockWatch;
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
  const effect = effectOf(verb, input);
  // Signing in to the page was itself an approved reveal, and no caller on the socket can claim this route.
  if (caller.route === 'app' && effect === 'reveal' && VERBS[verb].effect === 'read') {
    return runner.run(verb, { ...call, audience: thePerson(caller) });
  }
  if (!needsApproval(effect) || (VERBS[verb].mayNarrow && runner.narrows(verb, call))) {
    return runner.run(verb, call);
  }

  return ring(parts, request, call);
}

/** A full or read-only disk often shows as one of these. */
const FAULTS: readonly string[] = ['STORE_FAILED', 'INTERNAL', 'SOURCE_UNREADABLE'];

async function admitted(parts: Dispatching, request: CheckedRequest, cancel: AbortSignal): Promise<Envelope> {
  const began = performance.now();
  const { route, assistant } = request.caller;
  const release = VERBS[request.verb].unlimited ? null : parts.rateLimits.admit(route === 'app' ? PERSON : assistant);
  try {
    const answer = await dispatch(parts, request, cancel);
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
    return { answer: await admitted(parts, readRequest(frame, vouched), cancel) };
  } catch (failure) {
    if (!(failure instanceof DoryError)) parts.log.failure('request failed', failure);
    const { code, body } = byCause(parts, asDoryError(failure));
    parts.traffic.refused(code);
    return { error: body };
  }
}
