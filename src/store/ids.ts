import { randomBytes } from 'node:crypto';

const ALPHABET = 'abcdefghijkmnpqrstuvwxyz23456789';

/** Five bits of each byte, in letters that are hard to mistake. */
export function spell(bytes: Uint8Array): string {
  return Array.from(bytes, (byte) => ALPHABET[byte & 31]).join('');
}

let drawn = Buffer.alloc(0);

/** Asking the system once for each id is a tenth of what it costs to store an atom. */
function random(length: number): Buffer {
  if (drawn.length < length) drawn = randomBytes(256 * length);
  const bytes = drawn.subarray(0, length);
  drawn = drawn.subarray(length);
  return bytes;
}

/** Random, so that an id says nothing about when its thing was made or how many there are. */
export function newId(prefix: string): string {
  return `${prefix}_${spell(random(14))}`;
}
