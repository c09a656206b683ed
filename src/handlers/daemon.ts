import type { LoggedEvent } from '../contract/answers/diagnostics.ts';
import type { Answer } from '../contract/verb-table.ts';
import type { Log } from '../platform/log.ts';
import { VERSION } from '../platform/package-files.ts';
import type { Handlers } from './handler.ts';

interface Needs {
  log: Log;
  requestStop: () => void;
}

const DEFAULT_EVENTS = 100;

/** Without `after`, the latest ones. A number from beyond the end belongs to a log that has since been deleted. */
function eventsOf(log: Log, after: number | undefined, limit: number): Answer<'events'> {
  const from = after !== undefined && after > log.seq ? 0 : after;
  const later = log.recent.filter(({ seq }) => seq > (from ?? 0));
  const chosen: LoggedEvent[] = from === undefined ? later.slice(-limit) : later.slice(0, limit);
  return {
    schema: 'dev.dory.events',
    version: 1,
    events: chosen.map((event) => ({ schema: 'dev.dory.event', version: 1, ...event })),
    next_after: chosen.at(-1)?.seq ?? log.seq,
    missed: from === undefined || !chosen[0] ? 0 : chosen[0].seq - from - 1,
  };
}

export const DAEMON_HANDLERS: Handlers<'daemon status' | 'daemon shutdown' | 'events' | 'events next', Needs> = {
  'daemon status': { run: () => ({ running: true, pid: process.pid, version: VERSION }) },
  'daemon shutdown': {
    run({ requestStop }) {
      requestStop();
      return { running: false, pid: process.pid, version: VERSION };
    },
  },
  events: { run: ({ log }, { input }) => eventsOf(log, input.after, input.limit ?? DEFAULT_EVENTS) },
  'events next': {
    async run({ log }, { input: { after = log.seq }, cancel }) {
      await log.noted.until(() => log.seq !== after, { cancel });
      return eventsOf(log, after, Infinity);
    },
  },
};
