// Dory.app, which owns dory:// links. Approving never depends on it: every doorbell gives the command too.
import { existsSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { systemCode } from '../contract/errors.ts';
import { prebuiltFolder } from './addon.ts';
import { launcherPath, launcherText } from './launcher.ts';
import { installRoot, isRelease, packageRoot, VERSION } from './package-files.ts';
import type { Paths } from './paths.ts';
import { failureOf } from './processes.ts';

export type AppState =
  { state: 'signed' | 'built'; path: string; reason: null } | { state: 'unavailable'; path: null; reason: string };

export interface Host {
  env: NodeJS.ProcessEnv;
  platform: NodeJS.Platform;
  /** The folder of apps for all users. */
  applications: string;
}

const BUNDLE_ID = 'dev.dory.app';
const DEVELOPER_ID = `=anchor apple generic and identifier "${BUNDLE_ID}"`;
const THIS_HOST: Host = { env: process.env, platform: process.platform, applications: '/Applications' };

const unavailable = (reason: string): AppState => ({ state: 'unavailable', path: null, reason });
const ownPlace = ({ env }: Host): string => join(env.HOME || homedir(), 'Applications/Dory.app');
const programOf = (app: string): string => join(app, 'Contents/MacOS/Dory');

function infoHolds(app: string, value: string): boolean {
  const info = join(app, 'Contents/Info.plist');
  return existsSync(info) && readFileSync(info, 'utf8').includes(`<string>${value}</string>`);
}

/** Checks the bundle id, because other makers also have apps named Dory. */
const isOurs = (app: string): boolean => infoHolds(app, BUNDLE_ID);

/** It holds the daemon and the command line too, so it is the person's to replace or delete. */
const isARelease = (app: string): boolean => existsSync(join(app, 'Contents/MacOS/dory-agent'));

async function isSigned(app: string, { env }: Host): Promise<boolean> {
  return isOurs(app) && !(await failureOf('codesign', ['--verify', '--strict', '-R', DEVELOPER_ID, app], env));
}

/** Builds the app beside its place and then moves it there, so that a failure leaves the old app. */
async function renew(app: string, { env }: Host): Promise<string | null> {
  mkdirSync(dirname(app), { recursive: true });
  const stage = mkdtempSync(join(dirname(app), '.dory-'));
  try {
    const prebuilt = prebuiltFolder();
    const [zip, fresh] = [prebuilt && join(prebuilt, 'Dory.zip'), join(stage, 'Dory.app')];
    const failure =
      zip && existsSync(zip)
        ? await failureOf('ditto', ['-x', '-k', zip, stage], env)
        : await failureOf(process.execPath, [join(packageRoot, 'launchd/assemble-app.js'), fresh], env);
    if (failure) return failure;
    rmSync(app, { recursive: true, force: true });
    renameSync(fresh, app);
    return null;
  } finally {
    rmSync(stage, { recursive: true, force: true });
  }
}

async function register(app: string, paths: Paths, host: Host): Promise<AppState> {
  for (const program of ['dory', 'doryd'] as const) {
    const launcher = launcherPath(paths, program);
    mkdirSync(dirname(launcher), { recursive: true, mode: 0o700 });
    if (!existsSync(launcher)) writeFileSync(launcher, launcherText(paths, program), { mode: 0o700 });
  }
  const failure = await failureOf(programOf(app), ['--install', paths.home], host.env);
  if (failure) return unavailable(`macOS did not register ${app}. ${failure}`);
  return { state: (await isSigned(app, host)) ? 'signed' : 'built', path: app, reason: null };
}

/** Registers a signed app if there is one, and otherwise builds one in ~/Applications. It never rejects. */
export async function installApp(paths: Paths, host: Host = THIS_HOST): Promise<AppState> {
  if (host.platform !== 'darwin') return unavailable('Only a Mac has an app to open dory:// links.');
  const [shared, own] = [join(host.applications, 'Dory.app'), ownPlace(host)];
  try {
    if (isRelease) return await register(installRoot, paths, host);
    if (await isSigned(shared, host)) return await register(shared, paths, host);
    if (existsSync(own) && !isOurs(own)) return unavailable(`${own} is another maker's app, and was left alone.`);
    const mayStay = isARelease(own) || infoHolds(own, VERSION) || (!prebuiltFolder() && (await isSigned(own, host)));
    const failure = mayStay ? null : await renew(own, host);
    return failure ? unavailable(`Dory.app was not built. ${failure}`) : await register(own, paths, host);
  } catch (error) {
    return unavailable(`Dory.app cannot be installed (${systemCode(error)}).`);
  }
}

/** Takes away the app's login item, and the app itself if Dory put it there. Resolves with what it deleted. */
export async function removeApp(host: Host = THIS_HOST): Promise<string | null> {
  if (host.platform !== 'darwin') return null;
  const own = ownPlace(host);
  for (const app of (isRelease ? [installRoot] : [join(host.applications, 'Dory.app'), own]).filter(isOurs))
    await failureOf(programOf(app), ['--uninstall'], host.env);
  if (!isOurs(own) || isARelease(own)) return null;
  rmSync(own, { recursive: true });
  return own;
}
