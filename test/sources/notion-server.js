// A stand-in for Notion's API, version 2025-09-03, written from its reference. It pages two results at a time.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';

export const EDITED = '2026-03-02T09:30:00.000Z';
export const rich = (content) => [{ type: 'text', text: { content }, plain_text: content }];
const user = (id) => ({ object: 'user', id });
const stamps = (by = 'ana') => ({ last_edited_time: EDITED, created_by: user(by), in_trash: false, archived: false });

export class NotionServer {
  /** By token, its workspace. */
  tokens = new Map();
  objects = new Map();
  children = new Map();
  /** Ids that the search has not caught up with. */
  unsearchable = new Set();
  /** Given a request, may return [status, code, headers] to answer with. */
  fault = () => null;
  /** The most results of one search or query. */
  limit = 10_000;
  requests = [];
  #blocks = 0;

  static async started(t) {
    const notion = new NotionServer();
    const server = createServer(async (request, response) => {
      const [status, body, headers] = notion.#answer(request, JSON.parse((await text(request)) || '{}'));
      const json =
        status === 200
          ? body
          : { object: 'error', status, code: body, message: `Refused ${request.headers.authorization}` };
      response
        .writeHead(status, { 'content-type': 'application/json', connection: 'close', ...headers })
        .end(JSON.stringify(json));
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    t.teardown(() => server.close());
    return Object.assign(notion, { url: `http://127.0.0.1:${server.address().port}` });
  }

  page(id, title, blocks, { parent = { type: 'workspace', workspace: true }, properties, ...more } = {}) {
    const Name = { id: 'title', type: 'title', title: rich(title) };
    this.objects.set(id, { object: 'page', id, parent, properties: { Name, ...properties }, ...stamps(), ...more });
    this.children.set(id, blocks);
  }

  database(id, title, page_id) {
    const source = `${id}-source`;
    const parent = { type: 'page_id', page_id };
    this.objects.set(id, {
      object: 'database',
      id,
      title: rich(title),
      parent,
      data_sources: [{ id: source, name: title }],
    });
    this.objects.set(source, {
      object: 'data_source',
      id: source,
      title: rich(title),
      properties: {},
      parent: { type: 'database_id', database_id: id },
    });
    return { type: 'data_source_id', data_source_id: source, database_id: id };
  }

  block(type, content, { id = `block-${++this.#blocks}`, children, by } = {}) {
    if (children) this.children.set(id, children);
    const body = typeof content === 'string' ? { rich_text: rich(content) } : content;
    return { object: 'block', id, type, [type]: body, has_children: Boolean(children), ...stamps(by) };
  }

  #answer({ method, url, headers }, body) {
    const { pathname, searchParams } = new URL(url, this.url);
    const request = `${method} ${pathname}`;
    this.requests.push({ request, at: performance.now() });
    const fault = this.fault(request);
    if (fault) return fault;
    const workspace_id = this.tokens.get(headers.authorization?.replace('Bearer ', ''));
    if (!workspace_id) return [401, 'unauthorized'];
    if (headers['notion-version'] !== '2025-09-03') return [400, 'missing_version'];

    const from = Number((method === 'GET' ? searchParams.get('start_cursor') : body.start_cursor) ?? 0);
    const paged = (found, limit = Infinity) => {
      const all = found.slice(0, limit);
      const has_more = from + 2 < all.length;
      return [
        200,
        {
          object: 'list',
          results: all.slice(from, from + 2),
          has_more,
          ...(found.length > limit && { request_status: { type: 'incomplete' } }),
          next_cursor: has_more ? String(from + 2) : null,
        },
      ];
    };
    const live = [...this.objects.values()].filter(({ in_trash }) => !in_trash);
    const [, , kind, id, action] = pathname.split('/');
    if (request === 'GET /v1/users/me')
      return [200, { ...user('bot'), type: 'bot', bot: { owner: { type: 'user', user: user('ana') }, workspace_id } }];
    if (request === 'POST /v1/search') {
      const found = live.filter(
        ({ object, id }) =>
          object !== 'database' && !this.unsearchable.has(id) && object === (body.filter?.value ?? object),
      );
      return paged(body.sort?.direction === 'ascending' ? found.reverse() : found, this.limit);
    }
    if (method === 'GET' && action === 'children')
      return this.children.has(id) ? paged(this.children.get(id)) : [404, 'object_not_found'];
    if (method === 'POST' && action === 'query')
      return paged(
        live.filter(
          ({ parent, created_time = '' }) =>
            parent.data_source_id === id && created_time >= (body.filter?.created_time.on_or_after ?? ''),
        ),
        this.limit,
      );
    return method === 'GET' && `${this.objects.get(id)?.object}s` === kind
      ? [200, this.objects.get(id)]
      : [404, 'object_not_found'];
  }
}
