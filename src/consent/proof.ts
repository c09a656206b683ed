import { DoryError, personRuns, type Remedy } from '../contract/errors.ts';
import type { Clock } from '../platform/clock.ts';
import type { Settings } from '../store/store.ts';
import type { Approver } from './approver.ts';
import { changeOf, type Intent, type Intents, whyNotPending } from './intents.ts';
import { promptText } from './prompt-text.ts';
import { approvalMessage } from './signature.ts';

export interface Consent {
  settings: Settings;
  clock: Clock;
  intents: Intents;
  approver: Approver;
}

/** What goes with an error that leaves these intents pending. */
function stillPending(intents: readonly Intent[]): { hint: string; remediation: Remedy[] } {
  return {
    hint: `Nothing was changed, and ${intents.length === 1 ? 'the intent is' : 'the intents are'} still waiting.`,
    remediation: intents.map(({ id, effect }) => personRuns(effect, 'approve', id)),
  };
}

function whyNotByLink(intent: Intent, approver: Approver['kind']): string | null {
  const { secret } = changeOf(intent);
  if (approver !== 'enclave') return 'Approving takes your passphrase';
  if (intent.effect === 'reveal') return 'Its answer is shown once, to whoever approves';
  return secret && `Approving asks for ${secret}`;
}

/** Before any prompt: an intent is spent once, and an answer that nobody reads would be lost. */
export function refuseWhatALinkCannotDo(intents: readonly Intent[], approver: Approver['kind']): void {
  const why = intents.map((intent) => whyNotByLink(intent, approver)).find(Boolean);
  if (why) throw new DoryError('TERMINAL_REQUIRED', `${why}, so this needs a terminal.`, stillPending(intents));
}

export function secretsByIntent(intents: readonly Intent[], secrets: readonly string[]): Map<string, string> {
  const needy = intents.filter((intent) => changeOf(intent).secret);
  if (secrets.length > needy.length) throw new DoryError('CLI_USAGE', 'A secret was given that no intent asks for.');
  const unmet = needy[secrets.length];
  if (!unmet) return new Map(needy.map(({ id }, place) => [id, secrets[place] as string]));
  throw new DoryError('SECRET_REQUIRED', `Approving this needs ${changeOf(unmet).secret}, and none was given.`, {
    ...stillPending(intents),
    hint: 'The intent is still waiting. Approve it at a terminal, or pipe the secret on a line after any passphrase.',
  });
}

/** The person's signature over these intents. Only their own Cancel declines; any other failure settles nothing. */
export async function proofOf(
  { settings, clock, intents, approver }: Consent,
  shown: readonly Intent[],
  details: readonly string[][],
  passphrase: string | undefined,
  callerGone: AbortSignal,
): Promise<Buffer> {
  const withinMs = Math.min(...shown.map(({ expiresAt }) => expiresAt)) - clock();
  const moot = new AbortController();
  // A prompt for an intent that was declined elsewhere leaves the screen.
  void intents.anySettled(shown, moot.signal).then(() => moot.abort());
  const cancel = AbortSignal.any([callerGone, moot.signal]);
  try {
    return await approver.sign(approvalMessage(settings, shown), {
      passphrase,
      reason: promptText(shown, details),
      withinMs,
      cancel,
    });
  } catch (error) {
    if (!(error instanceof DoryError) || !error.code.startsWith('PRESENCE_')) throw error;
    const now = shown.map(({ id }) => intents.get(id));
    const settled = now.find(({ state }) => state !== 'pending');
    if (settled) throw whyNotPending(settled);
    if (error.code === 'PRESENCE_DECLINED') {
      for (const { id } of shown) intents.settle(id, 'declined');
      throw new DoryError('INTENT_DECLINED', 'Declined. Nothing was changed.');
    }
    if (error.body.remediation.length === 0) Object.assign(error.body, stillPending(shown));
    throw error;
  } finally {
    moot.abort();
  }
}
