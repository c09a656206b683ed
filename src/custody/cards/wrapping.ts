import { createCipheriv, createDecipheriv, createECDH, type ECDH, hkdfSync, randomBytes } from 'node:crypto';
import { systemCode } from '../../contract/errors.ts';

const NONCE = 12;
const TAG = 16;
const POINT = 65;

/** Whoever holds a private key: it gives the ECDH secret shared with another P-256 point. */
export type Agree = (point: Buffer) => Buffer | Promise<Buffer>;

export function derive(secret: Uint8Array, purpose: string, length = 32): Buffer {
  return Buffer.from(hkdfSync('sha256', secret, '', `dory ${purpose}`, length));
}

/** AES-256-GCM, in base64. It opens only for the same `purpose`. */
export function wrap(key: Buffer, secret: Buffer, purpose: string): string {
  const nonce = randomBytes(NONCE);
  const cipher = createCipheriv('aes-256-gcm', derive(key, 'wrapping'), nonce).setAAD(Buffer.from(purpose));
  return Buffer.concat([nonce, cipher.update(secret), cipher.final(), cipher.getAuthTag()]).toString('base64');
}

/** Null for another key, another purpose or altered bytes. */
export function unwrap(key: Buffer, wrapped: string, purpose: string): Buffer | null {
  try {
    const bytes = Buffer.from(wrapped, 'base64');
    const decipher = createDecipheriv('aes-256-gcm', derive(key, 'wrapping'), bytes.subarray(0, NONCE));
    decipher.setAAD(Buffer.from(purpose)).setAuthTag(bytes.subarray(-TAG));
    return Buffer.concat([decipher.update(bytes.subarray(NONCE, -TAG)), decipher.final()]);
  } catch {
    return null;
  }
}

/** A key pair that the same seed always gives again. */
export class SeededKey {
  readonly #pair: ECDH = createECDH('prime256v1');
  /** An uncompressed point, in base64. */
  readonly publicKey: string;

  constructor(seed: Uint8Array) {
    const scalar = derive(seed, 'key pair');
    // Without its top bit, the number is always below the order of the curve.
    scalar.writeUInt8(scalar.readUInt8(0) & 0x7f);
    this.#pair.setPrivateKey(scalar);
    this.publicKey = this.#pair.getPublicKey('base64');
  }

  readonly agree: Agree = (point) => this.#pair.computeSecret(point);
}

/** Wraps for the holder of a private key, who need not be there. Anyone can do so: it proves nothing. */
export function seal(publicKey: string, secret: Buffer, purpose: string): string {
  const once = createECDH('prime256v1');
  const point = once.generateKeys();
  const wrapped = wrap(once.computeSecret(publicKey, 'base64'), secret, `${purpose} ${publicKey}`);
  return Buffer.concat([point, Buffer.from(wrapped, 'base64')]).toString('base64');
}

export async function unseal(
  { publicKey, agree }: { publicKey: string; agree: Agree },
  sealed: string,
  purpose: string,
): Promise<Buffer | null> {
  const bytes = Buffer.from(sealed, 'base64');
  try {
    const shared = await agree(bytes.subarray(0, POINT));
    return unwrap(shared, bytes.subarray(POINT).toString('base64'), `${purpose} ${publicKey}`);
  } catch (error) {
    if (systemCode(error) === 'ERR_CRYPTO_ECDH_INVALID_PUBLIC_KEY') return null;
    throw error;
  }
}
