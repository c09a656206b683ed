import { setTimeout } from 'node:timers/promises';
import type { Client } from '@notionhq/client';
import { DoryError } from '../../contract/errors.ts';
import { loadBundle } from '../../platform/package-files.ts';
import { ServiceFailure } from '../reader.ts';

export const NOTION_URL = 'https://api.notion.com';

const LOOPBACK = ['127.0.0.1', '[::1]', 'localhost'];
const REQUEST_MS = 60_000;
const LONGEST_WAIT_S = 3600;
/** Tries of one request: when Notion says to come back later, and when it fails. */
const TRIES = { later: 6, failed: 3 };
const BACKOFF_MS = 250;

const FAILURES = {
  unauthorized: 'Notion does not accept the token, which may have expired. Run `dory source authorize <source-id>`.',
  unreachable: 'Notion cannot be reached, or keeps asking Dory to wait.',
  failed: 'Notion answered with an error.',
};

export function notionFailure(cause: keyof typeof FAILURES): ServiceFailure {
  return new ServiceFailure(cause, FAILURES[cause]);
}

export function notionAddress(baseUrl: string = NOTION_URL, workspace?: string): string {
  const url = URL.canParse(baseUrl) ? new URL(baseUrl) : null;
  const safe = url?.protocol === 'https:' || (url?.protocol === 'http:' && LOOPBACK.includes(url.hostname));
  if (!url || !safe || url.username || url.password || url.search || url.hash) {
    throw new DoryError(
      'CLI_USAGE',
      '--base-url takes an https address, or http on this machine, with no login or query.',
    );
  }
  return `${url.origin}${url.pathname.replace(/\/(v1\/?)?$/, '')}${workspace ? `#${workspace}` : ''}`;
}

interface Paged<Item> {
  results: Item[];
  next_cursor: string | null;
  request_status?: { type: string };
}

/** The official client, with waits that a pause or a shutdown can end, as its own cannot be. */
export class NotionApi {
  readonly #client: Client | undefined;
  readonly #cancel: AbortSignal;

  constructor(address: string, token: string | undefined, cancel: AbortSignal) {
    this.#cancel = cancel;
    if (!token || !/^[!-~]+$/.test(token)) return;
    const notion = loadBundle<typeof import('./notion.entry.ts')>('notion');
    this.#client = new notion.Client({
      auth: token,
      baseUrl: address.split('#')[0],
      notionVersion: '2025-09-03',
      timeoutMs: REQUEST_MS,
      retry: false,
      logger: () => {},
      // A redirect would lead to a server that the person did not approve.
      fetch: (url, init) => fetch(url, { ...(init as RequestInit), redirect: 'error', signal: cancel }),
    });
  }

  /** Null for what is deleted, not shared with the token, or of a kind that the API does not give out. */
  async ask<Result>(request: (client: Client) => Promise<Result>): Promise<Result | null> {
    if (!this.#client) throw notionFailure('unauthorized');
    for (let tries = 1; ; tries++) {
      try {
        return await request(this.#client);
      } catch (error) {
        const { status, code, headers } = error as { status?: number; code?: string; headers?: Headers };
        if (status === 401) throw notionFailure('unauthorized');
        // By Notion's own code: a proxy's 404 must not pass for a deleted page.
        if (code === 'object_not_found' || code === 'restricted_resource' || code === 'validation_error') return null;
        const later = status === 429 || status === 529;
        const cause = later || status === undefined ? 'unreachable' : 'failed';
        const seconds = Number(headers?.get('retry-after') ?? NaN);
        if (tries >= TRIES[later ? 'later' : 'failed'] || seconds > LONGEST_WAIT_S) throw notionFailure(cause);
        await setTimeout(seconds >= 0 ? seconds * 1000 : BACKOFF_MS << tries, null, { signal: this.#cancel }).catch(
          () => {
            throw notionFailure('unreachable');
          },
        );
      }
    }
  }

  /**
   * Every result of a paged request. One that is refused after its first page fails, since a part is not the whole.
   * Notion ends a request at 10,000 results as if there were no more, and `onCut` is then called.
   */
  async *all<Item>(
    request: (client: Client, paging: { start_cursor?: string; page_size: number }) => Promise<Paged<Item>>,
    onCut: () => void = () => {
      throw notionFailure('failed');
    },
  ): AsyncGenerator<Item> {
    const cursors = new Set<string>();
    for (let start_cursor: string | undefined; ; ) {
      const page = await this.ask((client) => request(client, { start_cursor, page_size: 100 }));
      if (!page && !start_cursor) return;
      if (!Array.isArray(page?.results) || cursors.has(page.next_cursor ?? '')) throw notionFailure('failed');
      if (page.request_status?.type === 'incomplete') onCut();
      yield* page.results;
      if (!page.next_cursor) return;
      start_cursor = page.next_cursor;
      cursors.add(start_cursor);
    }
  }

  /** The token's workspace and its owner. A token of a whole workspace names no person. */
  async whoAmI(): Promise<{ workspace?: string; person?: string }> {
    const me = await this.ask((client) => client.users.me({}));
    if (me?.object !== 'user') throw notionFailure('failed');
    if (me.type !== 'bot') return { person: me.id };
    const bot = 'owner' in me.bot ? me.bot : undefined;
    return { workspace: bot?.workspace_id, person: bot?.owner.type === 'user' ? bot.owner.user.id : undefined };
  }
}
