import { appendFileSync, readFileSync, renameSync, statSync } from 'node:fs';
import type { LoggedEvent } from '../contract/answers/diagnostics.ts';
import { contentBlind } from '../contract/content-blind.ts';
import { DoryError, systemCode } from '../contract/errors.ts';
import { isRecord } from '../contract/records.ts';
import { Changes } from './changes.ts';
import { type Clock, iso } from './clock.ts';

const LARGEST_LOG = 1 << 20;
const OLDER_LOGS = 3;

/** The log, and then its older parts. */
export function logFiles(path: string): string[] {
  return [path, ...Array.from({ length: OLDER_LOGS }, (_, at) => `${path}.${at + 1}`)];
}

export function sizeOf(path: string): number {
  return statSync(path, { throwIfNoEntry: false })?.size ?? 0;
}

export function appendEvent(path: string, event: LoggedEvent): void {
  if (sizeOf(path) > LARGEST_LOG) {
    const files = logFiles(path);
    for (let at = OLDER_LOGS; at > 0; at--) {
      const newer = files[at - 1] as string;
      if (sizeOf(newer) > 0) renameSync(newer, files[at] as string);
    }
  }
  appendFileSync(path, `${JSON.stringify(event)}\n`, { mode: 0o600 });
}

function eventsIn(line: string): LoggedEvent[] {
  try {
    // A full disk can cut a line short, and the next is then written onto its end.
    const event = JSON.parse(line.slice(line.lastIndexOf('{"seq":'))) as LoggedEvent;
    return Number.isInteger(event.seq) && isRecord(event.facts) && Date.parse(event.at) > 0 ? [event] : [];
  } catch {
    return [];
  }
}

/** The last events on file, the oldest first. What cannot be read is passed over. */
export function latestEvents(path: string, most: number): LoggedEvent[] {
  let events: LoggedEvent[] = [];
  for (const file of logFiles(path)) {
    if (events.length >= most) break;
    try {
      const lines = readFileSync(file, 'utf8').trimEnd().split('\n');
      events = [...lines.slice(events.length - most).flatMap(eventsIn), ...events];
    } catch {}
  }
  return events;
}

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
