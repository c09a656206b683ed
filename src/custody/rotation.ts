// A rotation is safe to kill at any moment, because every step replaces one whole file:
//   1. store.key.previous holds the old key under the new one.
//   2. store.key holds the new key. From here on, any start finishes the rotation, and the old Keychain item can go.
//   3. recovery.json holds the new key, before anything depends on it alone.
//   4. A copy under the new key takes the store's place.
//   5. Each backup gets a label under the new key.
//   6. The old key goes.
import { randomBytes } from 'node:crypto';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { writeDurably } from '../platform/durable-files.ts';
import type { Paths } from '../platform/paths.ts';
import { glanceAt, storeDamaged } from '../store/remains.ts';
import { emptyLog, replaceDatabase } from '../store/sqlite.ts';
import { KEY_BYTES } from '../store/store-key.ts';
import { backupKey } from './backups/backup-file.ts';
import { offThread } from './backups/copying.ts';
import type { Shelf } from './backups/shelf.ts';
import { cardsAmong, writeCardFile } from './cards/pinned-cards.ts';
import { unwrap, wrap } from './cards/wrapping.ts';
import { type Keeper, type KeptKey, keep, keeperOnFile } from './keeper.ts';
import { deleteRetired, retire } from './retired-items.ts';

const PURPOSE = 'previous store key';

export interface Keys extends KeptKey {
  /** Until a rotation is finished, the store and its backups may still be under this one. */
  previous: KeptKey | null;
}

export function everyKey(keys: Keys | null): Buffer[] {
  return keys ? [keys.key, ...(keys.previous ? [keys.previous.key] : [])] : [];
}

/** A previous key that this one does not unwrap was left by a rotation that never reached its second step. */
export function withPrevious(paths: Paths, kept: KeptKey): Keys {
  const record = existsSync(paths.previousKey) && unwrap(kept.key, readFileSync(paths.previousKey, 'utf8'), PURPOSE);
  if (!record) return { ...kept, previous: null };
  const { key, keeper } = JSON.parse(record.toString()) as { key: string; keeper: Keeper };
  return { ...kept, previous: { key: Buffer.from(key, 'hex'), keeper } };
}

/** Done before the rotation is answered, so that the answer can warn of an item that stays. */
async function dismiss(paths: Paths, leaving: Keeper): Promise<void> {
  try {
    retire(paths, leaving);
  } catch {
    // The new key is in force by now, so this must not fail. Step 6 lists the previous key's item again.
  }
  await deleteRetired(paths);
}

/** Steps 1 and 2. While an earlier rotation is unfinished the key stays, and only its keeper changes. */
export async function beginRotation(paths: Paths, keys: Keys, keeper: Keeper): Promise<Keys> {
  const leaving = keeperOnFile(paths);
  if (keys.previous) {
    await keep(paths, { key: keys.key, keeper });
    await dismiss(paths, leaving);
    return { ...keys, keeper };
  }
  const key = randomBytes(KEY_BYTES);
  const record = JSON.stringify({ key: keys.key.toString('hex'), keeper: leaving });
  writeDurably(paths.previousKey, wrap(key, Buffer.from(record), PURPOSE));
  await keep(paths, { key, keeper });
  await dismiss(paths, leaving);
  return { key, keeper, previous: { key: keys.key, keeper: leaving } };
}

/** Steps 3 to 6, on a store that is closed. */
export async function finishRotation(paths: Paths, keys: Keys, previous: KeptKey, shelf: Shelf): Promise<Keys> {
  const found = glanceAt(paths.store, everyKey(keys));
  if (!found?.settings) throw storeDamaged();
  const cards = cardsAmong(found.settings);
  writeCardFile(paths, cards, keys.key);
  if (found.key === previous.key) {
    const copy = `${paths.store}.new`;
    emptyLog(paths.store, previous.key);
    await offThread('copy', { path: paths.store, key: previous.key }, { path: copy, key: keys.key });
    replaceDatabase(copy, paths.store);
  }
  await shelf.relabel((backup) => backupKey(backup, everyKey(keys)), { storeKey: keys.key, cards });
  retire(paths, previous.keeper);
  rmSync(paths.previousKey);
  return { ...keys, previous: null };
}
