import { randomBytes } from 'node:crypto';
import { countTry, NO_WRONG_TRIES, SCRYPT_COST, stretch, type WrongTries } from '../consent/passphrase.ts';
import { DoryError, personRuns } from '../contract/errors.ts';
import type { Clock } from '../platform/clock.ts';
import { loadMac, type Mac, type Prompt } from '../platform/mac.ts';
import { KEY_BYTES, keyLost } from '../store/store-key.ts';
import { SeededKey, seal, unseal } from './cards/wrapping.ts';

/** A key pair whose private half only the person can use. The store key is sealed to it, so rotating needs no secret. */
export type Presence = { protection: 'presence'; publicKey: string } & (
  | { by: 'passphrase'; salt: string; cost: number }
  | { by: 'enclave'; handle: string }
);

export const SEALED_FOR = 'store key';

/** What turns a P-256 point into SPKI. */
const SPKI_HEADER = Buffer.from('3059301306072a8648ce3d020106082a8648ce3d030107034200', 'hex');

export function isPresence(record: Record<string, unknown>): boolean {
  const { protection, by, publicKey, sealed, salt, cost, handle } = record;
  const isCost = typeof cost === 'number' && cost > 1 && cost <= SCRYPT_COST * 8 && Number.isInteger(Math.log2(cost));
  const texts = [publicKey, sealed, by === 'enclave' ? handle : by === 'passphrase' && isCost && salt];
  return protection === 'presence' && texts.every((text) => typeof text === 'string');
}

async function enclave(): Promise<Mac> {
  const { mac, reason } = await loadMac();
  if (mac) return mac;
  throw keyLost('STORE_KEY_MISSING', `The store key is wrapped by a Secure Enclave. ${reason}`);
}

async function byTouch(
  { publicKey, handle }: Presence & { by: 'enclave' },
  sealed: string,
  prompt: Prompt,
): Promise<Buffer> {
  const mac = await enclave();
  const agree = (point: Buffer): Promise<Buffer> =>
    mac.sharedSecret(Buffer.from(handle, 'base64'), Buffer.concat([SPKI_HEADER, point]), prompt);
  const key = await unseal({ publicKey, agree }, sealed, SEALED_FOR);
  if (key) return key;
  throw keyLost('STORE_KEY_WRONG', "This Mac's Secure Enclave does not unwrap the store key.");
}

/** By this passphrase or, without one, by the Secure Enclave. */
export async function newPresence(
  passphrase: string | undefined,
  cost: number,
  cancel: AbortSignal,
): Promise<Presence> {
  if (passphrase !== undefined) {
    const salt = randomBytes(16);
    const { publicKey } = new SeededKey(await stretch(passphrase, salt, cost));
    return { protection: 'presence', by: 'passphrase', publicKey, salt: salt.toString('base64'), cost };
  }
  const made = await (await enclave()).createAgreementKey();
  const publicKey = made.publicKey.subarray(SPKI_HEADER.length).toString('base64');
  const presence = {
    protection: 'presence',
    by: 'enclave',
    publicKey,
    handle: made.handle.toString('base64'),
  } as const;
  // Tried once before the store depends on it.
  const reason = 'check the key that will unlock your memory';
  await byTouch(presence, seal(publicKey, randomBytes(KEY_BYTES), SEALED_FOR), { reason, cancel });
  return presence;
}

/** Unwraps the store key for the person. Wrong tries are counted in memory, as the store is shut. */
export class Unlocker {
  readonly #clock: Clock;
  #tries: WrongTries = NO_WRONG_TRIES;

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  async unwrap(
    presence: Presence,
    sealed: string,
    passphrase: string | undefined,
    cancel: AbortSignal,
  ): Promise<Buffer> {
    if (presence.by === 'enclave') {
      if (passphrase === undefined) return byTouch(presence, sealed, { reason: 'unlock your memory', cancel });
      throw new DoryError('APPROVER_MISMATCH', 'This store is unlocked with Touch ID, and has no passphrase.');
    }
    if (passphrase === undefined) throw new DoryError('CLI_USAGE', 'This store is unlocked with its passphrase.');
    countTry(this.#tries, this.#clock(), (tries) => {
      this.#tries = tries;
    });
    const own = new SeededKey(await stretch(passphrase, Buffer.from(presence.salt, 'base64'), presence.cost));
    if (own.publicKey !== presence.publicKey) {
      throw new DoryError('PASSPHRASE_WRONG', 'That is not the passphrase.', {
        hint: 'If it is lost, the recovery card opens the store: dory recovery restore',
        remediation: [personRuns('install', 'unlock'), personRuns('install', 'recovery', 'restore')],
      });
    }
    this.#tries = NO_WRONG_TRIES;
    const key = await unseal(own, sealed, SEALED_FOR);
    if (key) return key;
    throw keyLost('STORE_KEY_WRONG', 'The passphrase is right, but store.key is damaged.');
  }
}
