import { createHmac } from 'node:crypto';
import { getServers } from 'node:dns';
import { DoryError } from '../contract/errors.ts';
import type { Answer } from '../contract/verb-table.ts';
import type { Services } from '../daemon/services.ts';
import { authorityOf, type Profile, readProfile, usesProxy } from '../platform/network-profile.ts';
import type { Handlers } from './handler.ts';

type Status = Answer<'network corporate status'>;

function destinations({ connections, memory }: Services): { purpose: string; url: string }[] {
  const lane = connections.find();
  const notion = memory.sources.all().filter(({ kind, state }) => kind === 'notion' && state === 'active');
  return [
    { purpose: 'models', url: process.env.HF_ENDPOINT || 'https://huggingface.co' },
    ...(lane ? [{ purpose: 'lane', url: lane.url }] : []),
    ...notion.map(({ path }) => ({ purpose: 'notion', url: path })),
  ];
}

function statusOf(services: Services, profile: Profile | null, state: Status['state']): Status {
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
    probes: destinations(services).map(({ purpose, url }) => ({
      purpose,
      origin: new URL(url).origin,
      route: profile && usesProxy(profile, new URL(url)) ? 'proxy' : 'direct',
      result: 'not_probed',
      cause: null,
    })),
  };
}

function pinOf({ store }: Services, profile: Profile): string {
  return createHmac('sha256', store.subkey('network profile')).update(JSON.stringify(profile)).digest('hex');
}

function current(services: Services): Status {
  const { profile } = services.network;
  return statusOf(services, profile, profile ? 'applied' : 'disabled');
}

export const NETWORK_HANDLERS: Handlers<`network corporate ${'status' | 'plan' | 'apply' | 'disable'}`> = {
  'network corporate status': {
    async run(services, { input }) {
      const status = current(services);
      const probe = async (row: Status['probes'][number]): Promise<void> => {
        row.cause = await services.network.probe(row.origin);
        row.result = row.cause ? 'failed' : 'reached';
      };
      if (input.active) await Promise.all(status.probes.map(probe));
      return status;
    },
  },

  // It connects to nothing: any caller may plan, and only the person chooses where the daemon connects.
  'network corporate plan': { run: (services, { input }) => statusOf(services, readProfile(input.file), 'planned') },

  'network corporate apply': {
    propose(services, { input }) {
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
        pin: pinOf(services, profile),
      };
    },
    run(services, { input, pin }) {
      const profile = readProfile(input.file);
      if (pinOf(services, profile) !== pin)
        throw new DoryError('INTENT_CHANGED', 'The profile has changed. Ask again.');
      services.network.profile = profile;
      services.log.note('network changed', { state: 'applied' });
      return current(services);
    },
  },

  'network corporate disable': {
    propose: () => ({ summary: ['Connect directly, and trust no certificate of the network profile.'] }),
    run(services) {
      services.network.profile = null;
      services.log.note('network changed', { state: 'disabled' });
      return current(services);
    },
  },
};
