import { randomBytes } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { DoryError, personRuns } from '../contract/errors.ts';
import { writeDurably } from '../platform/durable-files.ts';
import { loadMac, type Mac } from '../platform/mac.ts';
import type { Paths } from '../platform/paths.ts';
import { newId } from '../store/ids.ts';
import { KEY_BYTES, keyLost, storeKey, writeKeyFile } from '../store/store-key.ts';
import { seal } from './cards/wrapping.ts';
import { isPresence, type Presence, SEALED_FOR } from './presence.ts';

/** Who keeps the store key. store.key holds the key itself, in hexadecimal, or one of the others as JSON. */
export type Keeper = { protection: 'file' } | { protection: 'keychain'; account: string } | Presence;

export interface KeptKey {
  key: Buffer;
  keeper: Keeper;
  /** Set on a key that this process made, under which nothing can have been stored before. */
  isNew?: true;
}

const KEYCHAIN_CAUSES = {
  waiting: "doryd is waiting for it. Answer the Keychain dialog on the Mac's screen",
  locked: 'it is locked. Over SSH, `security unlock-keychain` opens it',
  denied: 'access was denied',
  failed: 'it failed',
  no_library: "this build cannot load Dory's Swift library",
};

export function keychainUnavailable(cause: keyof typeof KEYCHAIN_CAUSES): DoryError {
  return new DoryError('KEYCHAIN_UNAVAILABLE', `The Keychain keeps the store key, and ${KEYCHAIN_CAUSES[cause]}.`, {
    remediation: [personRuns('install', ...(cause === 'no_library' ? ['recovery', 'restore'] : ['unlock']))],
    details: { cause },
  });
}

/** macOS does not say that it shows a dialog, so a Keychain call that takes this long is taken to wait for one. */
export const DIALOG_MS = 2000;

/** Whether a call that may reach the Keychain ends, well or badly, without waiting for a dialog. */
export function answersPromptly(call: Promise<unknown>): Promise<boolean> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, DIALOG_MS, false);
    const ended = (): void => {
      clearTimeout(timer);
      resolve(true);
    };
    call.then(ended, ended);
  });
}

async function keychain(): Promise<Mac> {
  const { mac } = await loadMac();
  if (mac) return mac;
  throw keychainUnavailable('no_library');
}

/** What store.key says. Anything that is not another keeper's record counts as a key file, and fails as one. */
export function keeperOnFile(paths: Paths): Keeper & { sealed?: string } {
  try {
    const record = JSON.parse(readFileSync(paths.key, 'utf8'));
    if (isPresence(record) || (record.protection === 'keychain' && typeof record.account === 'string')) return record;
  } catch {}
  return { protection: 'file' };
}

/** Each key gets an item of its own, so that renaming store.key is the one step that changes the key. */
export function newKeychainItem(): Keeper {
  return { protection: 'keychain', account: newId('store') };
}

export async function defaultKeeper(): Promise<Keeper> {
  return (await loadMac()).mac ? newKeychainItem() : { protection: 'file' };
}

/** Once this returns, it is the store key. A failure or a crash leaves the one before. */
export async function keep(paths: Paths, { key, keeper }: KeptKey): Promise<void> {
  if (keeper.protection === 'file') return writeKeyFile(paths, key);
  if (keeper.protection === 'keychain') {
    const { state } = await (await keychain()).writeKeychain(keeper.account, key);
    if (state !== 'done') throw keychainUnavailable(state === 'missing' ? 'failed' : state);
  }
  const sealed = keeper.protection === 'presence' ? seal(keeper.publicKey, key, SEALED_FOR) : undefined;
  writeDurably(paths.key, `${JSON.stringify({ ...keeper, sealed })}\n`);
}

export async function firstKey(paths: Paths, keeper: Keeper): Promise<KeptKey> {
  const kept: KeptKey = { key: randomBytes(KEY_BYTES), keeper, isNew: true };
  await keep(paths, kept);
  return kept;
}

/**
 * The key to begin a store with. Any program can write a store.key that names the person's Keychain item, and would
 * be handed that key by a store that it enrolled in. So the item is left alone, and its record is kept in store.key.old.
 */
export async function keyForNewStore(paths: Paths, kept: KeptKey): Promise<KeptKey> {
  if (kept.isNew || kept.keeper.protection !== 'keychain') return kept;
  writeDurably(`${paths.key}.old`, readFileSync(paths.key, 'utf8'));
  return firstKey(paths, newKeychainItem());
}

/** The store key, where it can be had without the person. Only a missing key with no store makes a new one. */
export async function fetchKey(paths: Paths): Promise<KeptKey> {
  const keeper = keeperOnFile(paths);
  if (keeper.protection === 'presence') {
    throw new DoryError('STORE_LOCKED', 'Dory is locked: its store opens only for the person.', {
      remediation: [personRuns('install', 'unlock')],
      details: { locked: true, unlocked_by: keeper.by, pid: process.pid },
    });
  }
  if (!existsSync(paths.key) && !existsSync(paths.store)) return firstKey(paths, await defaultKeeper());
  if (keeper.protection === 'file') return { key: storeKey(paths), keeper };

  const item = await (await keychain()).readKeychain(keeper.account);
  if (item.state === 'found' && item.secret.length === KEY_BYTES) return { key: item.secret, keeper };
  if (item.state === 'found') throw keyLost('STORE_KEY_WRONG', "Dory's Keychain item does not hold a store key.");
  if (item.state !== 'missing') throw keychainUnavailable(item.state);
  if (!existsSync(paths.store)) return firstKey(paths, keeper);
  throw keyLost('STORE_KEY_MISSING', 'The store is there, but its key is not in the Keychain.');
}
