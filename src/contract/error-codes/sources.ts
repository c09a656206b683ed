import type { ErrorCodes } from '../error-codes.ts';

export const SOURCE_ERRORS = {
  SOURCE_UNREADABLE: ['refused', 'The file or folder is missing, of the wrong type, or closed to this user.'],
  SOURCE_UNAUTHORIZED: ['refused', 'The service did not accept the token, or the token is for another workspace.'],
  SOURCE_UNREACHABLE: ['transient', 'The service did not answer.'],
  SOURCE_NOT_APPLICABLE: ['refused', 'That cannot be done with a source of this kind.'],
} as const satisfies ErrorCodes;
