import type { Problem } from '../contract/answers/sources.ts';
import { systemCode } from '../contract/errors.ts';

const PRIVACY_SETTINGS =
  'The privacy settings of macOS keep Dory out of it. In System Settings > Privacy & Security, allow Dory ' +
  '(or the terminal that started it) under Files and Folders or Full Disk Access, then run `dory daemon restart`.';

/** Why the system would not open a file or folder. macOS answers EPERM where its privacy settings refuse. */
export function refusalOf(error: unknown, platform: NodeJS.Platform = process.platform): Problem {
  const code = systemCode(error);
  const problem = (cause: string, message: string): Problem => ({ line: null, cause, message });
  if (code === 'ENOENT' || code === 'ENOTDIR') return problem('missing', 'It is not there.');
  if (code === 'EPERM' && platform === 'darwin') return problem('blocked', PRIVACY_SETTINGS);
  if (code === 'EACCES' || code === 'EPERM') return problem('forbidden', 'Dory has no permission to read it.');
  return problem('failed', `It could not be read (${code}).`);
}
