import { createCipheriv, createDecipheriv, generateKeyPairSync, randomBytes, scrypt, sign } from 'node:crypto';
import { DoryError } from '../contract/errors.ts';
import { SHORTEST_PASSPHRASE } from '../contract/verbs/consent.ts';
import { type Clock, MINUTE } from '../platform/clock.ts';
import type { Store } from '../store/store.ts';
import { type Enrolment, enrolmentIn, requireEnrolment } from './signature.ts';

/** The private key under AES-256-GCM, with its fields in base64. */
interface WrappedKey {
  cost: number;
  salt: string;
  nonce: string;
  sealed: string;
  tag: string;
}

interface WrongTries {
  count: number;
  at: number;
}

const SCRYPT_COST = 2 ** 17;
const FREE_TRIES = 3;
const FIRST_WAIT = 5000;
const LONGEST_WAIT = 15 * MINUTE;

const bytes = (base64: string): Buffer => Buffer.from(base64, 'base64');

function stretch(passphrase: string, salt: Buffer, cost: number): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    // The same accented letter can arrive composed or not, depending on the keyboard.
    scrypt(passphrase.normalize('NFKC'), salt, 32, { N: cost, maxmem: 256 * 8 * cost }, (error, key) =>
      error ? reject(error) : resolve(key),
    );
  });
}

/** A software P-256 key that only the passphrase opens. It is unwrapped for one signature and not kept. */
export class PassphraseApprover {
  readonly #store: Store;
  readonly #clock: Clock;
  readonly #cost: number;
  #turn: Promise<unknown> = Promise.resolve();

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
    return this.#inTurn(async () => {
      if (enrolmentIn(this.#store)) return void (await this.#unwrap(passphrase)).fill(0);
      if ([...passphrase].length < SHORTEST_PASSPHRASE) {
        throw new DoryError('CLI_USAGE', `The passphrase needs at least ${SHORTEST_PASSPHRASE} characters.`);
      }
      const { publicKey, privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
      const [salt, nonce] = [randomBytes(16), randomBytes(12)];
      const cipher = createCipheriv('aes-256-gcm', await stretch(passphrase, salt, this.#cost), nonce);
      const sealed = Buffer.concat([
        cipher.update(privateKey.export({ type: 'pkcs8', format: 'der' })),
        cipher.final(),
      ]);
      const fields = Object.entries({ salt, nonce, sealed, tag: cipher.getAuthTag() });
      const wrapped = Object.fromEntries(fields.map(([name, value]) => [name, value.toString('base64')]));
      const pinned = publicKey.export({ type: 'spki', format: 'der' }).toString('base64');
      this.#store.write(() => {
        this.#store.setSetting('approver key', { ...wrapped, cost: this.#cost });
        this.#store.setSetting('approver', { kind: 'passphrase', from, publicKey: pinned } satisfies Enrolment);
      });
    });
  }

  sign(message: Buffer, passphrase: string): Promise<Buffer> {
    return this.#inTurn(async () => {
      const key = await this.#unwrap(passphrase);
      const signature = sign('sha256', message, { key, format: 'der', type: 'pkcs8' });
      key.fill(0);
      return signature;
    });
  }

  /** One try at a time, or guesses sent together would all be made before the first was counted. */
  #inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    const result = this.#turn.then(work);
    this.#turn = result.catch(() => {});
    return result;
  }

  async #unwrap(passphrase: string): Promise<Buffer> {
    requireEnrolment(this.#store);
    this.#countTry();
    const { cost, salt, nonce, sealed, tag } = this.#store.setting<WrappedKey>('approver key') as WrappedKey;
    const decipher = createDecipheriv('aes-256-gcm', await stretch(passphrase, bytes(salt), cost), bytes(nonce));
    let key: Buffer;
    try {
      key = Buffer.concat([decipher.setAuthTag(bytes(tag)).update(bytes(sealed)), decipher.final()]);
    } catch {
      throw new DoryError('PASSPHRASE_WRONG', 'That is not the passphrase.');
    }
    this.#store.setSetting('wrong tries', { count: 0, at: 0 } satisfies WrongTries);
    return key;
  }

  /** A try counts as wrong until it proves right, so killing the daemon mid-guess wins nothing. */
  #countTry(): void {
    const now = this.#clock();
    const { count, at } = this.#store.setting<WrongTries>('wrong tries') ?? { count: 0, at: 0 };
    const wait = count < FREE_TRIES ? 0 : Math.min(LONGEST_WAIT, FIRST_WAIT * 2 ** (count - FREE_TRIES));
    // After the clock was set back, the wait starts again from now instead of lasting until it catches up.
    if (at > now) this.#store.setSetting('wrong tries', { count, at: now });
    const left = Math.min(at, now) + wait - now;
    if (left > 0) {
      throw new DoryError('APPROVER_BACKOFF', `Too many wrong passphrases. Try again in ${Math.ceil(left / 1000)} s.`, {
        retry_after_ms: left,
      });
    }
    this.#store.setSetting('wrong tries', { count: count + 1, at: now });
  }
}
