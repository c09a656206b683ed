import { CLI } from '../contract/assistants.ts';
import { DoryError, personRuns } from '../contract/errors.ts';
import { assistant, choice, flag, path, readValues, repeated, text } from '../contract/parameters.ts';
import { isRecord } from '../contract/records.ts';
import { type DaemonVerb, isVerb, readInput, VERBS } from '../contract/verb-table.ts';
import { type Caller, PROTOCOL, REMOTE_PREFIX, type Reply, ROUTES, SOCKET_ROUTES } from '../contract/wire.ts';
import { installedBuild, VERSION } from '../platform/package-files.ts';
import { scrubSecrets } from '../text/secrets/scrub.ts';

export interface CheckedRequest {
  verb: DaemonVerb;
  input: Record<string, unknown>;
  caller: Caller;
  /** What the frame offers as a shell's login. It is not checked yet, and a vouched caller has none. */
  login?: string;
}

/** As it was when this process loaded. */
export const OWN_BUILD: string | undefined = installedBuild();

const CALLER = {
  assistant: assistant('Its name'),
  signs: repeated(assistant('Another assistant that it shows signs of being')),
  route: choice(ROUTES, 'How the answer reaches it'),
  folder: path('folder', 'Where it works'),
  conversation: text('id', 'Its conversation', 200),
  attended: flag('It can ask the person itself'),
};

function parse(frame: string): Record<string, unknown> {
  try {
    const request: unknown = JSON.parse(frame);
    if (isRecord(request)) return request;
  } catch {}
  throw new DoryError('BAD_REQUEST', 'A request is one JSON object on one line.');
}

function readCaller(given: Record<string, unknown>): Caller {
  const {
    assistant = CLI,
    signs = [],
    route = 'cli',
    folder = null,
    conversation,
    attended,
  } = readValues(CALLER, given);
  if (!(SOCKET_ROUTES as readonly string[]).includes(route) || assistant.startsWith(REMOTE_PREFIX)) {
    throw new DoryError('BAD_REQUEST', "That name or route is the daemon's to give, and cannot be claimed.");
  }
  return {
    assistant,
    signs: signs.slice(0, 16),
    route,
    folder,
    attended,
    conversation: conversation ? scrubSecrets(conversation) : null,
  };
}

/** A caller that names this very build and still does not fit was started before that build was installed. */
function otherBuild(build: unknown): DoryError {
  const details = { daemon_version: VERSION, daemon_build: OWN_BUILD ?? null, protocol: PROTOCOL };
  if (build !== undefined && build === OWN_BUILD) {
    return new DoryError('DAEMON_OTHER_BUILD', `Dory was updated to ${VERSION} after this server or command started.`, {
      hint: "Restart the assistant, or reconnect Dory's MCP server in it.",
      details: { ...details, stale: 'client' },
    });
  }
  return new DoryError('DAEMON_OTHER_BUILD', `The running doryd (${VERSION}) is another build than this command.`, {
    remediation: [personRuns('install', 'daemon', 'restart')],
    details: { ...details, stale: 'daemon' },
  });
}

/** Anything can write to the socket, so the daemon checks again all that the CLI has checked. */
export function readRequest(frame: string, vouched?: Caller): CheckedRequest {
  const { protocol, build, verb, input = {}, caller = {}, login } = parse(frame);
  if (typeof verb !== 'string' || !isRecord(input) || !isRecord(caller)) {
    throw new DoryError('BAD_REQUEST', 'A request has a `protocol`, a `verb`, and the objects `input` and `caller`.');
  }
  // Any build must be able to stop any other, or an upgrade could not restart its daemon.
  if (verb === 'daemon shutdown' && login === undefined) return { verb, input: {}, caller: vouched ?? readCaller({}) };
  const sameBuild = build === undefined || build === OWN_BUILD;
  if (!sameBuild || protocol !== PROTOCOL || !isVerb(verb) || VERBS[verb].runs === 'client') throw otherBuild(build);
  const request = { verb: verb as DaemonVerb, input: readInput(verb, input), caller: vouched ?? readCaller(caller) };
  return vouched || typeof login !== 'string' ? request : { ...request, login };
}

/** Asks the dispatcher for a caller whose credential or login the daemon's own server has checked. */
export type Vouch = (frame: string, cancel: AbortSignal, caller: Caller) => Promise<Reply>;
