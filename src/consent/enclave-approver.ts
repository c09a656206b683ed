import { randomBytes, verify } from 'node:crypto';
import { DoryError, personRuns } from '../contract/errors.ts';
import { loadMac, type Mac, type Prompt } from '../platform/mac.ts';
import { notProved } from '../platform/mac-failures.ts';
import type { Store } from '../store/store.ts';
import type { Enrolment } from './signature.ts';

const RESTORE = personRuns('install', 'recovery', 'restore');
const NO_SIGNING = 'The Secure Enclave did not make a key that signs.';

const isKeyUnusable = (error: unknown): error is DoryError =>
  error instanceof DoryError && error.body.details.cause === 'key_unusable';

/** Set once a new key has failed to sign, so that such a Mac is not left with no approver at all. */
let cannotSign = false;

/**
 * Says why the Secure Enclave cannot be the approver here, or returns null. A passing obstacle, such as a shut lid or a
 * locked screen, does not count.
 */
export async function enclaveObstacle(): Promise<string | null> {
  const { mac, reason } = await loadMac();
  if (!mac) return reason;
  const obstacle = await mac.obstacle();
  if (obstacle) return notProved(obstacle).message;
  return cannotSign || (await mac.createSigningKey().then(() => false, isKeyUnusable)) ? NO_SIGNING : null;
}

async function requireMac(): Promise<Mac> {
  const { mac, reason } = await loadMac();
  if (mac) return mac;
  throw new DoryError('PRESENCE_NOT_PROVED', `The Secure Enclave is out of reach. ${reason}`, {
    details: { cause: 'no_library' },
    hint: 'Install Dory again with the Xcode command line tools present, or change the approver with the recovery card.',
    remediation: [RESTORE],
  });
}

/** A P-256 key in the Secure Enclave that signs only after Touch ID or the login password. */
export class EnclaveApprover {
  readonly #store: Store;

  constructor(store: Store) {
    this.#store = store;
  }

  /** The key is pinned only once it has signed, which also shows that the person is there. */
  async replace(cancel?: AbortSignal): Promise<void> {
    const mac = await requireMac();
    const trial = Buffer.concat([Buffer.from('dory-enrolment/1'), randomBytes(16)]);
    try {
      const { publicKey, handle } = await mac.createSigningKey();
      const reason = "make Touch ID the way that you approve Dory's changes";
      const signature = await mac.sign(handle, trial, { reason, cancel });
      if (!verify('sha256', trial, { key: publicKey, format: 'der', type: 'spki' }, signature))
        throw notProved('key_unusable');
      const enrolment: Enrolment = { kind: 'enclave', from: null, publicKey: publicKey.toString('base64') };
      this.#store.write(() => {
        this.#store.setSetting('approver key', handle.toString('base64'));
        this.#store.setSetting('approver', enrolment);
      });
    } catch (error) {
      if (isKeyUnusable(error)) {
        cannotSign = true;
        throw new DoryError('PRESENCE_NOT_PROVED', NO_SIGNING, { details: error.body.details });
      }
      throw error;
    }
  }

  async sign(message: Buffer, prompt: Prompt): Promise<Buffer> {
    const handle = Buffer.from(this.#store.setting<string>('approver key') as string, 'base64');
    try {
      return await (await requireMac()).sign(handle, message, prompt);
    } catch (error) {
      if (isKeyUnusable(error))
        Object.assign(error.body, { hint: 'The recovery card enrols a new one.', remediation: [RESTORE] });
      throw error;
    }
  }
}
