import { DoryError } from '../contract/errors.ts';
import type { MacReply } from './addon.ts';

/** As in native/interface/dory_mac.h. */
export const OUTCOMES = { done: 0, authentication: 1, security: 2, other: 3, unsupported: 4 } as const;

const CAUSES = {
  timeout: 'Nobody answered the Touch ID prompt in time.',
  abandoned: 'The Touch ID prompt was withdrawn before it was answered.',
  not_recognised: 'macOS did not recognise the fingerprint or the password.',
  interrupted: 'macOS closed the Touch ID prompt. The lid may be shut, or another app came to the front.',
  screen_locked: 'macOS could not show the Touch ID prompt. Unlock the screen.',
  no_desktop: "doryd runs outside the Mac's desktop session, as it does when started over SSH, so it cannot prompt.",
  no_password: 'This account has no login password, and the Secure Enclave needs one.',
  no_sensor: 'Touch ID is absent, switched off or locked out, and macOS did not offer the login password instead.',
  no_enclave: 'This machine has no Secure Enclave.',
  key_unusable: 'The Secure Enclave could not use the key. It may come from another Mac.',
} as const;
export type PromptCause = keyof typeof CAUSES;

const USER_CANCEL = -2;

const AUTHENTICATION_CAUSES: Record<number, PromptCause> = {
  [-1]: 'not_recognised',
  [-5]: 'no_password',
  [-6]: 'no_sensor',
  [-7]: 'no_sensor',
  [-8]: 'no_sensor',
  [-12]: 'no_sensor',
  [-13]: 'no_sensor',
  [-1004]: 'screen_locked',
};

export type KeychainRefusal = 'missing' | 'locked' | 'denied' | 'failed';

const KEYCHAIN_REFUSALS: Record<number, KeychainRefusal> = {
  [-25300]: 'missing',
  [-25308]: 'locked',
  [-25315]: 'locked',
  [-128]: 'denied',
  [-25293]: 'denied',
  // The item belongs to another binary.
  [-25244]: 'denied',
  [-34018]: 'denied',
};

export function keychainRefusal({ outcome, code }: MacReply): KeychainRefusal {
  return (outcome === OUTCOMES.security && KEYCHAIN_REFUSALS[code]) || 'failed';
}

export function notProved(cause: PromptCause, code: number | null = null): DoryError {
  return new DoryError('PRESENCE_NOT_PROVED', CAUSES[cause], { details: { cause, apple_code: code } });
}

/** Only USER_CANCEL means that the person said no. An unknown code must leave the intent pending. */
export function enclaveFailure(reply: MacReply): DoryError {
  const { outcome, code } = reply;
  if (outcome === OUTCOMES.unsupported) return notProved('no_enclave');
  if (outcome !== OUTCOMES.authentication)
    return notProved(keychainRefusal(reply) === 'locked' ? 'screen_locked' : 'key_unusable', code);
  if (code === USER_CANCEL) return new DoryError('PRESENCE_DECLINED', 'The Touch ID prompt was cancelled.');
  return notProved(AUTHENTICATION_CAUSES[code] ?? 'interrupted', code);
}
