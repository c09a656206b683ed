import { Approver } from '../../consent/approver.ts';
import { Intents } from '../../consent/intents.ts';
import type { Base, Services } from '../services.ts';

export interface ConsentPart {
  intents: Intents;
  approver: Approver;
}

export function openConsent({ store, clock }: Base): ConsentPart {
  return { intents: new Intents(store, clock), approver: new Approver(store, clock) };
}

export function startConsent(_services: Services): void {}

export async function stopConsent(_services: Services): Promise<void> {}
