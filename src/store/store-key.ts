import { randomBytes } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { DoryError, personRuns } from '../contract/errors.ts';
import { writeDurably } from '../platform/durable-files.ts';
import type { Paths } from '../platform/paths.ts';

export const KEY_BYTES = 32;

export function keyLost(code: 'STORE_KEY_MISSING' | 'STORE_KEY_WRONG', message: string): DoryError {
  return new DoryError(code, message, {
    hint: 'The store is untouched. Put its key back, or open it with the recovery card.',
    remediation: [personRuns('install', 'recovery', 'restore')],
  });
}

export function writeKeyFile(paths: Pick<Paths, 'key'>, key: Buffer): void {
  writeDurably(paths.key, `${key.toString('hex')}\n`);
}

/** Reads a store key that is kept in a file, and makes one only where there is no store for it to orphan. */
export function storeKey(paths: Pick<Paths, 'key' | 'store'>): Buffer {
  if (!existsSync(paths.key)) {
    if (existsSync(paths.store))
      throw keyLost('STORE_KEY_MISSING', `The store is there, but its key file ${paths.key} is missing.`);
    writeKeyFile(paths, randomBytes(KEY_BYTES));
  }
  const hex = readFileSync(paths.key, 'utf8').trim();
  if (!/^[0-9a-f]{64}$/i.test(hex)) throw keyLost('STORE_KEY_WRONG', `${paths.key} does not hold a store key.`);
  return Buffer.from(hex, 'hex');
}
