import { needsApproval } from '../contract/effects.ts';
import { asDoryError, DoryError } from '../contract/errors.ts';
import { effectOf, type Input, VERBS } from '../contract/verb-table.ts';
import type { Envelope, Reply } from '../contract/wire.ts';
import { audienceOf } from '../gate/audience.ts';
import { approve, ring } from './approval.ts';
import { enveloped, handlerOf, run } from './handling.ts';
import { type CheckedRequest, readRequest } from './request.ts';
import type { Services } from './services.ts';

async function dispatch(services: Services, request: CheckedRequest, cancel: AbortSignal): Promise<Envelope> {
  const { verb, input, caller } = request;
  if (verb === 'approver sign') return enveloped(verb, await approve(services, input as Input<typeof verb>, cancel));

  const handler = handlerOf(verb);
  const call = { input, audience: audienceOf(caller), cancel };
  const effect = effectOf(verb, input);
  if (!needsApproval(effect) || (VERBS[verb].mayNarrow && handler.narrows?.(services, call))) {
    return enveloped(verb, await run(services, verb, call));
  }

  return ring(services, request, call);
}

/** One frame in, one reply out. It never rejects. */
export async function answerFrame(services: Services, frame: string, cancel: AbortSignal): Promise<Reply> {
  try {
    return { answer: await dispatch(services, readRequest(frame), cancel) };
  } catch (error) {
    if (!(error instanceof DoryError)) services.log.failure('request failed', error);
    return { error: asDoryError(error).body };
  }
}
