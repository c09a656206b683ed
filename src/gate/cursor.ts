import { createCipheriv, createDecipheriv, randomBytes } from 'node:crypto';
import { DoryError } from '../contract/errors.ts';
import type { Store } from '../store/store.ts';

// A cursor is encrypted, because the distance between two row numbers would count the withheld rows between them.

export function sealCursor(store: Store, listing: string, position: number): string {
  const nonce = randomBytes(12);
  const cipher = createCipheriv('aes-256-gcm', store.subkey(`cursor ${listing}`), nonce);
  const sealed = cipher.update(String(position).padStart(16));
  cipher.final();
  return Buffer.concat([nonce, sealed, cipher.getAuthTag()]).toString('hex');
}

export function openCursor(store: Store, listing: string, cursor: string): number {
  try {
    const bytes = Buffer.from(cursor, 'hex');
    const key = store.subkey(`cursor ${listing}`);
    const decipher = createDecipheriv('aes-256-gcm', key, bytes.subarray(0, 12), { authTagLength: 16 });
    decipher.setAuthTag(bytes.subarray(28));
    return Number(Buffer.concat([decipher.update(bytes.subarray(12, 28)), decipher.final()]).toString());
  } catch {
    throw new DoryError('CLI_USAGE', '--cursor takes the `next_cursor` of an earlier page of this listing.');
  }
}
