import type { ErrorCodes } from '../error-codes.ts';

export const KEY_ERRORS = {
  STORE_KEY_MISSING: [
    'refused',
    'The store is there and its key file is not. Dory leaves the store untouched: put store.key back.',
  ],
  STORE_KEY_WRONG: [
    'refused',
    'The key file does not open the store. It belongs to another store, or one of the two is damaged.',
  ],
  STORE_TOO_NEW: [
    'refused',
    'A newer Dory wrote this store. It is left untouched: install that version or a later one.',
  ],
  LEDGER_BROKEN: [
    'refused',
    'The disclosure ledger was altered. `details.problems` names each edit, gap, cut tail or lost head by entry.',
  ],
} as const satisfies ErrorCodes;
