import { verify } from 'node:crypto';
import { DoryError, personRuns } from '../contract/errors.ts';
import type { Settings } from '../store/store.ts';
import type { Intent, Intents } from './intents.ts';

/** What the store pins about its one approver. */
export interface Enrolment {
  kind: 'passphrase' | 'enclave';
  /** How the passphrase arrived. */
  from: 'terminal' | 'pipe' | null;
  /** A P-256 key as SPKI in base64. */
  publicKey: string;
}

export function enrolmentIn(settings: Settings): Enrolment | undefined {
  return settings.setting<Enrolment>('approver');
}

export function requireEnrolment(settings: Settings): Enrolment {
  const enrolment = enrolmentIn(settings);
  if (enrolment) return enrolment;
  throw new DoryError('NOT_ONBOARDED', 'No approver is enrolled yet, so Dory takes in and approves nothing.', {
    remediation: [personRuns('install', 'onboard')],
  });
}

/** An approver signs this store's identity, and each intent with its nonce, its expiry and its exact change. */
export function approvalMessage(settings: Settings, intents: readonly Intent[]): Buffer {
  const signed = intents.map(({ id, nonce, expiresAt, verb, effect, change }) => [
    id,
    nonce,
    expiresAt,
    verb,
    effect,
    change,
  ]);
  return Buffer.from(JSON.stringify(['dory-approval/1', settings.subkey('install id').toString('hex'), signed]));
}

/**
 * The one way to authority: checks the signature against the intents as they are stored now, and spends them.
 * A signature can be reshaped and still verify, so it is the spent intent that stops a replay.
 */
export function redeem(settings: Settings, intents: Intents, ids: readonly string[], signature: Buffer): Intent[] {
  const key = {
    key: Buffer.from(requireEnrolment(settings).publicKey, 'base64'),
    format: 'der',
    type: 'spki',
  } as const;
  const approved = ids.map((id) => intents.answerable(id));
  if (!verify('sha256', approvalMessage(settings, approved), key, signature)) {
    throw new DoryError('SIGNATURE_INVALID', 'The signature is not for these intents.');
  }
  intents.spend(approved);
  return approved;
}
