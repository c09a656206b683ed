// A bundle of its own, so that only a daemon with a profile loads a second HTTP stack.
import { rootCertificates } from 'node:tls';
import { Agent, getGlobalDispatcher, Pool, ProxyAgent, setGlobalDispatcher } from 'undici';
import { type Profile, usesProxy } from './profile.ts';

const usual = getGlobalDispatcher();

function agentFor(profile: Profile): Agent {
  const tls = profile.certificates.length > 0 ? { ca: [...rootCertificates, ...profile.certificates] } : {};
  const factory = (origin: string | URL): ProxyAgent | Pool =>
    usesProxy(profile, new URL(origin))
      ? new ProxyAgent({ uri: profile.proxy as string, requestTls: tls, proxyTls: tls })
      : new Pool(origin, { connect: tls });
  return new Agent({ factory });
}

/** Sends every later `fetch` of this thread by the profile, or as usual. */
export function route(profile: Profile | null): void {
  setGlobalDispatcher(profile ? agentFor(profile) : usual);
}
