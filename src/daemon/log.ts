import { appendFileSync, renameSync, statSync } from 'node:fs';
import { DoryError, systemCode } from '../contract/errors.ts';
import { type Clock, iso } from '../platform/clock.ts';

const LARGEST_LOG = 1 << 20;

/** doryd.log. It is plain text on disk, so it takes counts, ids and closed words, and never an error's message. */
export class Log {
  readonly #path: string;
  readonly #clock: Clock;

  constructor(path: string, clock: Clock) {
    this.#path = path;
    this.#clock = clock;
  }

  /** A log that cannot be written must not stop the work that it describes. */
  note(event: string, facts: Record<string, unknown> = {}): void {
    try {
      const size = statSync(this.#path, { throwIfNoEntry: false })?.size ?? 0;
      if (size > LARGEST_LOG) renameSync(this.#path, `${this.#path}.1`);
      appendFileSync(this.#path, `${JSON.stringify({ at: iso(this.#clock()), event, ...facts })}\n`, { mode: 0o600 });
    } catch {}
  }

  failure(event: string, error: unknown): void {
    if (error instanceof DoryError) {
      this.note(event, { code: error.code, cause: error.body.details.cause });
      return;
    }
    const { name, message = '', stack = '' } = error instanceof Error ? error : new Error();
    const frames = stack.slice(stack.indexOf(message) + message.length).match(/[\w.-]+\.(?:c?js|ts):\d+/g);
    this.note(event, { name, code: systemCode(error), frames: frames?.slice(0, 8) });
  }
}
