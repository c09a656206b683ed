import { DoryError, personRuns } from '../contract/errors.ts';
import { type Clock, iso, MINUTE } from './clock.ts';
import type { Log } from './log.ts';

/** Time servers step a clock by less than this. */
const TOLERANCE = 5 * MINUTE;
const ACCEPTED = 'clock accepted';

/** Notices a clock that shows an earlier time than it once did. The log carries that time over a restart. */
export class ClockWatch {
  readonly #clock: Clock;
  readonly #log: Log;
  #latest: number;
  #reported = false;

  constructor(clock: Clock, log: Log) {
    this.#clock = clock;
    this.#log = log;
    const since = log.recent.findLastIndex(({ event }) => event === ACCEPTED);
    this.#latest = Math.max(0, ...log.recent.slice(since + 1).map(({ at }) => Date.parse(at)));
  }

  /** What is wrong with the clock, or null. */
  look(): DoryError | null {
    const now = this.#clock();
    this.#latest = Math.max(this.#latest, now);
    if (this.#latest - now <= TOLERANCE) {
      this.#reported = false;
      return null;
    }
    const fault = new DoryError(
      'CLOCK_SET_BACK',
      `The clock shows ${iso(now)}, and it has shown ${iso(this.#latest)} before.`,
      {
        hint: 'Set the clock right, and Dory carries on. If it is right now, accept it.',
        remediation: [personRuns('install', 'repair', 'clock', '--apply')],
        details: { behind_ms: this.#latest - now },
      },
    );
    if (!this.#reported) this.#log.failure('clock set back', fault);
    this.#reported = true;
    return fault;
  }

  accept(): void {
    this.#latest = this.#clock();
    this.#log.note(ACCEPTED);
  }
}
