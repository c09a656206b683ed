// The daemon's half of the first-run checklist: what macOS allows depends on which process asks.
import { verify } from 'node:crypto';
import { opendir } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { DoryError } from '../contract/errors.ts';
import type { Answer } from '../contract/verb-table.ts';
import { type MacStep, TRIAL_ITEM } from '../contract/verbs/consent.ts';
import { loadMac, type Mac } from '../platform/mac.ts';
import { notProved } from '../platform/mac-failures.ts';
import { problemOf } from '../sources/message.ts';

type Tried = Answer<'mac check'>;

const TRIAL = Buffer.from('dory-first-run/1');
const PROMPT_MS = 30_000;

const tried = (result: string, detail: string | null = null): Tried => ({ result, detail, handle: null });

const STEPS: Record<MacStep, (mac: Mac, cancel: AbortSignal) => Promise<Tried>> = {
  library: async () => tried('done'),
  async session(mac) {
    const obstacle = await mac.obstacle();
    if (obstacle) throw notProved(obstacle);
    // launchd sets this to the job's label. Anyone can, so it is good for a diagnosis and no more.
    return tried(process.env.XPC_SERVICE_NAME === 'dev.dory.doryd' ? 'done' : 'not_launchd');
  },
  key: async (mac) => ({ ...tried('done'), handle: (await mac.createSigningKey()).handle.toString('base64') }),
  async sign(mac, cancel) {
    const { publicKey, handle } = await mac.createSigningKey();
    const reason = 'check that Touch ID works. This approves nothing';
    const signature = await mac.sign(handle, TRIAL, { reason, cancel, withinMs: PROMPT_MS });
    if (verify('sha256', TRIAL, { key: publicKey, format: 'der', type: 'spki' }, signature)) return tried('done');
    throw notProved('key_unusable');
  },
  write: async (mac) => tried((await mac.writeKeychain(TRIAL_ITEM.account, TRIAL)).state),
  async read(mac) {
    const item = await mac.readKeychain(TRIAL_ITEM.account);
    return tried(item.state === 'found' ? (item.secret.equals(TRIAL) ? 'done' : 'planted') : item.state);
  },
  delete: async (mac) => tried((await mac.deleteKeychain(TRIAL_ITEM.account)).state),
  async documents() {
    try {
      await (await opendir(join(homedir(), 'Documents'))).close();
      return tried('done');
    } catch (error) {
      const { cause, message } = problemOf(error);
      return tried(cause, message);
    }
  },
};

export async function tryOnMac(step: MacStep, cancel: AbortSignal): Promise<Tried> {
  const { mac, reason } = await loadMac();
  if (!mac) return tried('no_library', reason);
  try {
    return await STEPS[step](mac, cancel);
  } catch (error) {
    if (!(error instanceof DoryError)) throw error;
    const { cause = error.code === 'PRESENCE_DECLINED' ? 'declined' : 'busy', apple_code } = error.body.details;
    return tried(String(cause), `${error.message}${apple_code ? ` (code ${apple_code})` : ''}`);
  }
}
