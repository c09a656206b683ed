import { Intents } from '../../consent/intents.ts';
import { PassphraseApprover } from '../../consent/passphrase-approver.ts';
import type { Base, Services } from '../services.ts';

export interface ConsentPart {
  intents: Intents;
  approver: PassphraseApprover;
}

export function openConsent({ store, clock }: Base): ConsentPart {
  return { intents: new Intents(store, clock), approver: new PassphraseApprover(store, clock) };
}

export function startConsent(_services: Services): void {}

export async function stopConsent(_services: Services): Promise<void> {}
