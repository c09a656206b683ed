import { mkdirSync } from 'node:fs';
import { PassphraseApprover } from '../../src/consent/passphrase-approver.ts';
import { doryPaths } from '../../src/platform/paths.ts';
import { Store } from '../../src/store/store.ts';
import { storeKey } from '../../src/store/store-key.ts';

export const PASSPHRASE = 'correct horse battery';

/** Makes a store whose passphrase has a low scrypt cost: at the real one, approvals take most of the suite's time. */
export async function enrolCheaply(env) {
  const paths = doryPaths(env);
  mkdirSync(paths.home, { recursive: true, mode: 0o700 });
  const umask = process.umask(0o077);
  const store = new Store(paths.store, storeKey(paths));
  process.umask(umask);
  await new PassphraseApprover(store, Date.now, 2 ** 4).enrol(PASSPHRASE, 'pipe');
  // This is the choice that `onboard --no-model` records.
  if (!env.DORY_MODELS) store.setSetting('without model', true);
  store.close();
}
