import { spawnSync } from 'node:child_process';

const MOST_OUTPUT = 64 << 20;
const LONGEST_RUN_MS = 30_000;

/**
 * A repository's config can name programs for git to run. This starts no pager or monitor, and with no protocol
 * allowed, a missing object cannot start a fetch. Callers must use plumbing, or else turn off signature checks and
 * file conversions themselves. A run that fails or is cut short gives the output that it had written.
 */
export function git(
  gitDir: string,
  args: readonly string[],
  timeoutMs: number = LONGEST_RUN_MS,
): { ok: boolean; output: string } {
  const { PATH, HOME, XDG_CONFIG_HOME } = process.env;
  const env = { PATH, HOME, XDG_CONFIG_HOME, GIT_ALLOW_PROTOCOL: 'none', GIT_NO_LAZY_FETCH: '1', LC_ALL: 'C' };
  const { status, stdout } = spawnSync(
    'git',
    ['--no-pager', '-c', 'core.fsmonitor=false', `--git-dir=${gitDir}`, ...args],
    {
      cwd: '/',
      env,
      stdio: ['ignore', 'pipe', 'ignore'],
      encoding: 'utf8',
      maxBuffer: MOST_OUTPUT,
      timeout: timeoutMs,
    },
  );
  return { ok: status === 0, output: stdout ?? '' };
}
