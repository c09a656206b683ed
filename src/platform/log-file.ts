import { appendFileSync, readFileSync, renameSync, statSync } from 'node:fs';
import type { LoggedEvent } from '../contract/answers/diagnostics.ts';
import { isRecord } from '../contract/records.ts';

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
