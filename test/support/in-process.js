// The real daemon inside the test's process, on its real socket, for tests that set the clock or reach into it.
import { Client } from '../../src/client/client.ts';
import { startDaemon } from '../../src/daemon/daemon.ts';
import { doryPaths } from '../../src/platform/paths.ts';
import { Store } from '../../src/store/store.ts';
import { storeKey } from '../../src/store/store-key.ts';
import { enrolCheaply } from './enrolment.js';
import { Scratch } from './scratch.js';

export class Hosted extends Scratch {
  now = Date.parse('2026-06-01T12:00:00Z');

  static async started(t, options) {
    const hosted = new Hosted(options);
    if (options?.enrolled) await enrolCheaply(hosted.env);
    Object.assign(process.env, { HOME: hosted.home, HF_ENDPOINT: hosted.env.HF_ENDPOINT });
    await hosted.start();
    t?.teardown(() => hosted.remove());
    return hosted;
  }

  static onboarded(t, options) {
    return Hosted.started(t, { ...options, enrolled: true });
  }

  async start() {
    this.daemon = await startDaemon(doryPaths(this.env), () => this.now);
  }

  get services() {
    return this.daemon.services;
  }

  async restart() {
    await this.stop();
    await this.start();
  }

  as(assistant, caller = {}) {
    return new Client(this.socket, { assistant, signs: [], route: 'mcp', folder: null, conversation: null, ...caller });
  }

  async stop() {
    await this.daemon.stop();
  }
}

/** Opens a stopped daemon's store with its key, as someone tampering with it would. */
export function withStore(scratch, work) {
  const paths = doryPaths(scratch.env);
  const store = new Store(paths.store, storeKey(paths));
  try {
    return work(store);
  } finally {
    store.close();
  }
}

/** The `dory-error/2` body with which a promise rejects. */
export function refusal(promise) {
  return promise.then(
    (answer) => Promise.reject(new Error(`It was not refused: ${JSON.stringify(answer)}`)),
    (error) => error.body ?? Promise.reject(error),
  );
}
