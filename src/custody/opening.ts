import { existsSync, rmSync } from 'node:fs';
import type { Paths } from '../platform/paths.ts';
import { glanceAt, storeDamaged } from '../store/remains.ts';
import { MIGRATIONS } from '../store/schema.ts';
import { removeDatabase } from '../store/sqlite.ts';
import { Store } from '../store/store.ts';
import { keyLost } from '../store/store-key.ts';
import type { Shelf } from './backups/shelf.ts';
import { cardsAmong } from './cards/pinned-cards.ts';
import { finishRestore } from './restore/staging.ts';
import { everyKey, finishRotation, type Keys } from './rotation.ts';

/**
 * Finishes a restore and a rotation that were begun, by this process or by one that was killed. Neither failing
 * keeps the store shut: a restore is dropped, and a rotation is tried again at the next start.
 */
export async function finishChanges(
  paths: Paths,
  keys: Keys,
  shelf: Shelf,
): Promise<{ keys: Keys; setback?: unknown }> {
  try {
    shelf.sweep();
    for (const path of [paths.store, paths.restored]) removeDatabase(`${path}.new`);
    if (existsSync(paths.restored)) await finishRestore(paths, keys, shelf);
    return { keys: keys.previous ? await finishRotation(paths, keys, keys.previous, shelf) : keys };
  } catch (setback) {
    return { keys, setback };
  }
}

/** Opens the store with whichever key it is under, and backs it up first if this build would migrate it. */
export async function openStore(
  paths: Paths,
  keys: Keys,
  shelf: Shelf,
  migrations: readonly string[] = MIGRATIONS,
): Promise<{ store: Store; key: Buffer }> {
  const found = glanceAt(paths.store, everyKey(keys));
  // A backup that the key opens shows that the key is right, and that there was a store.
  if (!found?.format && shelf.own(everyKey(keys)).length > 0)
    throw storeDamaged('The store is missing, or its first page is damaged.');
  if (!found && existsSync(paths.store)) throw keyLost('STORE_KEY_WRONG', 'The store key does not open this store.');

  const key = found?.key ?? keys.key;
  if (found?.format && found.format < migrations.length)
    await shelf.add({ path: paths.store, key }, 'migration', { storeKey: keys.key, cards: cardsAmong(found.settings) });
  if (!keys.previous) rmSync(paths.previousKey, { force: true });
  return { store: new Store(paths.store, key, migrations), key };
}
