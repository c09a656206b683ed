import { randomUUID } from 'node:crypto';
import { signsOfClient, thisCaller } from '../src/client/caller.ts';
import { Client } from '../src/client/client.ts';
import { CLI } from '../src/contract/assistants.ts';
import type { Input } from '../src/contract/verb-table.ts';
import { DOCTOR_CLIENT, UNNAMED_CONVERSATION } from '../src/contract/wire.ts';
import { createServer } from './server.ts';
import { serveWhileWanted } from './stdio.ts';

export async function serve(socket: string, { assistant = CLI, readOnly = false }: Input<'mcp serve'>): Promise<void> {
  const caller = thisCaller(assistant, 'mcp');
  // A client starts one server for a conversation, so where it names none, this process stands for it.
  caller.conversation ??= UNNAMED_CONVERSATION + randomUUID();
  const clientNamed = (name: string | undefined): Client => {
    const route = name === DOCTOR_CLIENT ? 'doctor' : caller.route;
    return new Client(socket, { ...caller, route, signs: [...caller.signs, ...signsOfClient(assistant, name)] });
  };
  await serveWhileWanted(() => createServer(clientNamed, readOnly));
}
