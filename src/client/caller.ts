import { ASSISTANT_TRAITS, CATALOGUE, type KnownAssistant } from '../contract/assistants.ts';
import type { Caller } from '../contract/wire.ts';

function workingFolder(): string | null {
  try {
    return process.cwd();
  } catch {
    return null;
  }
}

/** This process as a caller. Signs of other assistants can only narrow what it hears. */
export function thisCaller(assistant: string, route: Caller['route'], env: NodeJS.ProcessEnv = process.env): Caller {
  const conversations = CATALOGUE.flatMap((name) => ASSISTANT_TRAITS[name].conversationVariable ?? []);
  return {
    assistant,
    signs: CATALOGUE.filter((name) => ASSISTANT_TRAITS[name].variables?.some((variable) => env[variable])),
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
export function signsOfClient(clientName: string | undefined): KnownAssistant[] {
  return CATALOGUE.filter((name) => ASSISTANT_TRAITS[name].clientName?.test(clientName ?? ''));
}
