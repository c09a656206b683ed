import { systemCode } from '../../contract/errors.ts';
import { loadBundle } from '../../platform/package-files.ts';
import type { Settings } from '../../store/store.ts';
import type { Profile } from './profile.ts';
import type { route } from './routing.entry.ts';

const PROBE_MS = 10_000;

/** The proxy and certificates of the daemon's requests. A service has no shell to take them from. */
export class Network {
  readonly #settings: Settings;

  constructor(settings: Settings) {
    this.#settings = settings;
    if (this.profile) this.#route();
  }

  get profile(): Profile | null {
    return this.#settings.setting<Profile | null>('network') ?? null;
  }

  set profile(profile: Profile | null) {
    this.#settings.setSetting('network', profile);
    this.#route();
  }

  /** Null if the origin answers at all, and otherwise the code of the failure. */
  async probe(origin: string): Promise<string | null> {
    try {
      await fetch(origin, { method: 'HEAD', redirect: 'manual', signal: AbortSignal.timeout(PROBE_MS) });
      return null;
    } catch (error) {
      let cause = error as Error;
      while (cause.cause instanceof Error) cause = cause.cause;
      const status = /^Proxy response \((\d+)\)/.exec(cause.message)?.[1];
      return status ? `PROXY_${status}` : cause.name === 'TimeoutError' ? 'ETIMEDOUT' : systemCode(cause);
    }
  }

  #route(): void {
    loadBundle<{ route: typeof route }>('routing').route(this.profile);
  }
}
