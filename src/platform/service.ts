// The login service that starts doryd. A user has only one, whatever number of Dory homes they have.
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { DoryError, systemCode } from '../contract/errors.ts';
import { launcherPath, launcherText } from './launcher.ts';
import type { Paths } from './paths.ts';
import { launchd } from './service/launchd.ts';
import type { Supervisor } from './service/supervisor.ts';
import { systemd } from './service/systemd.ts';

export interface ServiceState {
  manager: Supervisor['name'];
  file: string;
  /** `stale`: it is outdated, or its launcher is missing or another install's. `unavailable`: none can be installed. */
  state: 'installed' | 'stale' | 'not_loaded' | 'absent' | 'other_home' | 'unavailable';
  reason: string | null;
}

function textOf(path: string): string | null {
  return existsSync(path) ? readFileSync(path, 'utf8') : null;
}

export class Service {
  readonly #paths: Paths;
  readonly #env: NodeJS.ProcessEnv;
  readonly #supervisor: Supervisor;

  constructor(
    paths: Paths,
    env: NodeJS.ProcessEnv = process.env,
    supervisor: Supervisor = (process.platform === 'darwin' ? launchd : systemd)(env),
  ) {
    this.#paths = paths;
    this.#env = env;
    this.#supervisor = supervisor;
  }

  /** Whether the service's file names this Dory home. It asks no service manager. */
  get servesHome(): boolean {
    const supervisor = this.#supervisor;
    return textOf(supervisor.file)?.includes(supervisor.setting('DORY_HOME', this.#paths.home)) ?? false;
  }

  get state(): ServiceState {
    const { name: manager, file, obstacle, isLoaded } = this.#supervisor;
    const as = (state: ServiceState['state'], reason: string | null): ServiceState => ({
      manager,
      file,
      state,
      reason,
    });
    if (!existsSync(file)) {
      const reason = obstacle();
      return reason ? as('unavailable', reason) : as('absent', 'doryd does not start at login.');
    }
    if (!this.servesHome) return as('other_home', `${file} starts another Dory home.`);
    if (textOf(launcherPath(this.#paths, 'doryd')) !== launcherText(this.#paths, 'doryd'))
      return as('stale', 'The service was installed by another Node or Dory than this one.');
    if (this.#supervisor.isOutdated?.(readFileSync(file, 'utf8')))
      return as('stale', 'The service was installed by an earlier Dory, and lacks a setting.');
    return isLoaded() ? as('installed', null) : as('not_loaded', `${manager} has not loaded ${file}.`);
  }

  /** Refuses where `install` could not work, before anything is stopped or written. */
  requireRoom(): void {
    const { state, reason } = this.state;
    if (state === 'unavailable') {
      throw new DoryError('SERVICE_UNAVAILABLE', `${reason} Nothing was installed.`, {
        hint: '`dory daemon start` runs doryd until the machine restarts. Any supervisor can run `doryd`.',
      });
    }
    if (state === 'other_home') {
      throw new DoryError('SERVICE_UNAVAILABLE', `${reason} A user has one service.`, {
        hint: 'Run `dory daemon uninstall` with that DORY_HOME first.',
      });
    }
  }

  /** Stop a daemon that runs outside the service first. Resolves with the reason if it starts only at the next login. */
  async install(): Promise<string | null> {
    this.requireRoom();
    const { file, text, load } = this.#supervisor;
    const { home, models } = this.#paths;
    const { HF_ENDPOINT } = this.#env;
    const program = launcherPath(this.#paths, 'doryd');
    const variables = { DORY_HOME: home, DORY_MODELS: models, ...(HF_ENDPOINT && { HF_ENDPOINT }) };
    const isNew = !existsSync(file);
    write(program, launcherText(this.#paths, 'doryd'), 0o700);
    write(file, text({ program, variables }), 0o644);
    try {
      return await load();
    } catch (error) {
      if (isNew) rmSync(file);
      throw error;
    }
  }

  /** Stops the daemon if the service runs it. Returns whether there was a service for this home. */
  uninstall(): boolean {
    if (!this.servesHome) return false;
    this.#supervisor.unload();
    for (const path of [this.#supervisor.file, launcherPath(this.#paths, 'doryd')]) rmSync(path, { force: true });
    return true;
  }

  /** Whether the service manager is now starting this home's daemon. */
  start(): boolean {
    return this.servesHome && this.#supervisor.start();
  }
}

function write(path: string, text: string, mode: number): void {
  try {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    writeFileSync(path, text, { mode });
  } catch (error) {
    throw new DoryError('SERVICE_FAILED', `${path} cannot be written (${systemCode(error)}).`);
  }
}
