import { WITHOUT_MODEL } from '../../models/models.ts';
import type { Store } from '../../store/store.ts';
import { CARDS } from '../cards/pinned-cards.ts';

/** The setting from which a recovery learns that the person had chosen presence. */
export const PROTECTION = 'key protection';

export const REMOTE_REACH = 'remote reach';

export const MACHINE_BACKUPS = 'machine backups';

export const SYNC_GROUP = 'sync group';
export const SYNC_CHOICES = 'sync choices';
/** It names atoms by their numbers, which a restore gives out again. */
export const SYNC_BATCHES = 'sync batches';

/** The settings that say who the person is and what they chose. The others describe a store's contents, and stay with them. */
function isThePersons(name: string): boolean {
  return (
    name.startsWith('approver') ||
    [
      'wrong tries',
      PROTECTION,
      'network',
      REMOTE_REACH,
      WITHOUT_MODEL,
      MACHINE_BACKUPS,
      SYNC_GROUP,
      SYNC_CHOICES,
    ].includes(name)
  );
}

/** A restore brings back no earlier approver and no retired card. A store without an approver has nothing to pass on. */
export function carrySettings(restored: Store, live: ReadonlyMap<string, unknown>): void {
  if (!live.has('approver')) return;
  for (const name of restored.allSettings().keys()) if (isThePersons(name)) restored.dropSetting(name);
  for (const [name, value] of live) if (isThePersons(name) || name === CARDS) restored.setSetting(name, value);
}
