import { doorbell } from '../consent/doorbell.ts';
import { type Change, changeOf, type Intent } from '../consent/intents.ts';
import { type Consent, proofOf, refuseWhatALinkCannotDo, secretsByIntent } from '../consent/proof.ts';
import { redeem, requireEnrolment } from '../consent/signature.ts';
import { asDoryError, DoryError, personRuns } from '../contract/errors.ts';
import { spelling } from '../contract/parameters.ts';
import { plainJson } from '../contract/plain-text.ts';
import { type Answer, type DaemonVerb, effectOf, type Input, VERBS } from '../contract/verb-table.ts';
import type { Caller, Envelope } from '../contract/wire.ts';
import { audienceOf, thePerson } from '../gate/audience.ts';
import type { Call, Proposal } from '../handlers/handler.ts';
import type { Log } from '../platform/log.ts';
import { scrubSecrets } from '../text/secrets/scrub.ts';
import type { CheckedRequest } from './request.ts';
import type { VerbRunner } from './verb-runner.ts';

export interface Approving extends Consent {
  log: Log;
  runner: VerbRunner;
}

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

/** The part of a proposal that is stored and signed. */
async function propose(
  parts: Approving,
  verb: DaemonVerb,
  call: Call<DaemonVerb>,
): Promise<Omit<Change, 'input' | 'caller'>> {
  const { details: _private, ...proposal } =
    (await parts.runner.propose(verb, call)) ?? revealProposal(verb, call.input);
  return { pin: null, preview: [], secret: null, ...proposal };
}

/** It never rejects, since under Touch ID it runs before the proof, and an error would reach whoever asked. */
async function detailsOf(parts: Approving, intent: Intent, cancel: AbortSignal): Promise<string[]> {
  const { input, caller } = changeOf(intent);
  try {
    const proposal = await parts.runner.propose(intent.verb, { input, audience: audienceOf(caller), cancel });
    return (await proposal?.details?.(thePerson(caller))) ?? [];
  } catch (error) {
    return [`Dory could not work out what this concerns. ${asDoryError(error).message}`];
  }
}

async function detailsOfEach(parts: Approving, intents: readonly Intent[], cancel: AbortSignal): Promise<string[][]> {
  const details: string[][] = [];
  for (const intent of intents) details.push(await detailsOf(parts, intent, cancel));
  return details;
}

/** Gives the private details of waiting intents to the signed-in page or for the passphrase, and changes nothing. */
export async function review(
  parts: Approving,
  { intents: ids, passphrase }: Input<'approver review'>,
  { route }: Caller,
  cancel: AbortSignal,
): Promise<Answer<'approver review'>> {
  const shown = ids.map((id) => parts.intents.answerable(id));
  if (route !== 'app') await parts.approver.check(passphrase);
  return { details: await detailsOfEach(parts, shown, cancel) };
}

/** The only place where an intent is carried out. */
async function carryOut(
  parts: Approving,
  intent: Intent,
  cancel: AbortSignal,
  given: Pick<Call<DaemonVerb>, 'secret' | 'passphrase' | 'login'>,
): Promise<Envelope> {
  const { input, caller, summary, pin } = changeOf(intent);
  try {
    const call = { input, audience: audienceOf(caller), cancel };
    const now = await propose(parts, intent.verb, call);
    if (now.pin !== pin || JSON.stringify(now.summary) !== JSON.stringify(summary)) {
      throw new DoryError('INTENT_CHANGED', 'What this intent describes has changed since it was filed. Ask again.');
    }
    const audience = intent.effect === 'reveal' ? thePerson(caller) : call.audience;
    const answer = await parts.runner.run(intent.verb, { ...call, ...given, pin, audience });
    parts.intents.settle(intent.id, 'done');
    return answer;
  } catch (error) {
    parts.intents.settle(intent.id, 'failed', asDoryError(error).code);
    throw error;
  }
}

/** Answers go to the connection that gave the proof and are not stored, so whoever asked never sees a reveal. */
export async function approve(
  parts: Approving,
  { intents: ids, passphrase, secrets = [], link, detailed, login }: Input<'approver sign'>,
  cancel: AbortSignal,
): Promise<Answer<'approver sign'>> {
  const { settings, intents, approver } = parts;
  const shown = [...new Map(ids.map((id) => intents.answerable(id)).map((intent) => [intent.id, intent])).values()];
  const apart = shown.length > 1 && shown.find(({ verb }) => VERBS[verb].reopensStore);
  if (apart) {
    throw new DoryError('OPERATION_REFUSED', `${apart.verb} replaces the store, so it is approved by itself.`, {
      remediation: [personRuns(apart.effect, 'approve', apart.id)],
    });
  }
  if (link) refuseWhatALinkCannotDo(shown, approver.kind);
  const secretOf = secretsByIntent(shown, secrets);
  const prompted = approver.kind === 'enclave' ? await detailsOfEach(parts, shown, cancel) : [];
  const signature = await proofOf(parts, shown, prompted, passphrase, cancel).catch((error: unknown) => {
    parts.log.failure('not approved', error);
    throw error;
  });
  const approved: Answer<'approver sign'>['approved'] = [];
  const failures: unknown[] = [];
  const signed = shown.map(({ id }) => id);
  for (const intent of redeem(settings, intents, signed, signature)) {
    const details = detailed ? await detailsOf(parts, intent, cancel) : undefined;
    await carryOut(parts, intent, cancel, { secret: secretOf.get(intent.id), passphrase, login }).then(
      (answer) => approved.push({ intent: intent.id, verb: intent.verb, answer: { ...answer }, details }),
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

/** Keeps the person's words under the approval that opened their shell. It refuses what the intent would have. */
export async function keepOwnWords(parts: Approving, request: CheckedRequest, cancel: AbortSignal): Promise<Envelope> {
  const call = { input: scrubbed(request), audience: thePerson(request.caller), cancel };
  await parts.runner.propose(request.verb, call);
  return parts.runner.run(request.verb, call);
}

/** Files the request as an intent, and throws the doorbell. */
export async function ring(parts: Approving, request: CheckedRequest, call: Call<DaemonVerb>): Promise<never> {
  const { verb, input, caller } = request;
  requireEnrolment(parts.settings);
  const stored = scrubbed(request);
  const change: Change = { input: stored, caller, ...(await propose(parts, verb, { ...call, input: stored })) };
  throw doorbell(parts.intents.file(verb, effectOf(verb, input), change), parts.clock());
}
