import type { ErrorCodes } from '../error-codes.ts';

export const IMPORT_ERRORS = {
  IMPORT_EMPTY: ['refused', 'The file holds nothing that Dory can read. `details.problems` gives places and causes.'],
  EXPORT_UNWRITABLE: ['refused', 'The export cannot go there, or would replace a file without --force.'],
  EXPORT_UNREADABLE: ['refused', 'The export is damaged, cut short or from a newer Dory. Nothing of it was restored.'],
} as const satisfies ErrorCodes;
