import type { ErrorCodes } from '../error-codes.ts';

export const SOURCE_ERRORS = {
  SOURCE_UNREADABLE: ['refused', 'The file or folder is missing, of the wrong type, or closed to this user.'],
} as const satisfies ErrorCodes;
