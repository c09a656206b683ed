import { CLI, isKnownAssistant, PERSON } from '../contract/assistants.ts';
import { DoryError } from '../contract/errors.ts';

/** More than any caller that waits for real answers can use: these stop a runaway loop, and ration nothing. */
export const BURST = 20_000;
export const PER_SECOND = 5000;
export const MOST_AT_ONCE = 256;
/** A name is only a claim. Once this many are being counted, further ones share one bucket. */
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
    const bucket = this.#refilled(this.#of(name));
    if (bucket.open >= MOST_AT_ONCE) {
      throw new DoryError('RATE_LIMITED', `${name} has ${MOST_AT_ONCE} requests open already.`, {
        retry_after_ms: AT_ONCE_RETRY_MS,
        details: { limit: 'at_once' },
      });
    }
    if (bucket.left < 1) {
      throw new DoryError('RATE_LIMITED', `${name} is making more than ${PER_SECOND} requests a second.`, {
        retry_after_ms: Math.ceil(((1 - bucket.left) * 1000) / PER_SECOND),
        details: { limit: 'rate' },
      });
    }
    bucket.left--;
    bucket.open++;
    return () => void bucket.open--;
  }

  #refilled(bucket: Bucket): Bucket {
    const now = this.#elapsed();
    bucket.left = Math.min(BURST, bucket.left + ((now - bucket.at) * PER_SECOND) / 1000);
    bucket.at = now;
    return bucket;
  }

  #of(name: string): Bucket {
    const known = this.#byName.get(name);
    if (known) return known;
    if (this.names >= MOST_NAMES) {
      for (const [each, bucket] of this.#byName) {
        if (bucket.open === 0 && this.#refilled(bucket).left === BURST) this.#byName.delete(each);
      }
    }
    const key = this.names < MOST_NAMES || name === CLI || name === PERSON || isKnownAssistant(name) ? name : SHARED;
    const bucket = this.#byName.get(key) ?? { left: BURST, at: this.#elapsed(), open: 0 };
    this.#byName.set(key, bucket);
    return bucket;
  }
}
