import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { Logins } from '../consent/logins.ts';
import { bearerOf } from '../consent/tokens.ts';
import { CLI } from '../contract/assistants.ts';
import { isVerb, VERBS } from '../contract/verb-table.ts';
import { type Caller, LARGEST_FRAME, PROTOCOL } from '../contract/wire.ts';
import type { Clock } from '../platform/clock.ts';
import type { Log } from '../platform/log.ts';
import { builtFile } from '../platform/package-files.ts';
import type { Vouch } from './request.ts';

const SWEEP_MS = 10_000;
const MOST_CONNECTIONS = 64;

const FILES = new Map([
  ['/', ['index.html', 'text/html']],
  ['/page.js', ['page.js', 'text/javascript']],
  ['/page.css', ['page.css', 'text/css']],
  ['/icon.svg', ['icon.svg', 'image/svg+xml']],
]);

const HEADERS = {
  // Trusted types leave no way to turn a string into markup, even by mistake.
  'content-security-policy': `default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'`,
  'cross-origin-opener-policy': 'same-origin',
  'cross-origin-resource-policy': 'same-origin',
  'referrer-policy': 'same-origin',
  'x-content-type-options': 'nosniff',
  'cache-control': 'no-store',
};

/**
 * The page counts as attended: it asks the person for approval itself, so its intents are listed to no other caller.
 */
const CALLER: Caller = { assistant: CLI, signs: [], route: 'app', folder: null, conversation: null, attended: true };

function send(response: ServerResponse, status: number, body: string | Buffer = '', type = 'application/json'): void {
  response.writeHead(status, { ...HEADERS, 'content-type': `${type}; charset=utf-8` }).end(body);
}

/**
 * The page may call any verb of the daemon except those that install or stop something. Signing is the one exception,
 * since the page must be able to approve.
 */
function isForPage(verb: string): boolean {
  return (
    isVerb(verb) &&
    VERBS[verb].runs !== 'client' &&
    (VERBS[verb].effect !== 'install' || verb === 'approver review' || verb === 'approver sign')
  );
}

/** Serves the person's page on loopback, for as long as a link or a login is alive. */
export class PageServer {
  readonly #log: Log;
  readonly #vouch: Vouch;
  readonly #logins: Logins;
  #listening: Promise<Server> | undefined;
  #sweeping: NodeJS.Timeout | undefined;

  constructor({ clock, log }: { clock: Clock; log: Log }, vouch: Vouch) {
    this.#log = log;
    this.#vouch = vouch;
    this.#logins = new Logins(clock);
  }

  /** The secret is the fragment, which a browser sends nowhere and keeps out of every Referer. */
  async newLink(): Promise<string> {
    const link = this.#logins.newLink();
    this.#listening ??= this.#listen();
    return `http://127.0.0.1:${((await this.#listening).address() as AddressInfo).port}/#${link}`;
  }

  async close(): Promise<void> {
    const listening = this.#listening;
    this.#listening = undefined;
    clearInterval(this.#sweeping);
    (await listening?.catch(() => undefined))?.close().closeAllConnections();
  }

  #closeIfUnused(): void {
    if (!this.#logins.sweep()) void this.close();
  }

  async #listen(): Promise<Server> {
    const server = createServer((request, response) => {
      response.once('close', () => this.#closeIfUnused());
      this.#serve(request, response).catch((error: unknown) => {
        this.#log.failure('page request failed', error);
        response.destroy();
      });
    });
    server.maxConnections = MOST_CONNECTIONS;
    this.#sweeping = setInterval(() => this.#closeIfUnused(), SWEEP_MS);
    await once(server.listen(0, '127.0.0.1'), 'listening');
    return server;
  }

  async #serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { method, url = '', headers, socket } = request;
    const host = `127.0.0.1:${socket.localPort}`;
    if (headers.host !== host) return send(response, 403);
    // A browser gives the origin of every POST, and of any GET that a script of another origin could read.
    if (headers.origin !== `http://${host}` && (method !== 'GET' || headers.origin)) return send(response, 403);
    if (method === 'GET') {
      const [name, type] = FILES.get(url) ?? [];
      return name ? send(response, 200, builtFile(`web/${name}`), type) : send(response, 404);
    }

    // Not a cookie, which the browser would also hand to any other port of this address.
    const token = bearerOf(request);
    if (url === '/login') {
      const login = this.#logins.redeem(token);
      return login ? send(response, 200, JSON.stringify({ login })) : send(response, 401);
    }
    if (!(Number(headers['content-length']) <= LARGEST_FRAME)) return send(response, 413);
    if (!this.#logins.admits(token)) return send(response, 401);
    if (url === '/logout') {
      this.#logins.end(token);
      return send(response, 204);
    }
    const verb = url.replace(/^\/ask\//, '').replaceAll('/', ' ');
    if (!isForPage(verb)) return send(response, 404);
    const input: unknown = await text(request)
      .then(JSON.parse)
      .catch(() => undefined);
    if (input === undefined) return send(response, 400);
    if (!this.#logins.admits(token)) return send(response, 401);

    const gone = new AbortController();
    response.once('close', () => gone.abort());
    const reply = await this.#vouch(JSON.stringify({ protocol: PROTOCOL, verb, input }), gone.signal, CALLER);
    send(response, 200, JSON.stringify(reply));
  }
}
