import { toNodeHandler } from '@modelcontextprotocol/node';
import { createMcpHandler } from '@modelcontextprotocol/server';
import type { Client } from '../src/client/client.ts';
import { DoryError } from '../src/contract/errors.ts';
import type { RemoteAsk, ServeRemote } from '../src/contract/remote.ts';
import { LARGEST_FRAME } from '../src/contract/wire.ts';
import { createServer } from './server.ts';

function clientOver(send: RemoteAsk): Client {
  const ask = async (verb: string, input: object): Promise<unknown> => {
    const reply = await send(verb, input);
    if ('error' in reply) throw DoryError.fromBody(reply.error);
    return reply.answer;
  };
  return { ask } as Client;
}

/** Each request gets an MCP server of its own, so that none can be answered under another's credential. */
export const serveRemote: ServeRemote = async (request, response, ask) => {
  const limit = { maxRequestBodySize: LARGEST_FRAME };
  const handler = createMcpHandler(() => createServer(() => clientOver(ask), false), limit);
  response.once('close', () => void handler.close());
  await toNodeHandler(handler, limit)(request, response);
};
