import { doorbell } from '../consent/doorbell.ts';
import { type Change, changeOf, type Intent } from '../consent/intents.ts';
import { proofOf, refuseWhatALinkCannotDo, secretsByIntent } from '../consent/proof.ts';
import { redeem, requireEnrolment } from '../consent/signature.ts';
import { REOPENS_STORE } from '../contract/effects.ts';
import { asDoryError, DoryError, personRuns } from '../contract/errors.ts';
import { spelling } from '../contract/parameters.ts';
import { plainJson } from '../contract/plain-text.ts';
import { type Answer, type DaemonVerb, effectOf, type Input, VERBS } from '../contract/verb-table.ts';
import type { Envelope } from '../contract/wire.ts';
import { audienceOf, thePerson } from '../gate/audience.ts';
import type { Call, Proposal } from '../handlers/handler.ts';
import { scrubSecrets } from '../text/secrets/scrub.ts';
import { enveloped, handlerOf, run } from './handling.ts';
import type { CheckedRequest } from './request.ts';
import type { Services } from './services.ts';

/** An intent is stored, so its words lose their credentials first. */
function scrubbed({ verb, input }: CheckedRequest): Record<string, unknown> {
  const scrub = (key: string, value: unknown): unknown =>
    typeof value === 'string' && !VERBS[verb].parameters[key]?.isPath ? scrubSecrets(value) : value;
  return Object.fromEntries(Object.entries(input).map(([key, value]) => [key, scrub(key, value)]));
}

function revealProposal(verb: DaemonVerb, input: Record<string, unknown>): Proposal {
  const given = Object.entries(VERBS[verb].parameters).flatMap(([key, parameter]) => {
    if (input[key] === undefined || parameter.effect) return [];
    const value = parameter.value === null ? [] : [plainJson(input[key])];
    return parameter.positional ? value : [spelling(key, parameter), ...value];
  });
  return { summary: [`Show, with nothing withheld, the answer to: ${['dory', verb, ...given].join(' ')}`] };
}

async function propose(services: Services, verb: DaemonVerb, call: Call<DaemonVerb>): Promise<Required<Proposal>> {
  const proposal = (await handlerOf(verb).propose?.(services, call)) ?? revealProposal(verb, call.input);
  return { pin: null, preview: [], secret: null, ...proposal };
}

/** The only place where a verb that needs approval runs. */
async function carryOut(
  services: Services,
  intent: Intent,
  cancel: AbortSignal,
  given: Pick<Call<DaemonVerb>, 'secret' | 'passphrase'>,
): Promise<Envelope> {
  const { input, caller, summary, pin } = changeOf(intent);
  try {
    const call = { input, audience: audienceOf(caller), cancel };
    const now = await propose(services, intent.verb, call);
    if (now.pin !== pin || JSON.stringify(now.summary) !== JSON.stringify(summary)) {
      throw new DoryError('INTENT_CHANGED', 'What this intent describes has changed since it was filed. Ask again.');
    }
    const audience = intent.effect === 'reveal' ? thePerson(caller) : call.audience;
    const answer = await run(services, intent.verb, { ...call, ...given, pin, audience });
    services.intents.settle(intent.id, 'done');
    return enveloped(intent.verb, answer);
  } catch (error) {
    services.intents.settle(intent.id, 'failed', asDoryError(error).code);
    throw error;
  }
}

/** Answers go to the connection that gave the proof and are not stored, so whoever asked never sees a reveal. */
export async function approve(
  services: Services,
  { intents: ids, passphrase, secrets = [], link }: Input<'approver sign'>,
  cancel: AbortSignal,
): Promise<Answer<'approver sign'>> {
  const { store, intents, approver } = services;
  const shown = [...new Map(ids.map((id) => intents.answerable(id)).map((intent) => [intent.id, intent])).values()];
  const apart = shown.length > 1 && shown.find(({ verb }) => REOPENS_STORE.includes(verb));
  if (apart) {
    throw new DoryError('OPERATION_REFUSED', `${apart.verb} replaces the store, so it is approved by itself.`, {
      remediation: [personRuns(apart.effect, 'approve', apart.id)],
    });
  }
  if (link) refuseWhatALinkCannotDo(shown, approver.kind);
  const secretOf = secretsByIntent(shown, secrets);
  const signature = await proofOf(services, shown, passphrase, cancel).catch((error: unknown) => {
    services.log.failure('not approved', error);
    throw error;
  });
  const approved: Answer<'approver sign'>['approved'] = [];
  const failures: unknown[] = [];
  for (const intent of redeem(
    store,
    intents,
    shown.map(({ id }) => id),
    signature,
  )) {
    await carryOut(services, intent, cancel, { secret: secretOf.get(intent.id), passphrase }).then(
      (answer) => approved.push({ intent: intent.id, verb: intent.verb, answer: { ...answer } }),
      (error: unknown) => failures.push(error),
    );
  }
  if (failures.length === 0) return { approved };
  if (shown.length === 1) throw failures[0];
  const first = asDoryError(failures[0]);
  throw new DoryError('INTENT_FAILED', `${approved.length} of ${shown.length} changes were made. ${first.message}`, {
    details: { code: first.code, done: approved.map(({ intent }) => intent) },
  });
}

/** Files the request as an intent, and throws the doorbell. */
export async function ring(services: Services, request: CheckedRequest, call: Call<DaemonVerb>): Promise<never> {
  const { verb, input, caller } = request;
  requireEnrolment(services.store);
  const stored = scrubbed(request);
  const change: Change = { input: stored, caller, ...(await propose(services, verb, { ...call, input: stored })) };
  throw doorbell(services.intents.file(verb, effectOf(verb, input), change), services.clock());
}
