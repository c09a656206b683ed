import type { Problem } from '../contract/answers/sources.ts';
import { systemCode } from '../contract/errors.ts';
import { isRelease } from './package-files.ts';

/** macOS grants access to the program that launchd runs, by its real path, which is what Node gives as its own. */
export function privacyAdvice(inRelease: boolean = isRelease): string {
  const grantee = inRelease ? 'Dory.app' : `node (${process.execPath})`;
  return (
    `The privacy settings of macOS keep Dory out of it. In System Settings > Privacy & Security, allow ${grantee} ` +
    'under Files and Folders or Full Disk Access, then run `dory daemon restart`. ' +
    (inRelease ? '' : 'That allows every script that this node runs. ') +
    'Without the login service, allow the terminal that started doryd instead.'
  );
}

/** Node has no name for EDEADLK, with which macOS refuses to download an evicted file for this process. */
export const EVICTED_CODE = 'Unknown system error -11';
const EVICTED =
  'It is only in iCloud or another cloud drive, and macOS did not download it for doryd. ' +
  'Run `dory daemon install`, or download it in Finder and run `dory daemon restart`.';

/** Why the system would not open a file or folder. macOS answers EPERM where its privacy settings refuse. */
export function refusalOf(error: unknown, platform: NodeJS.Platform = process.platform): Problem {
  const code = systemCode(error);
  const problem = (cause: string, message: string): Problem => ({ line: null, cause, message });
  if (code === 'ENOENT' || code === 'ENOTDIR') return problem('missing', 'It is not there.');
  if (code === 'EPERM' && platform === 'darwin') return problem('blocked', privacyAdvice());
  if ([EVICTED_CODE, 'EDEADLK'].includes(code) && platform === 'darwin') return problem('blocked', EVICTED);
  if (code === 'EACCES' || code === 'EPERM') return problem('forbidden', 'Dory has no permission to read it.');
  return problem('failed', `It could not be read (${code}).`);
}
