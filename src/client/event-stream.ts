import type { Answers } from '../contract/answers/index.ts';
import { asDoryError } from '../contract/errors.ts';
import type { Input } from '../contract/verb-table.ts';
import { Client } from './client.ts';
import { whenChanged } from './home-changes.ts';

type Event = Answers['dev.dory.event/1'];

function gap(missed: number, { schema, version, seq, at }: Event): Event {
  return { schema, version, seq: seq - 1, at, level: 'incident', event: 'events missed', facts: { missed } };
}

/**
 * The latest events and then each new one, over restarts of the daemon, until `stop`. The next request is made only
 * when the reader wants more, so the daemon never keeps anything for a slow one.
 */
export async function* followEvents(
  client: Client,
  { after, limit }: Input<'events'>,
  stop: AbortSignal,
): AsyncGenerator<Event> {
  let page = await client.ask('events', { after, limit });
  const following = new Client(client.socket, client.caller, stop);
  const next = async (): Promise<boolean> => {
    try {
      page = await following.ask('events next', { after: page.next_after });
      return true;
    } catch (failure) {
      // A daemon that is down or busy may come back.
      const { code, class: kind } = asDoryError(failure).body;
      if (code === 'DAEMON_UNREACHABLE' || kind === 'transient') return false;
      throw failure;
    }
  };
  do {
    if (page.missed > 0 && page.events[0]) yield gap(page.missed, page.events[0]);
    yield* page.events;
  } while (!stop.aborted && ((await next()) || (await whenChanged(client.socket, next, stop))));
}
