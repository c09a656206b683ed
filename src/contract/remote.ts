import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Reply } from './wire.ts';

/** Asks the daemon as the assistant whose credential came with the request. */
export type RemoteAsk = (verb: string, input: object) => Promise<Reply>;

/** What the bundle of the MCP server gives the daemon, which has checked the request's credential by then. */
export type ServeRemote = (request: IncomingMessage, response: ServerResponse, ask: RemoteAsk) => Promise<void>;
