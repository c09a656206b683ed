// Puts the build that an update brings beside the running one, which goes on answering.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { basename, delimiter, dirname, join, relative } from 'node:path';
import { type ErrorBody, systemCode } from '../contract/errors.ts';
import { installRoot, isRelease } from '../platform/package-files.ts';
import { nodePath } from '../platform/programs.ts';

/** Installing may take this long because, on Node 20, it compiles SQLite. */
export const INSTALL_MS: number = 30 * 60_000;
const START_MS = 5 * 60_000;
/** The top folder of a release's archive, under whatever name the running one lies. */
const RELEASE = process.platform === 'darwin' ? 'Dory.app' : 'dory';
const OTHER_ROUTE = 'docs/install.md says how to move between an npm install and a release.';

/** Runs a program. Returns null if it succeeds, and otherwise the end of its standard error. */
function run(program: string, args: string[], timeout: number): string | null {
  const env = {
    ...process.env,
    // A service's PATH has neither this Node nor its npm.
    PATH: [dirname(nodePath()), process.env.PATH].join(delimiter),
    // npm 12 skips every install script that is not named here, and still reports success.
    npm_config_allow_scripts: 'dory,better-sqlite3-multiple-ciphers',
  };
  const { status, stderr, error } = spawnSync(program, args, { env, timeout, encoding: 'utf8', maxBuffer: 1 << 28 });
  if (status === 0) return null;
  return error ? `${basename(program)}: ${systemCode(error)}` : stderr.trim().slice(-1000) || `exit code ${status}`;
}

/** Runs the command line of the build in `root`. Returns its error, if it has one. */
export function dory(root: string, ...args: string[]): (Partial<ErrorBody> & { message: string }) | undefined {
  const complaint = isRelease
    ? run(join(root, relative(installRoot, process.execPath)), args, START_MS)
    : run(nodePath(), [join(root, 'bin', 'dory.cjs'), ...args], START_MS);
  if (complaint === null) return undefined;
  return JSON.parse(/^\{"error":.*\}$/.exec(complaint)?.[0] ?? '{}').error ?? { message: complaint };
}

/** The Keychain and the privacy grants go by the signer, so a build of another could not open the store. One that is signed ad hoc has none. */
function otherSigner(staged: string): string | null {
  if (process.platform !== 'darwin') return null;
  const { stdout } = spawnSync('/usr/bin/codesign', ['--display', '--requirements', '-', installRoot], {
    encoding: 'utf8',
  });
  const [, requirement] = /^designated => (.*anchor apple.*)$/m.exec(stdout ?? '') ?? [];
  const verify = ['--verify', '--deep', '--strict', ...(requirement ? ['-R', `=${requirement}`] : []), staged];
  const complaint = run('/usr/bin/codesign', verify, START_MS);
  return complaint && `It is not signed as the running Dory is: ${complaint}`;
}

function unpacked(archive: string, work: string): { staged: string; complaint: string | null } {
  const staged = join(work, RELEASE);
  const complaint =
    run('tar', ['-xzf', archive, '--no-same-owner', '-C', work], INSTALL_MS) ??
    (existsSync(join(staged, relative(installRoot, process.execPath)))
      ? otherSigner(staged)
      : `The archive is not a release of Dory for this system. ${OTHER_ROUTE}`);
  return { staged, complaint };
}

function installed(source: string, work: string): { staged: string; complaint: string | null } {
  const staged = join(work, 'lib', 'node_modules', 'dory');
  const isARelease = source.startsWith('/') && run('tar', ['-tzf', source, RELEASE], START_MS) === null;
  const complaint = isARelease
    ? `That is a release, and npm installed this Dory. ${OTHER_ROUTE}`
    : (run('npm', ['install', '--global', '--loglevel=error', '--prefix', work, '--', source], INSTALL_MS) ??
      (existsSync(join(staged, 'bin', 'doryd.cjs')) ? null : 'The package is not Dory.'));
  return { staged, complaint };
}

/** Gives the new build's folder below `work`, and what went wrong, if anything did. */
export function stage(source: string, work: string): { staged: string; complaint: string | undefined } {
  const { staged, complaint } = (isRelease ? unpacked : installed)(source, work);
  return { staged, complaint: complaint ?? dory(staged, '--version')?.message };
}
