import { statSync } from 'node:fs';
import { type DoryError, isKeychainWait } from '../contract/errors.ts';
import type { Answer } from '../contract/verb-table.ts';
import type { Clock } from '../platform/clock.ts';
import type { Paths } from '../platform/paths.ts';
import { glanceAt } from '../store/remains.ts';
import { Store } from '../store/store.ts';
import { backupKey } from './backups/backup-file.ts';
import { Shelf } from './backups/shelf.ts';
import { CARDS, pinOf } from './cards/pinned-cards.ts';
import { answersPromptly, fetchKey, type KeptKey, keychainUnavailable, keyForNewStore } from './keeper.ts';
import { finishChanges, openStore } from './opening.ts';
import { Unlocker } from './presence.ts';
import { carrySettings } from './restore/settings.ts';
import { deleteRetired } from './retired-items.ts';
import { everyKey, type Keys, withPrevious } from './rotation.ts';

export type StoreState = Answer<'keys status'>['state'];

const STATES: Partial<Record<DoryError['code'], StoreState>> = {
  STORE_LOCKED: 'locked',
  KEYCHAIN_UNAVAILABLE: 'locked',
  STORE_KEY_MISSING: 'key_missing',
  STORE_KEY_WRONG: 'key_missing',
  STORE_DAMAGED: 'damaged',
  STORE_TOO_NEW: 'too_new',
};

export interface OpenedStore {
  store: Store;
  key: Buffer;
  /** Why a restore or a rotation could not be finished. The store is open all the same. */
  setback?: unknown;
}

function lastSettings(paths: Paths, storeKeys: Buffer[], shelf: Shelf): Map<string, unknown> {
  const live = glanceAt(paths.store, storeKeys)?.settings;
  if (live?.has('approver')) return live;
  for (const backup of shelf.own(storeKeys)) {
    const settings = glanceAt(backup.path, [backupKey(backup, storeKeys) as Buffer])?.settings;
    // The cards come from the backup's label, which is rewritten at every reissue. The list inside the backup may be
    // out of date.
    if (settings) return settings.set(CARDS, backup.cards.map(pinOf));
  }
  return new Map();
}

/** Holds the store key, opens the store with it, and knows why the store is shut when it is. */
export class Custody {
  readonly unlocker: Unlocker;
  readonly shelf: Shelf;
  /** Null while the key is not at hand. */
  keys: Keys | null = null;
  /** Why the store is shut; null while it is open. */
  refusal: DoryError | null = null;
  readonly #paths: Paths;
  #filesWhenShut = '';
  /** A fetch that met a Keychain dialog. The next opening takes its result, so that the person is asked once. */
  #fetching: Promise<KeptKey> | null = null;

  constructor(paths: Paths, clock: Clock) {
    this.#paths = paths;
    this.shelf = new Shelf(paths, clock);
    this.unlocker = new Unlocker(clock);
  }

  get state(): StoreState {
    return this.refusal ? (STATES[this.refusal.code] ?? 'failed') : 'open';
  }

  /** Whether the store is shut only until a Keychain dialog is answered. */
  get awaitsKeychain(): boolean {
    return this.refusal !== null && isKeychainWait(this.refusal.body);
  }

  /** Resolves once that dialog has been answered, either way. */
  async keychainAnswered(): Promise<void> {
    await this.#fetching?.catch(() => {});
  }

  /** The keys, for a verb that is answered only while they are at hand. */
  get held(): Keys {
    if (this.keys) return this.keys;
    throw this.refusal;
  }

  /** Whether the key or the store has been touched since it was shut, as by a person who mends it by hand. */
  get changedSinceShut(): boolean {
    return this.#files() !== this.#filesWhenShut;
  }

  /** Without `given`, it fetches the keys from their keeper. */
  async open(given: Keys | null): Promise<OpenedStore> {
    const paths = this.#paths;
    const kept = given ?? withPrevious(paths, await this.#fetch());
    const { keys: found, setback } = await finishChanges(paths, kept, this.shelf);
    const inUse = statSync(paths.store, { throwIfNoEntry: false })?.size || this.shelf.own(everyKey(found)).length;
    const keys = given || inUse ? found : { ...(await keyForNewStore(paths, found)), previous: null };
    this.keys = keys;
    await deleteRetired(paths);
    return { ...(await openStore(paths, keys, this.shelf)), setback };
  }

  /**
   * Notes why the store is shut, and gives a store in memory for the intents of that time. With the key at hand it
   * has the person's settings, so that restoring a damaged store is approved like any other change.
   */
  shut(refusal: DoryError): Store {
    this.refusal = refusal;
    const { state } = this;
    if (state === 'locked' || state === 'key_missing') this.keys = null;
    const store = new Store(this.#paths.store, null);
    if (state === 'failed') return store;
    if (this.keys) carrySettings(store, lastSettings(this.#paths, everyKey(this.keys), this.shelf));
    this.#filesWhenShut = this.#files();
    return store;
  }

  async #fetch(): Promise<KeptKey> {
    this.#fetching ??= fetchKey(this.#paths);
    const fetching = this.#fetching;
    if (!(await answersPromptly(fetching))) throw keychainUnavailable('waiting');
    this.#fetching = null;
    return fetching;
  }

  #files(): string {
    const stamp = (path: string): unknown[] => {
      const stats = statSync(path, { throwIfNoEntry: false });
      return [stats?.ino, stats?.size, stats?.mtimeMs];
    };
    return [this.#paths.key, this.#paths.store].flatMap(stamp).join();
  }
}
