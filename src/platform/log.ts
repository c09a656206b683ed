import type { LoggedEvent } from '../contract/answers/diagnostics.ts';
import { contentBlind } from '../contract/content-blind.ts';
import { DoryError, systemCode } from '../contract/errors.ts';
import { Changes } from './changes.ts';
import { type Clock, iso } from './clock.ts';
import { appendEvent, latestEvents } from './log-file.ts';

/** A reader that falls further behind loses events, and holds nothing up. */
const KEPT_EVENTS = 1000;

/** doryd.log and `dory events`. Anyone can read both, so they take counts, ids and closed words, and no message. */
export class Log {
  /** Notified after each event. */
  readonly noted = new Changes();
  readonly #path: string;
  readonly #clock: Clock;
  #recent: LoggedEvent[] | undefined;

  constructor(path: string, clock: Clock) {
    this.#path = path;
    this.#clock = clock;
  }

  /** The latest events, of earlier runs too, the oldest first. */
  get recent(): readonly LoggedEvent[] {
    this.#recent ??= latestEvents(this.#path, KEPT_EVENTS);
    return this.#recent;
  }

  /** The number of the latest event. */
  get seq(): number {
    return this.recent.at(-1)?.seq ?? 0;
  }

  note(event: string, facts: Record<string, unknown> = {}): void {
    this.#add('info', event, facts);
  }

  failure(event: string, error: unknown): void {
    if (error instanceof DoryError) {
      this.#add('incident', event, { code: error.code, cause: error.body.details.cause });
      return;
    }
    const { name, message = '', stack = '' } = error instanceof Error ? error : new Error();
    const frames = stack.slice(stack.indexOf(message) + message.length).match(/[\w.-]+\.(?:c?js|ts):\d+/g);
    this.#add('incident', event, { name, code: systemCode(error), frames: frames?.slice(0, 8) });
  }

  #add(level: LoggedEvent['level'], event: string, given: Record<string, unknown>): void {
    const facts = contentBlind(given) as LoggedEvent['facts'];
    const logged = { seq: this.seq + 1, at: iso(this.#clock()), level, event, facts };
    this.#recent = [...this.recent.slice(1 - KEPT_EVENTS), logged];
    // A log that cannot be written must not stop the work that it describes.
    try {
      appendEvent(this.#path, logged);
    } catch {}
    this.noted.notify();
  }
}
