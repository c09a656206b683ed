import { PERSON } from '../contract/assistants.ts';
import { needsApproval } from '../contract/effects.ts';
import { asDoryError, DoryError, diskFull, homeReadOnly } from '../contract/errors.ts';
import { effectOf, type Input, VERBS } from '../contract/verb-table.ts';
import type { Caller, Envelope, Reply } from '../contract/wire.ts';
import { audienceOf, thePerson } from '../gate/audience.ts';
import { DATED_VERBS } from '../platform/clock-watch.ts';
import { diskSpace } from '../platform/disk.ts';
import { approve, ring } from './approval.ts';
import { enveloped, handlerOf, run } from './handling.ts';
import { type CheckedRequest, readRequest } from './request.ts';
import type { Services } from './services.ts';

async function dispatch(services: Services, request: CheckedRequest, cancel: AbortSignal): Promise<Envelope> {
  const { verb, input, caller } = request;
  if (verb === 'approver sign') return enveloped(verb, await approve(services, input as Input<typeof verb>, cancel));

  const clockFault = services.clockWatch.look();
  if (clockFault && DATED_VERBS.includes(verb)) throw clockFault;

  const handler = handlerOf(verb);
  const call = { input, audience: audienceOf(caller), cancel };
  const effect = effectOf(verb, input);
  // Signing in to the page was itself an approved reveal, and no caller on the socket can claim this route.
  if (caller.route === 'app' && effect === 'reveal' && VERBS[verb].effect === 'read') {
    return enveloped(verb, await run(services, verb, { ...call, audience: thePerson(caller) }));
  }
  if (!needsApproval(effect) || (VERBS[verb].mayNarrow && handler.narrows?.(services, call))) {
    return enveloped(verb, await run(services, verb, call));
  }

  return ring(services, request, call);
}

/** A caller that floods the daemon must not keep the person from finding it and stopping it. */
const UNLIMITED: readonly string[] = ['daemon status', 'daemon shutdown'];
/** A full or read-only disk often shows as one of these. */
const FAULTS: readonly string[] = ['STORE_FAILED', 'INTERNAL', 'SOURCE_UNREADABLE'];

async function admitted(services: Services, request: CheckedRequest, cancel: AbortSignal): Promise<Envelope> {
  const began = performance.now();
  const { route, assistant } = request.caller;
  const release = UNLIMITED.includes(request.verb)
    ? null
    : services.allowances.admit(route === 'app' ? PERSON : assistant);
  try {
    const answer = await dispatch(services, request, cancel);
    // How long a wait took says nothing about the daemon.
    if (!VERBS[request.verb].waits) services.traffic.answered(request.verb, performance.now() - began);
    return answer;
  } finally {
    release?.();
  }
}

function byCause({ paths }: Services, error: DoryError): DoryError {
  const disk = FAULTS.includes(error.code) ? diskSpace(paths.home).state : 'ok';
  if (disk === 'full') return diskFull(error.code);
  return disk === 'read_only' ? homeReadOnly(error.code) : error;
}

/**
 * One frame in, one reply out. It never rejects. A `vouched` caller is one whose credential or login the daemon's own
 * server has checked, and stands in for whatever the frame claims.
 */
export async function answerFrame(
  services: Services,
  frame: string,
  cancel: AbortSignal,
  vouched?: Caller,
): Promise<Reply> {
  try {
    return { answer: await admitted(services, readRequest(frame, vouched), cancel) };
  } catch (failure) {
    if (!(failure instanceof DoryError)) services.log.failure('request failed', failure);
    const { code, body } = byCause(services, asDoryError(failure));
    services.traffic.refused(code);
    return { error: body };
  }
}
