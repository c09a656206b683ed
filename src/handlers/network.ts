import { createHmac } from 'node:crypto';
import { getServers } from 'node:dns';
import { DoryError } from '../contract/errors.ts';
import { isService } from '../contract/source-kinds.ts';
import type { Answer } from '../contract/verb-table.ts';
import type { Connections } from '../lanes/connections.ts';
import type { Network } from '../lanes/network/network.ts';
import { authorityOf, type Profile, readProfile, usesProxy } from '../lanes/network/profile.ts';
import type { Memory } from '../memory/memory.ts';
import type { Log } from '../platform/log.ts';
import type { Store } from '../store/store.ts';
import type { Handlers } from './handler.ts';

interface Needs {
  log: Log;
  store: Store;
  memory: Memory;
  network: Network;
  connections: Connections;
}

type Status = Answer<'network corporate status'>;

function destinations({ connections, memory }: Needs): { purpose: string; url: string }[] {
  const lane = connections.find();
  const remote = memory.sources.own().filter(({ kind, state }) => isService(kind) && state === 'active');
  return [
    { purpose: 'models', url: process.env.HF_ENDPOINT || 'https://huggingface.co' },
    ...(lane ? [{ purpose: 'lane', url: lane.url }] : []),
    ...remote.map(({ kind, path }) => ({ purpose: kind, url: path })),
  ];
}

function statusOf(needs: Needs, profile: Profile | null, state: Status['state']): Status {
  const proxy = profile?.proxy ? new URL(profile.proxy) : null;
  return {
    schema: 'dev.dory.corporate-connectivity.status',
    version: 1,
    state,
    proxy: proxy?.origin ?? null,
    proxy_has_login: Boolean(proxy?.username),
    no_proxy: profile?.direct ?? [],
    authorities: profile?.certificates.map(authorityOf) ?? [],
    dns_servers: getServers(),
    probes: destinations(needs).map(({ purpose, url }) => ({
      purpose,
      origin: new URL(url).origin,
      route: profile && usesProxy(profile, new URL(url)) ? 'proxy' : 'direct',
      result: 'not_probed',
      cause: null,
    })),
  };
}

function pinOf({ store }: Needs, profile: Profile): string {
  return createHmac('sha256', store.subkey('network profile')).update(JSON.stringify(profile)).digest('hex');
}

function current(needs: Needs): Status {
  const { profile } = needs.network;
  return statusOf(needs, profile, profile ? 'applied' : 'disabled');
}

export const NETWORK_HANDLERS: Handlers<`network corporate ${'status' | 'plan' | 'apply' | 'disable'}`, Needs> = {
  'network corporate status': {
    async run(needs, { input }) {
      const status = current(needs);
      const probe = async (row: Status['probes'][number]): Promise<void> => {
        row.cause = await needs.network.probe(row.origin);
        row.result = row.cause ? 'failed' : 'reached';
      };
      if (input.active) await Promise.all(status.probes.map(probe));
      return status;
    },
  },

  // It connects to nothing: any caller may plan, and only the person chooses where the daemon connects.
  'network corporate plan': { run: (needs, { input }) => statusOf(needs, readProfile(input.file), 'planned') },

  'network corporate apply': {
    propose(needs, { input }) {
      const profile = readProfile(input.file);
      const authorities = profile.certificates.map(authorityOf);
      const except = profile.direct.length > 0 ? `, except to ${profile.direct.join(', ')}` : '';
      return {
        summary: [
          profile.proxy
            ? `Send model downloads, lane calls and Notion requests through ${new URL(profile.proxy).origin}${except}.`
            : 'Use no proxy.',
          ...authorities.map(({ id, subject }) => `Trust the certificate ${id.slice(0, 16)} (${subject}).`),
          ...(authorities.length > 0 ? ['Whoever holds such a certificate can read what Dory sends to a lane.'] : []),
        ],
        pin: pinOf(needs, profile),
      };
    },
    run(needs, { input, pin }) {
      const profile = readProfile(input.file);
      if (pinOf(needs, profile) !== pin) throw new DoryError('INTENT_CHANGED', 'The profile has changed. Ask again.');
      needs.network.profile = profile;
      needs.log.note('network changed', { state: 'applied' });
      return current(needs);
    },
  },

  'network corporate disable': {
    propose: () => ({ summary: ['Connect directly, and trust no certificate of the network profile.'] }),
    run(needs) {
      needs.network.profile = null;
      needs.log.note('network changed', { state: 'disabled' });
      return current(needs);
    },
  },
};
