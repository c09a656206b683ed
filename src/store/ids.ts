import { randomBytes } from 'node:crypto';

const ALPHABET = 'abcdefghijkmnpqrstuvwxyz23456789';

/** Five bits of each byte, in letters that are hard to mistake. */
export function spell(bytes: Uint8Array): string {
  return Array.from(bytes, (byte) => ALPHABET[byte & 31]).join('');
}

/** Random, so that an id says nothing about when its thing was made or how many there are. */
export function newId(prefix: string): string {
  return `${prefix}_${spell(randomBytes(14))}`;
}
