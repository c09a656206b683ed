import { isIP, isIPv6 } from 'node:net';
import type { Credential, Credentials } from '../consent/credentials.ts';
import type { Sharing } from '../contract/answers/fields.ts';
import type { CredentialRow } from '../contract/answers/remote.ts';
import { ASSISTANT_NAME } from '../contract/assistants.ts';
import { DoryError } from '../contract/errors.ts';
import { counted } from '../contract/plain-text.ts';
import type { Answer, Input } from '../contract/verb-table.ts';
import type { REMOTE_VERBS } from '../contract/verbs/remote.ts';
import { REMOTE_PREFIX } from '../contract/wire.ts';
import { openedTo } from '../gate/details.ts';
import type { Gate } from '../gate/gate.ts';
import { DAY, iso } from '../platform/clock.ts';
import type { Store } from '../store/store.ts';
import type { Handlers } from './handler.ts';

interface Needs {
  store: Store;
  gate: Gate;
  remote: RemoteReach;
}

export interface Listening {
  address: string;
  port: number;
  /** The names under which a tunnel or a proxy reaches it. */
  hosts: string[];
}

export function urlOf({ address, port }: Listening): string {
  return `http://${isIPv6(address) ? `[${address}]` : address}:${port}/mcp`;
}

/** The daemon's server for assistants on other machines. */
export interface RemoteReach {
  readonly credentials: Credentials;
  /** Where it is to listen; null while it is off. */
  readonly setting: Listening | null;
  /** Why it is on and does not listen. */
  readonly failure: string | null;
  readonly connections: number;
  turnOn(wanted: Listening): Promise<void>;
  turnOff(): void;
  /** Also ends the connections that have used the credential. */
  revoke(id: string): Credential;
}

const USUAL_PORT = 7465;
const USUAL_DAYS = 30;

function listeningFor({ address = '127.0.0.1', port = USUAL_PORT, host = [] }: Input<'remote reach on'>): Listening {
  const hosts = host.map((name) => name.trim().toLowerCase());
  if (!isIP(address)) throw new DoryError('CLI_USAGE', "--address takes one of this machine's IP addresses.");
  if (hosts.length > 16 || hosts.some((name) => !/^[a-z0-9][a-z0-9.-]*$/.test(name)))
    throw new DoryError('CLI_USAGE', '--host takes up to 16 host names, without a scheme or a port.');
  return { address, port, hosts };
}

function reachOf({ remote }: Needs): Answer<'remote reach status'> {
  const { setting, failure, connections, credentials } = remote;
  return {
    state: !setting ? 'off' : failure ? 'failed' : 'on',
    url: setting && urlOf(setting),
    hosts: setting?.hosts ?? [],
    cause: failure,
    connections,
    credentials: credentials.all().filter((each) => credentials.stateOf(each) === 'active').length,
  };
}

function rowOf({ remote, gate }: Needs, credential: Credential): CredentialRow {
  const { id, assistant, createdAt, expiresAt, lastUsedAt } = credential;
  return {
    credential_id: id,
    ...gate.permissions.of(assistant),
    state: remote.credentials.stateOf(credential),
    created_at: iso(createdAt),
    expires_at: iso(expiresAt),
    last_used_at: lastUsedAt === null ? null : iso(lastUsedAt),
  };
}

/** A name that is used again keeps its rules and records, and gets only the sharing that is approved now. */
function sharingFor(
  { remote }: Needs,
  { name, sharing = [], topics = [] }: Input<'remote credential create'>,
): Sharing {
  const assistant = name.startsWith(REMOTE_PREFIX) ? name : REMOTE_PREFIX + name;
  if (!ASSISTANT_NAME.test(assistant)) throw new DoryError('CLI_USAGE', 'The name may have 33 characters.');
  const { credentials } = remote;
  const twin = credentials.all().find((each) => each.assistant === assistant && credentials.stateOf(each) === 'active');
  if (!twin) return { assistant, sharing, topics };
  throw new DoryError('OPERATION_REFUSED', `${assistant} has a credential already.`, {
    hint: `Choose another name, or first run: dory remote credential revoke ${twin.id}`,
  });
}

export const REMOTE_HANDLERS: Handlers<keyof typeof REMOTE_VERBS, Needs> = {
  'remote reach on': {
    propose(needs, { input }) {
      const { address, port, hosts } = listeningFor(input);
      const { credentials } = reachOf(needs);
      return {
        summary: [
          `Answer holders of a remote credential (${credentials} now) on ${address}, ${port ? `port ${port}` : 'at a free port'}${hosts.map((name) => `, as ${name}`).join('')}.`,
          /^(127\.|::1$)/.test(address)
            ? 'Other machines reach it only through a tunnel of yours.'
            : 'Other machines can connect, and Dory does not encrypt it: use only a network that does.',
        ],
      };
    },
    async run(needs, { input }) {
      await needs.remote.turnOn(listeningFor(input));
      return reachOf(needs);
    },
  },
  'remote reach off': {
    run(needs) {
      needs.remote.turnOff();
      return reachOf(needs);
    },
  },
  'remote reach status': { run: reachOf },

  'remote credential create': {
    propose(needs, { input }) {
      const { assistant, sharing, topics } = sharingFor(needs, input);
      return {
        summary: [
          `Make a credential for ${assistant} that lasts ${counted(input.days ?? USUAL_DAYS, 'day')}, and show it once.`,
          `Whoever holds it hears ${sharing.length > 0 ? `${sharing.join(' and ')} memory` : 'nothing'}, and can add notes.`,
          `Sensitive topics that it may hear: ${topics.join(', ') || 'none'}.`,
        ],
        details: (person) => openedTo(needs.gate, person, { assistant, sharing, topics }),
      };
    },
    run(needs, { input }) {
      const { store, gate, remote } = needs;
      const sharing = sharingFor(needs, input);
      const { credential, token } = store.write(() => {
        gate.permissions.set(sharing);
        return remote.credentials.create(sharing.assistant, (input.days ?? USUAL_DAYS) * DAY);
      });
      return { ...rowOf(needs, credential), token, url: reachOf(needs).url };
    },
  },
  'remote credential list': {
    run: (needs) => ({ credentials: needs.remote.credentials.all().map((each) => rowOf(needs, each)) }),
  },
  'remote credential revoke': {
    run: (needs, { input }) => rowOf(needs, needs.remote.revoke(input.credentialId)),
  },
};
