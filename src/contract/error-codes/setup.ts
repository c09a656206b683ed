import type { ErrorCodes } from '../error-codes.ts';

export const SETUP_ERRORS = {
  ASSISTANT_UNSUPPORTED: [
    'refused',
    'Setup cannot put Dory into this client. `dory setup --catalogue` lists those it can.',
  ],
  CONFIG_UNPARSABLE: [
    'refused',
    "An assistant's settings do not parse, so none of them was touched. `details` gives the `file` and `line`.",
  ],
  CONFIG_UNUSABLE: [
    'refused',
    'A file that setup edits is closed to this user, is not a file, or changed meanwhile. `details.file` names it.',
  ],
} as const satisfies ErrorCodes;
