import { verify } from 'node:crypto';
import { DoryError, personRuns } from '../contract/errors.ts';
import type { Store } from '../store/store.ts';
import type { Intent, Intents } from './intents.ts';

/** What the store pins about its one approver. */
export interface Enrolment {
  kind: 'passphrase' | 'enclave';
  /** How the passphrase arrived. */
  from: 'terminal' | 'pipe' | null;
  /** A P-256 key as SPKI in base64. */
  publicKey: string;
}

export function enrolmentIn(store: Store): Enrolment | undefined {
  return store.setting<Enrolment>('approver');
}

export function requireEnrolment(store: Store): Enrolment {
  const enrolment = enrolmentIn(store);
  if (enrolment) return enrolment;
  throw new DoryError('NOT_ONBOARDED', 'No approver is enrolled yet, so Dory takes in and approves nothing.', {
    remediation: [personRuns('install', 'onboard')],
  });
}

/** What an approver signs: this store, and each intent with its nonce, its expiry and its exact change. */
export function approvalMessage(store: Store, intents: readonly Intent[]): Buffer {
  const signed = intents.map(({ id, nonce, expiresAt, verb, effect, change }) => [
    id,
    nonce,
    expiresAt,
    verb,
    effect,
    change,
  ]);
  return Buffer.from(JSON.stringify(['dory-approval/1', store.subkey('install id').toString('hex'), signed]));
}

/**
 * The one way to authority: checks the signature against the intents as they are stored now, and spends them.
 * A signature can be reshaped and still verify, so it is the spent intent that stops a replay.
 */
export function redeem(store: Store, intents: Intents, ids: readonly string[], signature: Buffer): Intent[] {
  const key = { key: Buffer.from(requireEnrolment(store).publicKey, 'base64'), format: 'der', type: 'spki' } as const;
  const approved = ids.map((id) => intents.answerable(id));
  if (!verify('sha256', approvalMessage(store, approved), key, signature)) {
    throw new DoryError('SIGNATURE_INVALID', 'The signature is not for these intents.');
  }
  intents.spend(approved);
  return approved;
}
