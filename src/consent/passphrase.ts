import { scrypt } from 'node:crypto';
import { DoryError } from '../contract/errors.ts';
import { SHORTEST_PASSPHRASE } from '../contract/verbs/consent.ts';
import { MINUTE } from '../platform/clock.ts';

export interface WrongTries {
  count: number;
  at: number;
}

export const NO_WRONG_TRIES: WrongTries = { count: 0, at: 0 };
export const SCRYPT_COST: number = 2 ** 17;
const FREE_TRIES = 3;
const FIRST_WAIT = 5000;
const LONGEST_WAIT = 15 * MINUTE;

export function refuseShort(passphrase: string): void {
  if ([...passphrase].length < SHORTEST_PASSPHRASE)
    throw new DoryError('CLI_USAGE', `The passphrase needs at least ${SHORTEST_PASSPHRASE} characters.`);
}

export function stretch(passphrase: string, salt: Buffer, cost: number): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    // The same accented letter can arrive composed or not, depending on the keyboard.
    scrypt(passphrase.normalize('NFKC'), salt, 32, { N: cost, maxmem: 256 * 8 * cost }, (error, key) =>
      error ? reject(error) : resolve(key),
    );
  });
}

/** A try counts as wrong until it proves right, so killing the daemon mid-guess wins nothing. */
export function countTry(tries: WrongTries | undefined, now: number, save: (tries: WrongTries) => void): void {
  const { count, at } = tries ?? NO_WRONG_TRIES;
  const wait = count < FREE_TRIES ? 0 : Math.min(LONGEST_WAIT, FIRST_WAIT * 2 ** (count - FREE_TRIES));
  // After the clock was set back, the wait starts again from now instead of lasting until it catches up.
  if (at > now) save({ count, at: now });
  const left = Math.min(at, now) + wait - now;
  if (left > 0) {
    throw new DoryError('APPROVER_BACKOFF', `Too many wrong passphrases. Try again in ${Math.ceil(left / 1000)} s.`, {
      retry_after_ms: left,
    });
  }
  save({ count: count + 1, at: now });
}
