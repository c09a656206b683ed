import type { ErrorCodes } from '../error-codes.ts';

export const INSTALLATION_ERRORS = {
  NATIVE_MODULE_UNUSABLE: [
    'refused',
    'SQLite was not compiled at install, or was compiled for another Node. Install Dory again with this Node.',
  ],
} as const satisfies ErrorCodes;
