import { spawnSync } from 'node:child_process';
import { existsSync, statSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { DoryError } from '../contract/errors.ts';
import { gitFolder } from './git-exclude.ts';

const LONGEST_RUN_MS = 5000;
/** The disks of macOS ignore case, so `memory.md` is `MEMORY.md` there. */
const PATHSPEC = process.platform === 'darwin' ? ':(literal,icase)' : ':(literal)';

/** The last answer for each file in each repository, which stands until the index changes. */
const answers = new Map<string, { stamp: string; tracked: boolean }>();

function isInIndex(top: string, path: string): boolean {
  const folder = gitFolder(join(top, '.git'));
  const index = statSync(join(folder, 'index'), { throwIfNoEntry: false });
  if (!index) return false;
  const [key, stamp] = [`${top}\0${path}`, `${index.ino}:${index.size}:${index.ctimeMs}`];
  const known = answers.get(key);
  if (known?.stamp === stamp) return known.tracked;
  // A repository's config can name a monitor for git to run, and a missing object can start a fetch.
  const { status, stdout } = spawnSync(
    'git',
    [
      '-c',
      'core.fsmonitor=false',
      `--git-dir=${folder}`,
      `--work-tree=${top}`,
      'ls-files',
      '--',
      PATHSPEC + relative(top, path),
    ],
    {
      cwd: top,
      env: { PATH: process.env.PATH, GIT_ALLOW_PROTOCOL: 'none' },
      encoding: 'utf8',
      timeout: LONGEST_RUN_MS,
    },
  );
  if (status !== 0)
    throw new DoryError(
      'OPERATION_REFUSED',
      'git could not say whether it tracks the file, so Dory does not write it.',
    );
  answers.set(key, { stamp, tracked: stdout !== '' });
  return stdout !== '';
}

/** Whether any repository around a file tracks it. Throws if git cannot tell. */
export function isTracked(path: string): boolean {
  for (let top = dirname(path); ; top = dirname(top)) {
    if (existsSync(join(top, '.git')) && isInIndex(top, path)) return true;
    if (top === '/') return false;
  }
}
