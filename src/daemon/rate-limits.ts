import { CLI, isKnownAssistant, PERSON } from '../contract/assistants.ts';
import { DoryError } from '../contract/errors.ts';

/** More than any caller that waits for real answers can use: these stop a runaway loop, and ration nothing. */
export const BURST = 20_000;
export const PER_SECOND = 5000;
export const MOST_AT_ONCE = 256;
/** A name is only a claim. Once this many are being counted, further ones share one allowance. */
export const MOST_NAMES = 256;
const SHARED = '*';
const AT_ONCE_RETRY_MS = 250;

interface Bucket {
  left: number;
  at: number;
  open: number;
}

/** How many requests each caller may make: a bucket that refills, and a number that may be open at once. */
export class RateLimits {
  readonly #byName = new Map<string, Bucket>();
  readonly #elapsed: () => number;

  /** `elapsed` is in milliseconds and never runs backwards, whatever is done to the wall clock. */
  constructor(elapsed: () => number = () => performance.now()) {
    this.#elapsed = elapsed;
  }

  get names(): number {
    return this.#byName.size;
  }

  get open(): number {
    return [...this.#byName.values()].reduce((sum, { open }) => sum + open, 0);
  }

  /** Throws RATE_LIMITED, or returns what to call once the request is answered. */
  admit(name: string): () => void {
    const allowance = this.#refilled(this.#of(name));
    if (allowance.open >= MOST_AT_ONCE) {
      throw new DoryError('RATE_LIMITED', `${name} has ${MOST_AT_ONCE} requests open already.`, {
        retry_after_ms: AT_ONCE_RETRY_MS,
        details: { limit: 'at_once' },
      });
    }
    if (allowance.left < 1) {
      throw new DoryError('RATE_LIMITED', `${name} is making more than ${PER_SECOND} requests a second.`, {
        retry_after_ms: Math.ceil(((1 - allowance.left) * 1000) / PER_SECOND),
        details: { limit: 'rate' },
      });
    }
    allowance.left--;
    allowance.open++;
    return () => void allowance.open--;
  }

  #refilled(allowance: Bucket): Bucket {
    const now = this.#elapsed();
    allowance.left = Math.min(BURST, allowance.left + ((now - allowance.at) * PER_SECOND) / 1000);
    allowance.at = now;
    return allowance;
  }

  #of(name: string): Bucket {
    const known = this.#byName.get(name);
    if (known) return known;
    if (this.names >= MOST_NAMES) {
      for (const [each, allowance] of this.#byName) {
        if (allowance.open === 0 && this.#refilled(allowance).left === BURST) this.#byName.delete(each);
      }
    }
    const key = this.names < MOST_NAMES || name === CLI || name === PERSON || isKnownAssistant(name) ? name : SHARED;
    const allowance = this.#byName.get(key) ?? { left: BURST, at: this.#elapsed(), open: 0 };
    this.#byName.set(key, allowance);
    return allowance;
  }
}
