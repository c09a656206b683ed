import type { DoryError } from '../contract/errors.ts';
import type { Answer, DaemonVerb } from '../contract/verb-table.ts';
import type { Paths } from '../platform/paths.ts';
import { glanceAt } from '../store/remains.ts';
import { Store } from '../store/store.ts';
import { backupKey } from './backups/backup-file.ts';
import type { Shelf } from './backups/shelf.ts';
import { CARDS, pinOf } from './cards/pinned-cards.ts';
import { carrySettings } from './restore/settings.ts';

export type StoreState = Answer<'keys status'>['state'];

const STATES: Partial<Record<DoryError['code'], StoreState>> = {
  STORE_LOCKED: 'locked',
  KEYCHAIN_UNAVAILABLE: 'locked',
  STORE_KEY_MISSING: 'key_missing',
  STORE_KEY_WRONG: 'key_missing',
  STORE_DAMAGED: 'damaged',
  STORE_TOO_NEW: 'too_new',
};

const WITHOUT_KEY: readonly DaemonVerb[] = [
  'daemon shutdown',
  'events',
  'events next',
  'keys status',
  'keys unlock',
  'recovery manifest',
  'card check',
  'card recover',
  'backup list',
];
const WITH_KEY: readonly DaemonVerb[] = [
  'backup verify',
  'backup restore',
  'backup adopt',
  'approve list',
  'approve wait',
  'approve decline',
  'approver status',
  'approver sign',
];

export function stateAfter(refusal: DoryError): StoreState {
  return STATES[refusal.code] ?? 'failed';
}

/** Whether a daemon whose store is shut still answers this verb. */
export function answeredWhile(state: StoreState, verb: DaemonVerb): boolean {
  if (state === 'locked' && verb === 'daemon status') return true;
  return WITHOUT_KEY.includes(verb) || ((state === 'damaged' || state === 'too_new') && WITH_KEY.includes(verb));
}

function lastSettings(paths: Paths, storeKeys: Buffer[], shelf: Shelf): Map<string, unknown> {
  const live = glanceAt(paths.store, storeKeys)?.settings;
  if (live?.has('approver')) return live;
  for (const backup of shelf.own(storeKeys)) {
    const settings = glanceAt(backup.path, [backupKey(backup, storeKeys) as Buffer])?.settings;
    // Its label follows every reissue, and its own list of cards does not.
    if (settings) return settings.set(CARDS, backup.cards.map(pinOf));
  }
  return new Map();
}

/**
 * An empty store in memory, over which the daemon answers while the real one is shut. Given the key it knows the
 * approver, so that restoring a damaged store is an intent like any other.
 */
export function standIn(paths: Paths, storeKeys: Buffer[], shelf: Shelf): Store {
  const store = new Store(paths.store, null);
  if (storeKeys.length > 0) carrySettings(store, lastSettings(paths, storeKeys, shelf));
  return store;
}
