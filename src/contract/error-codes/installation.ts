import type { ErrorCodes } from '../error-codes.ts';

export const INSTALLATION_ERRORS = {
  NATIVE_MODULE_UNUSABLE: [
    'refused',
    'SQLite was not compiled at install, or was compiled for another Node. Install Dory again with this Node.',
  ],
  SERVICE_UNAVAILABLE: [
    'refused',
    'No login service can be installed: no systemd user manager answers, or the one service starts another Dory home.',
  ],
  SERVICE_FAILED: ['refused', 'launchctl or systemctl refused. `details.exit_code` is its own code.'],
  UPDATE_FAILED: [
    'refused',
    'The new build did not install or did not come up, so the earlier one is in place. `details.stage` says where it stopped.',
  ],
  PROFILE_INVALID: [
    'refused',
    'The network profile cannot be read, or one of its fields is wrong. The message names it.',
  ],
} as const satisfies ErrorCodes;
