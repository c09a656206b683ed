import { DoryError } from '../contract/errors.ts';
import type { Clock } from '../platform/clock.ts';
import type { Prompt } from '../platform/mac.ts';
import type { Store } from '../store/store.ts';
import { EnclaveApprover, enclaveObstacle } from './enclave-approver.ts';
import { refuseShort } from './passphrase.ts';
import { PassphraseApprover } from './passphrase-approver.ts';
import { type Enrolment, enrolmentIn, requireEnrolment } from './signature.ts';

/** With a passphrase, the passphrase approver; without one, the Secure Enclave. */
export interface NewApprover {
  passphrase?: string;
  /** The passphrase was typed, not piped. */
  terminal?: boolean;
  cancel?: AbortSignal;
}

/** A passphrase, or what the Touch ID prompt is to say. */
export type Proof = Prompt & { passphrase?: string };

/** Refuses, without a prompt or a change, an approver that this machine would not enrol. */
export async function checkCandidate(passphrase: string | undefined): Promise<void> {
  const obstacle = await enclaveObstacle();
  if (passphrase === undefined) {
    if (obstacle) throw new DoryError('CLI_USAGE', `A passphrase is needed here. ${obstacle}`);
    return;
  }
  if (!obstacle) {
    throw new DoryError('APPROVER_MISMATCH', 'This Mac approves with Touch ID, so Dory takes no passphrase on it.', {
      hint: 'Run the command again at a terminal, without --passphrase-stdin.',
    });
  }
  refuseShort(passphrase);
}

/** The store's one approver, of either kind. */
export class Approver {
  readonly #store: Store;
  readonly #passphrase: PassphraseApprover;
  readonly #enclave: EnclaveApprover;
  #enrolling: Promise<unknown> = Promise.resolve();

  constructor(store: Store, clock: Clock, cost?: number) {
    this.#store = store;
    this.#passphrase = new PassphraseApprover(store, clock, cost);
    this.#enclave = new EnclaveApprover(store);
  }

  get kind(): Enrolment['kind'] | 'none' {
    return enrolmentIn(this.#store)?.kind ?? 'none';
  }

  /** Enrols if there is no approver. Otherwise it changes nothing, and checks a passphrase. */
  enrol(candidate: NewApprover): Promise<void> {
    // In turn, or the slower of two would replace the one that had been enrolled meanwhile.
    const enrolled = this.#enrolling.then(async () => {
      if (this.kind === 'none') return this.replace(candidate);
      const passphrase = this.#passphraseIfDue(candidate.passphrase);
      if (passphrase !== undefined) await this.#passphrase.enrol(passphrase, null);
    });
    this.#enrolling = enrolled.catch(() => {});
    return enrolled;
  }

  /** Asks nothing of the old approver, so the caller must hold the recovery card. A failure leaves the old one. */
  async replace({ passphrase, terminal, cancel }: NewApprover): Promise<void> {
    await checkCandidate(passphrase);
    if (passphrase === undefined) return this.#enclave.replace(cancel);
    await this.#passphrase.replace(passphrase, terminal ? 'terminal' : 'pipe');
  }

  /** Refuses anything but the passphrase. Touch ID has none, and shows what is private in its own prompt. */
  async check(passphrase: string | undefined): Promise<void> {
    const given = this.#passphraseIfDue(passphrase);
    if (given === undefined) throw new DoryError('APPROVER_MISMATCH', 'The Touch ID prompt shows these details.');
    await this.#passphrase.enrol(given, null);
  }

  async sign(message: Buffer, proof: Proof): Promise<Buffer> {
    const passphrase = this.#passphraseIfDue(proof.passphrase);
    return passphrase === undefined ? this.#enclave.sign(message, proof) : this.#passphrase.sign(message, passphrase);
  }

  /** Refuses a proof of the other approver's kind. */
  #passphraseIfDue(passphrase: string | undefined): string | undefined {
    const due = requireEnrolment(this.#store).kind === 'passphrase';
    if (due === (passphrase !== undefined)) return passphrase;
    if (due) throw new DoryError('CLI_USAGE', 'This store is approved with a passphrase, and none was given.');
    throw new DoryError('APPROVER_MISMATCH', 'This store is approved with Touch ID, and has no passphrase.', {
      hint: 'Run the command again without --passphrase-stdin.',
    });
  }
}
