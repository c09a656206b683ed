import type { SandboxTerms } from '../confinement/terms.ts';
import { needsApproval } from '../contract/effects.ts';
import { asDoryError, DoryError } from '../contract/errors.ts';
import { effectOf, VERBS } from '../contract/verb-table.ts';
import { type Caller, UNNAMED_CONVERSATION } from '../contract/wire.ts';
import { type CheckedRequest, readRequest, type Vouch } from './request.ts';
import { listen } from './socket.ts';

/** So that a sandbox cannot use up the daemon's descriptors. */
const MOST_CONNECTIONS = 64;
const ROUTES: readonly Caller['route'][] = ['cli', 'mcp', 'hook'];

function whyRefused({ verb, input }: CheckedRequest, assistant: string): string | null {
  if (!VERBS[verb].inSandbox) return `\`dory ${verb}\` is not answered inside a sandbox.`;
  if (needsApproval(effectOf(verb, input))) return 'Nothing can be put to the person from inside a sandbox.';
  for (const [key, { isPath, value }] of Object.entries(VERBS[verb].parameters)) {
    if (input[key] === undefined) continue;
    if (isPath) return "A sandbox cannot name the host's paths.";
    if (value === 'assistant' && input[key] !== assistant) return `This sandbox is ${assistant}, and no other.`;
  }
  return null;
}

/** Answers on a sandbox's own socket until the returned function is called. */
export function openEndpoint(
  socket: string,
  id: string,
  terms: SandboxTerms,
  vouch: Vouch,
): Promise<() => Promise<void>> {
  const assistant = terms.grants.assistant as string;
  const callerOf = (claimed: Caller): Caller => ({
    assistant,
    signs: [...terms.signs, ...claimed.signs],
    route: ROUTES.includes(claimed.route) ? claimed.route : 'cli',
    folder: terms.folder,
    project: terms.repository,
    folders: terms.folders,
    // A sandbox has one conversation for its whole life. If it could name another, its notes would escape the labels of
    // the lines that it was served.
    conversation: UNNAMED_CONVERSATION + id,
  });
  return listen(
    socket,
    async (frame, cancel) => {
      try {
        const request = readRequest(frame);
        const why = whyRefused(request, assistant);
        if (why) throw new DoryError('SANDBOX_VERB_REFUSED', why, { hint: 'Ask the person to run it outside.' });
        return await vouch(frame, cancel, callerOf(request.caller));
      } catch (error) {
        return { error: asDoryError(error).body };
      }
    },
    MOST_CONNECTIONS,
  );
}
