import type { ErrorCodes } from '../error-codes.ts';

export const IMPORT_ERRORS = {
  IMPORT_EMPTY: ['refused', 'No line of the file is a message. `details.problems` gives line numbers and causes.'],
} as const satisfies ErrorCodes;
