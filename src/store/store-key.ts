import { randomBytes } from 'node:crypto';
import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { DoryError } from '../contract/errors.ts';
import type { Paths } from '../platform/paths.ts';

/** Reads the store key, and makes one only where there is no store for it to orphan. */
export function storeKey(paths: Pick<Paths, 'key' | 'store'>): Buffer {
  if (!existsSync(paths.key)) {
    if (existsSync(paths.store)) {
      throw new DoryError('STORE_KEY_MISSING', `The store is there, but its key file ${paths.key} is missing.`, {
        hint: 'Put the key file back from a backup. The store is untouched.',
      });
    }
    writeFileSync(`${paths.key}.new`, `${randomBytes(32).toString('hex')}\n`, { mode: 0o600, flush: true });
    renameSync(`${paths.key}.new`, paths.key);
  }
  const hex = readFileSync(paths.key, 'utf8').trim();
  if (!/^[0-9a-f]{64}$/i.test(hex)) {
    throw new DoryError('STORE_KEY_WRONG', `${paths.key} does not hold a store key (64 hexadecimal digits).`, {
      hint: 'Put the key file back from a backup. The store is untouched.',
    });
  }
  return Buffer.from(hex, 'hex');
}
