import { copyFileSync, existsSync, mkdirSync, readdirSync, renameSync } from 'node:fs';
import { basename, join } from 'node:path';
import { announceEpoch } from '../../gate/ledger.ts';
import type { Paths } from '../../platform/paths.ts';
import { newId } from '../../store/ids.ts';
import { glanceAt, Remains } from '../../store/remains.ts';
import { companionsOf, emptyLog, removeDatabase, replaceDatabase } from '../../store/sqlite.ts';
import { Store } from '../../store/store.ts';
import type { OpenedBackup } from '../backups/backup-file.ts';
import { offThread } from '../backups/copying.ts';
import type { Shelf } from '../backups/shelf.ts';
import { cardsAmong } from '../cards/pinned-cards.ts';
import { everyKey, type Keys } from '../rotation.ts';
import { carryLedger, carryOver } from './carried.ts';
import { carrySettings, REMOTE_REACH, SYNC_BATCHES, SYNC_GROUP } from './settings.ts';
import { nothingUnsettled, UNSETTLED } from './settling.ts';

function changeStore(path: string, key: Buffer, work: (store: Store) => void): void {
  const store = new Store(path, key);
  try {
    store.write(() => work(store));
  } finally {
    store.close();
  }
}

/** Makes a checked copy of the backup in this build's format. Once it has its name, the next opening finishes the restore. */
export async function stageRestore(
  paths: Paths,
  shelf: Shelf,
  { backup, key }: OpenedBackup,
  storeKey: Buffer,
  adjust: (staged: Store) => void,
): Promise<void> {
  const copy = `${paths.restored}.new`;
  await shelf.reading(backup, (path) => offThread('copy', { path, key }, { path: copy, key: storeKey }));
  try {
    changeStore(copy, storeKey, adjust);
    replaceDatabase(copy, paths.restored);
  } finally {
    removeDatabase(copy);
  }
}

/** Moves the store to a folder of its own, with what lets the card open it. Dory deletes none that it could not back up. */
export function setAside(paths: Paths, ...withIt: string[]): void {
  if (!existsSync(paths.store)) return;
  const folder = join(paths.setAside, newId('old'));
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  if (existsSync(paths.cards)) copyFileSync(paths.cards, join(folder, basename(paths.cards)));
  for (const file of [paths.store, ...companionsOf(paths.store), ...withIt].filter((each) => existsSync(each)))
    renameSync(file, join(folder, basename(file)));
}

export function setAsideFolders(paths: Paths): string[] {
  return existsSync(paths.setAside) ? readdirSync(paths.setAside).map((name) => join(paths.setAside, name)) : [];
}

/** One transaction, which a restore that was interrupted does not run twice. */
function merge(restored: Store, remains: Remains | null): void {
  if (restored.setting(UNSETTLED)) return;
  const settings = remains?.settings();
  const live = settings && !settings.has('approver') ? null : remains;
  const unsettled = nothingUnsettled();
  // Only a live store can vouch for these: an intent may have run since, and a grant been revoked.
  for (const table of ['intents', 'remote_credentials', 'sandbox_allowances', 'sandboxes'])
    restored.sql(`DELETE FROM ${table}`).run();
  for (const name of [REMOTE_REACH, SYNC_GROUP, SYNC_BATCHES]) restored.dropSetting(name);
  if (settings) carrySettings(restored, settings);
  const sameStore = !settings || settings.get('secret') === restored.setting('secret');
  announceEpoch(restored, !(live && sameStore && carryLedger(restored, live)));
  if (live) carryOver(restored, live, unsettled);
  restored.setSetting(UNSETTLED, unsettled);
}

/** Backs up the store that is about to be replaced, or else sets it aside. An empty one is worth neither. */
async function retire(paths: Paths, keys: Keys, shelf: Shelf): Promise<void> {
  const live = glanceAt(paths.store, everyKey(keys));
  if (!live?.settings) return setAside(paths);
  if (!live.settings.has('approver')) return;
  try {
    emptyLog(paths.store, live.key);
    const holders = { storeKey: keys.key, cards: cardsAmong(live.settings) };
    await shelf.add({ path: paths.store, key: live.key }, 'restore', holders);
  } catch {
    setAside(paths);
  }
}

/** Merges the closed store's narrowings into the staged backup, and puts that in its place. */
export async function finishRestore(paths: Paths, keys: Keys, shelf: Shelf): Promise<void> {
  try {
    changeStore(paths.restored, keys.key, (restored) =>
      Remains.read(paths.store, everyKey(keys), (live) => merge(restored, live)),
    );
    await retire(paths, keys, shelf);
  } catch (error) {
    removeDatabase(paths.restored);
    throw error;
  }
  replaceDatabase(paths.restored, paths.store);
}
