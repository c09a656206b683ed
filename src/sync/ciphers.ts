// The bytes and names of the files in a sync folder. Every later release must read them: see docs/sync.md.
import {
  createCipheriv,
  createDecipheriv,
  createHash,
  createPrivateKey,
  createPublicKey,
  diffieHellman,
  generateKeyPairSync,
  hkdfSync,
  randomBytes,
} from 'node:crypto';
import { spell } from '../store/ids.ts';

export const SYNC_FORMAT = 1;
const MAGIC = Buffer.from('DORYSYNC');
const HEADER = Buffer.concat([MAGIC, Buffer.of(SYNC_FORMAT)]);
const [NONCE_BYTES, TAG_BYTES] = [12, 16];
/** Each letter holds five bits. */
const CODE_LETTERS = 24;

/** Keys are kept and sent as base64url. */
export interface KeyPair {
  publicKey: string;
  privateKey: string;
}

/** What a file's name tells those who have the naming key. `from` and `to` are machines' tags. */
export interface Address {
  from: string;
  to: string;
  /** It rises with each time that the machine writes. */
  round: number;
}

/** The `to` of a file that is for no machine in particular. */
export const ANYONE = '00000000';

function bytesOf(key: string): Buffer {
  return Buffer.from(key, 'base64url');
}

function derive(secret: Buffer | string, purpose: string): string {
  return Buffer.from(hkdfSync('sha256', secret, '', `dory sync ${purpose}`, 32)).toString('base64url');
}

export function newKey(): string {
  return randomBytes(32).toString('base64url');
}

export function newKeyPair(): KeyPair {
  const { x, d } = generateKeyPairSync('x25519').privateKey.export({ format: 'jwk' });
  return { publicKey: x as string, privateKey: d as string };
}

/** The key of what one machine tells another. Only those two can make it, so nobody else can read or forge that. */
export function keyBetween(own: KeyPair, other: string, direction: 'to' | 'from'): string {
  const curve = { kty: 'OKP', crv: 'X25519' };
  const shared = diffieHellman({
    privateKey: createPrivateKey({ format: 'jwk', key: { ...curve, x: own.publicKey, d: own.privateKey } }),
    publicKey: createPublicKey({ format: 'jwk', key: { ...curve, x: other } }),
  });
  return derive(shared, `manifest ${direction === 'to' ? [own.publicKey, other] : [other, own.publicKey]}`);
}

export function hashOf(bytes: Buffer | string): string {
  return createHash('sha256').update(bytes).digest('base64url');
}

export function machineIdOf(publicKey: string): string {
  return `mch_${spell(bytesOf(hashOf(publicKey)).subarray(0, 14))}`;
}

export function tagOf(publicKey: string): string {
  return bytesOf(hashOf(publicKey)).toString('hex', 28);
}

export function newCode(): string {
  return spell(randomBytes(CODE_LETTERS)).replace(/.{4}(?!$)/g, '$&-');
}

/** A code is the same in any letter case, and with anything between its letters. */
export function keysOfCode(code: string): { naming: string; content: string } {
  const letters = code.toLowerCase().replace(/[^a-z\d]/g, '');
  return { naming: derive(letters, 'pairing names'), content: derive(letters, 'pairing') };
}

/** A name is one AES block, of which a quarter is random. Without the key it cannot be told from any other. */
export function nameOf(naming: string, { from, to, round }: Address): string {
  const block = Buffer.concat([Buffer.from(from + to + round.toString(16).padStart(8, '0'), 'hex'), randomBytes(4)]);
  return createCipheriv('aes-256-ecb', bytesOf(naming), null).setAutoPadding(false).update(block).toString('hex');
}

export function addressOf(naming: string, name: string): Address {
  const block = createDecipheriv('aes-256-ecb', bytesOf(naming), null).setAutoPadding(false).update(name, 'hex');
  return { from: block.toString('hex', 0, 4), to: block.toString('hex', 4, 8), round: block.readUInt32BE(8) };
}

/** The name is authenticated too, so a file is of no use under another. */
export function encrypt(key: string, name: string, content: Buffer): Buffer {
  const nonce = randomBytes(NONCE_BYTES);
  const cipher = createCipheriv('aes-256-gcm', bytesOf(key), nonce).setAAD(Buffer.concat([HEADER, Buffer.from(name)]));
  return Buffer.concat([HEADER, nonce, cipher.update(content), cipher.final(), cipher.getAuthTag()]);
}

export function decrypt(key: string, name: string, file: Buffer): Buffer | 'newer_format' | 'damaged' {
  if (file.subarray(0, MAGIC.length).equals(MAGIC) && (file[MAGIC.length] ?? 0) > SYNC_FORMAT) return 'newer_format';
  const start = HEADER.length + NONCE_BYTES;
  try {
    const decipher = createDecipheriv('aes-256-gcm', bytesOf(key), file.subarray(HEADER.length, start), {
      authTagLength: TAG_BYTES,
    })
      .setAAD(Buffer.concat([file.subarray(0, HEADER.length), Buffer.from(name)]))
      .setAuthTag(file.subarray(-TAG_BYTES));
    return Buffer.concat([decipher.update(file.subarray(start, -TAG_BYTES)), decipher.final()]);
  } catch {
    return 'damaged';
  }
}
