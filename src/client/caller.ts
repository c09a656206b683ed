import { ASSISTANT_TRAITS, CATALOGUE, OTHER_CLIENTS, type OtherClient } from '../contract/assistants.ts';
import type { Caller } from '../contract/wire.ts';

function workingFolder(): string | null {
  try {
    return process.cwd();
  } catch {
    return null;
  }
}

/** The clients whose signs show in a caller that goes by the name `assistant`. */
function clientsShown(assistant: string, shows: (client: OtherClient) => boolean | undefined): string[] {
  return Object.entries<OtherClient>({ ...ASSISTANT_TRAITS, ...OTHER_CLIENTS })
    .filter(([, client]) => client.sameAs !== assistant && shows(client))
    .map(([name]) => name);
}

/** This process as a caller. Signs of other assistants can only narrow what it hears. */
export function thisCaller(assistant: string, route: Caller['route'], env: NodeJS.ProcessEnv = process.env): Caller {
  const conversations = CATALOGUE.flatMap((name) => ASSISTANT_TRAITS[name].conversationVariable ?? []);
  return {
    assistant,
    signs: clientsShown(assistant, ({ variables }) => variables?.some((variable) => env[variable])),
    route,
    folder: workingFolder(),
    conversation:
      conversations
        .map((variable) => env[variable])
        .find(Boolean)
        ?.slice(0, 200) ?? null,
  };
}

/** The assistant behind the `clientInfo.name` of an MCP client. */
export function signsOfClient(assistant: string, name: string | undefined): string[] {
  return clientsShown(assistant, ({ clientName }) => clientName?.test(name ?? ''));
}
