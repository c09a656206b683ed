import type { Backups } from '../../custody/backups/backups.ts';
import { cardsOf, writeCardFile } from '../../custody/cards/pinned-cards.ts';
import type { Custody } from '../../custody/custody.ts';
import { PROTECTION } from '../../custody/restore/settings.ts';
import type { Services } from '../services.ts';

export interface KeysPart {
  custody: Custody;
  backups: Backups;
}

/** The store says which cards are in force, so a recovery.json that was lost or planted is written again. */
export function startKeys({ custody, backups, store, paths, log }: Services): void {
  const { key, keeper } = custody.held;
  try {
    writeCardFile(paths, cardsOf(store), key);
    if (store.setting(PROTECTION) !== keeper.protection) store.setSetting(PROTECTION, keeper.protection);
  } catch (error) {
    log.failure('card file failed', error);
  }
  backups.start();
}

export function stopKeys({ backups }: Services): Promise<void> {
  return backups.stop();
}
