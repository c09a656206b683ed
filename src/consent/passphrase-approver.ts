import { createCipheriv, createDecipheriv, generateKeyPairSync, randomBytes, sign } from 'node:crypto';
import { DoryError } from '../contract/errors.ts';
import type { Clock } from '../platform/clock.ts';
import { Turns } from '../platform/turns.ts';
import type { Settings, Store } from '../store/store.ts';
import { countTry, NO_WRONG_TRIES, refuseShort, SCRYPT_COST, stretch, type WrongTries } from './passphrase.ts';
import { type Enrolment, enrolmentIn, requireEnrolment } from './signature.ts';

/** The private key under AES-256-GCM, with its fields in base64. */
interface WrappedKey {
  cost: number;
  salt: string;
  nonce: string;
  sealed: string;
  tag: string;
}

const bytes = (base64: string): Buffer => Buffer.from(base64, 'base64');

/** The scrypt cost at which the enrolled passphrase was stretched. */
export function passphraseCost(settings: Settings): number {
  return settings.setting<WrappedKey>('approver key')?.cost ?? SCRYPT_COST;
}

/** A software P-256 key that only the passphrase opens. It is unwrapped for one signature and not kept. */
export class PassphraseApprover {
  readonly #store: Store;
  readonly #clock: Clock;
  readonly #cost: number;
  /** One try at a time, or guesses sent together would all be made before the first was counted. */
  readonly #turns = new Turns();

  /** `cost` applies to a new passphrase, and is stored with it. */
  constructor(store: Store, clock: Clock, cost: number = SCRYPT_COST) {
    this.#cost = cost;
    this.#store = store;
    this.#clock = clock;
  }

  /**
   * Sets the passphrase if there is no approver, and otherwise only checks it. Nothing enters a store before its
   * approver, so whoever enrols first gains an empty one.
   */
  enrol(passphrase: string, from: Enrolment['from']): Promise<void> {
    return this.#turns.take(async () => {
      if (enrolmentIn(this.#store)) return void (await this.#unwrap(passphrase)).fill(0);
      await this.#create(passphrase, from);
    });
  }

  replace(passphrase: string, from: Enrolment['from']): Promise<void> {
    return this.#turns.take(() => this.#create(passphrase, from));
  }

  sign(message: Buffer, passphrase: string): Promise<Buffer> {
    return this.#turns.take(async () => {
      const key = await this.#unwrap(passphrase);
      const signature = sign('sha256', message, { key, format: 'der', type: 'pkcs8' });
      key.fill(0);
      return signature;
    });
  }

  async #create(passphrase: string, from: Enrolment['from']): Promise<void> {
    refuseShort(passphrase);
    const { publicKey, privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
    const [salt, nonce] = [randomBytes(16), randomBytes(12)];
    const cipher = createCipheriv('aes-256-gcm', await stretch(passphrase, salt, this.#cost), nonce);
    const sealed = Buffer.concat([cipher.update(privateKey.export({ type: 'pkcs8', format: 'der' })), cipher.final()]);
    const fields = Object.entries({ salt, nonce, sealed, tag: cipher.getAuthTag() });
    const wrapped = Object.fromEntries(fields.map(([name, value]) => [name, value.toString('base64')]));
    const pinned = publicKey.export({ type: 'spki', format: 'der' }).toString('base64');
    this.#store.write(() => {
      this.#store.setSetting('wrong tries', NO_WRONG_TRIES);
      this.#store.setSetting('approver key', { ...wrapped, cost: this.#cost });
      this.#store.setSetting('approver', { kind: 'passphrase', from, publicKey: pinned } satisfies Enrolment);
    });
  }

  async #unwrap(passphrase: string): Promise<Buffer> {
    requireEnrolment(this.#store);
    countTry(this.#store.setting<WrongTries>('wrong tries'), this.#clock(), (tries) =>
      this.#store.setSetting('wrong tries', tries),
    );
    const { cost, salt, nonce, sealed, tag } = this.#store.setting<WrappedKey>('approver key') as WrappedKey;
    const decipher = createDecipheriv('aes-256-gcm', await stretch(passphrase, bytes(salt), cost), bytes(nonce));
    let key: Buffer;
    try {
      key = Buffer.concat([decipher.setAuthTag(bytes(tag)).update(bytes(sealed)), decipher.final()]);
    } catch {
      throw new DoryError('PASSPHRASE_WRONG', 'That is not the passphrase.');
    }
    this.#store.setSetting('wrong tries', NO_WRONG_TRIES);
    return key;
  }
}
