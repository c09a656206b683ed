import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import { type AddressInfo, isIP, type Socket } from 'node:net';
import { type Credential, Credentials } from '../consent/credentials.ts';
import { bearerOf } from '../consent/tokens.ts';
import { DoryError, systemCode } from '../contract/errors.ts';
import type { RemoteAsk, ServeRemote } from '../contract/remote.ts';
import { type Caller, PROTOCOL, UNNAMED_CONVERSATION } from '../contract/wire.ts';
import { REMOTE_REACH } from '../custody/restore/settings.ts';
import { type Listening, type RemoteReach, urlOf } from '../handlers/remote.ts';
import type { Clock } from '../platform/clock.ts';
import type { Log } from '../platform/log.ts';
import { loadBundle } from '../platform/package-files.ts';
import type { Store } from '../store/store.ts';
import type { Vouch } from './request.ts';

const MOST_CONNECTIONS = 128;
const LOOPBACK = ['localhost', '127.0.0.1', '[::1]'];

/** A web page can have its own name resolve to this machine, but it cannot make that name an address. */
function isOwn({ hosts }: Listening, { headers }: IncomingMessage): boolean {
  const nameIn = (url: string): string => (URL.canParse(url) ? new URL(url).hostname : '');
  const [host, names] = [nameIn(`http://${headers.host}`), [...LOOPBACK, ...hosts]];
  const known = names.includes(host) || isIP(host.replace(/^\[|\]$/g, '')) !== 0;
  return known && (headers.origin === undefined || names.includes(nameIn(headers.origin)));
}

function turnAway(response: ServerResponse, status: number, message: string): void {
  const challenge = status === 401 ? { 'www-authenticate': 'Bearer realm="dory"' } : {};
  response.writeHead(status, { 'content-type': 'application/json', connection: 'close', ...challenge });
  response.end(JSON.stringify({ jsonrpc: '2.0', id: null, error: { code: -32000, message } }));
}

/** The four tools over HTTP, for whoever holds a credential. */
export class RemoteServer implements RemoteReach {
  readonly credentials: Credentials;

  failure: string | null = null;
  readonly #store: Store;
  readonly #log: Log;
  readonly #vouch: Vouch;
  /** Each connection with the credentials that it has used: a proxy may carry several over one. */
  readonly #users = new Map<Socket, Set<string>>();
  #server: Server | undefined;

  constructor({ store, clock, log }: { store: Store; clock: Clock; log: Log }, vouch: Vouch) {
    this.credentials = new Credentials(store, clock);
    this.#store = store;
    this.#log = log;
    this.#vouch = vouch;
  }

  get setting(): Listening | null {
    return this.#store.setting<Listening | null>(REMOTE_REACH) ?? null;
  }

  get connections(): number {
    return [...this.#users.values()].filter(({ size }) => size > 0).length;
  }

  /** A port that is taken must not keep the daemon from starting. */
  async resume(): Promise<void> {
    const { setting } = this;
    if (setting) await this.#listen(setting).catch((error) => this.#log.failure('remote reach failed', error));
  }

  async turnOn(wanted: Listening): Promise<void> {
    try {
      this.#store.setSetting(REMOTE_REACH, await this.#listen(wanted));
    } catch (error) {
      this.close();
      await this.resume();
      throw error;
    }
  }

  turnOff(): void {
    this.close();
    this.#store.setSetting(REMOTE_REACH, null);
  }

  revoke(id: string): Credential {
    const credential = this.credentials.revoke(id);
    for (const [socket, used] of this.#users) if (used.has(id)) socket.destroy();
    return credential;
  }

  close(): void {
    this.#server?.close();
    for (const socket of this.#users.keys()) socket.destroy();
    this.#users.clear();
    [this.#server, this.failure] = [undefined, null];
  }

  async #listen(wanted: Listening): Promise<Listening> {
    this.close();
    const server = createServer((request, response) => {
      this.#serve(wanted, request, response).catch((error: unknown) => {
        this.#log.failure('remote request failed', error);
        response.destroy();
      });
    });
    this.#server = server;
    server.maxConnections = MOST_CONNECTIONS;
    server.on('connection', (socket) => {
      this.#users.set(socket, new Set());
      socket.once('close', () => this.#users.delete(socket));
    });
    try {
      await once(server.listen(wanted.port, wanted.address), 'listening');
    } catch (error) {
      this.failure = systemCode(error);
      throw new DoryError('OPERATION_REFUSED', `doryd cannot listen on ${urlOf(wanted)} (${this.failure}).`, {
        hint: 'Choose another --port, or an --address that this machine has.',
        details: { cause: this.failure },
      });
    }
    return { ...wanted, port: (server.address() as AddressInfo).port };
  }

  async #serve(listening: Listening, request: IncomingMessage, response: ServerResponse): Promise<void> {
    if (!isOwn(listening, request))
      return turnAway(response, 403, 'Unknown Host or Origin. `dory remote reach on --host <name>` adds a name.');
    if (request.url?.split('?')[0] !== '/mcp') return turnAway(response, 404, 'The server is at /mcp.');
    const token = bearerOf(request);
    const credential = this.credentials.redeem(token);
    if (!credential) return turnAway(response, 401, 'The credential is missing, unknown, expired or revoked.');
    this.#users.get(request.socket)?.add(credential.id);

    // Requests carry no conversation, so a note takes the strictest labels that its credential was ever served.
    const conversation = UNNAMED_CONVERSATION + credential.id;
    const caller: Caller = { assistant: credential.assistant, signs: [], route: 'remote', folder: null, conversation };
    const gone = new AbortController();
    response.once('close', () => gone.abort());
    const ask: RemoteAsk = async (verb, input) =>
      // The credential is checked again, since it may have been revoked while the body was arriving.
      this.credentials.redeem(token)
        ? this.#vouch(JSON.stringify({ protocol: PROTOCOL, verb, input }), gone.signal, caller)
        : { error: new DoryError('OPERATION_REFUSED', 'The credential has ended.').body };
    await loadBundle<{ serveRemote: ServeRemote }>('remote').serveRemote(request, response, ask);
  }
}
