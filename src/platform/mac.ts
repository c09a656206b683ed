import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { DoryError } from '../contract/errors.ts';
import { plainText } from '../contract/plain-text.ts';
import { type Addon, addon } from './addon.ts';
import { MINUTE } from './clock.ts';
import {
  enclaveFailure,
  type KeychainRefusal,
  keychainRefusal,
  notProved,
  OUTCOMES,
  type PromptCause,
} from './mac-failures.ts';
import { packageRoot } from './package-files.ts';

/** Neither half is a secret: only the enclave that made the handle can use it, and only in the person's presence. */
export interface EnclaveKey {
  /** P-256, as SPKI. */
  publicKey: Buffer;
  handle: Buffer;
}

export interface Prompt {
  /** macOS shows it after "… is trying to", so it is a verb phrase in lower case. */
  reason: string;
  cancel?: AbortSignal;
  /** How long the prompt may stay unanswered, which is capped at a minute. */
  withinMs?: number;
}

/** What the Mac can do at this moment. It must not be cached, since a lid can close and a screen can lock. */
export interface Availability {
  enclave: boolean;
  desktop: boolean;
  password: boolean;
}

export type KeychainResult<Success> = Success | { state: KeychainRefusal; code: number };

type Call = NonNullable<Addon['callMac']>;

const PUBLIC_KEY_BYTES = 91;
const PASSCODE_NOT_SET = -5;
const CANCEL_AGAIN_MS = 50;
/** Where native/build-library.js leaves its reason. */
const BUILD_FAILURE = join(packageRoot, 'build/Release/libDoryMac.failure');

/** Whether a prompt is on the screen. The flag is process-wide because the library shows one prompt at a time. */
let prompting = false;

/** The Swift library. A prompt rejects with PRESENCE_DECLINED, PRESENCE_NOT_PROVED or PROMPT_BUSY. */
export class Mac {
  readonly #call: Call;

  constructor(call: Call) {
    this.#call = call;
  }

  async availability(): Promise<Availability> {
    const { bytes, code } = await this.#call('status', []);
    return { enclave: bytes[0] === 1, desktop: bytes[1] === 1, password: code !== PASSCODE_NOT_SET };
  }

  /** Why no prompt can be shown, where that is known without trying. */
  async obstacle(): Promise<PromptCause | null> {
    const { enclave, desktop, password } = await this.availability();
    if (!enclave) return 'no_enclave';
    if (!desktop) return 'no_desktop';
    return password ? null : 'no_password';
  }

  createSigningKey(): Promise<EnclaveKey> {
    return this.#createKey('create_signing_key');
  }

  createAgreementKey(): Promise<EnclaveKey> {
    return this.#createKey('create_agreement_key');
  }

  /** ECDSA over the message's SHA-256, as DER. */
  sign(handle: Buffer, message: Buffer, prompt: Prompt): Promise<Buffer> {
    return this.#prompted('sign', handle, message, prompt);
  }

  /** The 32 bytes that `diffieHellman` gives the holder of the other key, which is SPKI too. */
  sharedSecret(handle: Buffer, otherPublicKey: Buffer, prompt: Prompt): Promise<Buffer> {
    return this.#prompted('agree', handle, otherPublicKey, prompt);
  }

  /** Like writing and deleting, this waits for as long as macOS shows a Keychain dialog. */
  async readKeychain(account: string): Promise<KeychainResult<{ state: 'found'; secret: Buffer }>> {
    const reply = await this.#call('keychain_read', [Buffer.from(account)]);
    if (reply.outcome === OUTCOMES.done) return { state: 'found', secret: reply.bytes };
    return { state: keychainRefusal(reply), code: reply.code };
  }

  /** Adds the item, or replaces what it holds in one step. */
  writeKeychain(account: string, secret: Buffer): Promise<KeychainResult<{ state: 'done' }>> {
    return this.#changeKeychain('keychain_write', Buffer.from(account), secret);
  }

  deleteKeychain(account: string): Promise<KeychainResult<{ state: 'done' }>> {
    return this.#changeKeychain('keychain_delete', Buffer.from(account));
  }

  async #changeKeychain(
    name: 'keychain_write' | 'keychain_delete',
    ...given: Buffer[]
  ): Promise<KeychainResult<{ state: 'done' }>> {
    const reply = await this.#call(name, given);
    return reply.outcome === OUTCOMES.done ? { state: 'done' } : { state: keychainRefusal(reply), code: reply.code };
  }

  async #createKey(name: 'create_signing_key' | 'create_agreement_key'): Promise<EnclaveKey> {
    const reply = await this.#call(name, []);
    if (reply.outcome !== OUTCOMES.done) throw enclaveFailure(reply);
    return { publicKey: reply.bytes.subarray(0, PUBLIC_KEY_BYTES), handle: reply.bytes.subarray(PUBLIC_KEY_BYTES) };
  }

  /** A second prompt is refused, not queued: it would appear under a finger that was meant for the first. */
  async #prompted(name: 'sign' | 'agree', handle: Buffer, subject: Buffer, prompt: Prompt): Promise<Buffer> {
    if (prompting) throw new DoryError('PROMPT_BUSY', 'Another Touch ID prompt is on the screen. Answer that first.');
    prompting = true;
    try {
      const obstacle = await this.obstacle();
      if (obstacle) throw notProved(obstacle);
      if (prompt.cancel?.aborted) throw notProved('abandoned');
      return await this.#untilEnded(this.#call(name, [handle, Buffer.from(prompt.reason), subject]), prompt);
    } finally {
      prompting = false;
    }
  }

  async #untilEnded(answering: ReturnType<Call>, { cancel, withinMs = MINUTE }: Prompt): Promise<Buffer> {
    let answered = false;
    let endedBy: PromptCause | undefined;
    let ending: Promise<void> | undefined;
    const end = (cause: PromptCause): void => {
      endedBy ??= cause;
      // Cancelling is repeated, since the first call can reach the library before the prompt does.
      ending ??= (async () => {
        while (!answered) await Promise.all([this.#call('cancel', []), pause(CANCEL_AGAIN_MS)]);
      })();
    };
    const abandon = (): void => end('abandoned');
    const timer = setTimeout(end, Math.min(withinMs, MINUTE), 'timeout');
    cancel?.addEventListener('abort', abandon);
    try {
      const reply = await answering;
      if (endedBy) throw notProved(endedBy);
      if (reply.outcome !== OUTCOMES.done) throw enclaveFailure(reply);
      return reply.bytes;
    } finally {
      answered = true;
      clearTimeout(timer);
      cancel?.removeEventListener('abort', abandon);
      await ending;
    }
  }
}

function absence(): string {
  if (existsSync(BUILD_FAILURE)) return plainText(readFileSync(BUILD_FAILURE, 'utf8').trim());
  if (process.platform !== 'darwin') return 'Touch ID and the Keychain are only on a Mac.';
  return 'The native parts were not built, because npm ran no install scripts or found no compiler.';
}

/** The library, or a sentence on why there is none. */
export async function loadMac(): Promise<{ mac: Mac; reason: null } | { mac: null; reason: string }> {
  if (!addon?.callMac) return { mac: null, reason: absence() };
  try {
    const { outcome } = await addon.callMac('status', []);
    if (outcome !== OUTCOMES.unsupported) return { mac: new Mac(addon.callMac), reason: null };
    return { mac: null, reason: "The Swift library was built without Apple's frameworks." };
  } catch (error) {
    return { mac: null, reason: `The Swift library does not load: ${plainText((error as Error).message)}` };
  }
}
