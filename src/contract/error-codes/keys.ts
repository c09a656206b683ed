import type { ErrorCodes } from '../error-codes.ts';

export const KEY_ERRORS = {
  STORE_LOCKED: [
    'human_turn_required',
    'The store key is under `presence` protection, so after each start doryd waits for the person to run `dory unlock`.',
  ],
  STORE_KEY_MISSING: [
    'refused',
    'The store is there and its key is not. Dory leaves the store untouched: put store.key back, or use the recovery card.',
  ],
  STORE_KEY_WRONG: [
    'refused',
    'The key does not open the store. It belongs to another store, or one of the two is damaged.',
  ],
  KEYCHAIN_UNAVAILABLE: [
    'human_turn_required',
    'The Keychain holds the store key and will not hand it over. `details.cause` says why: locked, denied, failed or no_library.',
  ],
  STORE_DAMAGED: [
    'refused',
    'Part of the store cannot be read. `dory backup restore` replaces it, and keeps the newer rules and erasures that can still be read.',
  ],
  STORE_TOO_NEW: [
    'refused',
    'A newer Dory wrote this store. It is left untouched: install that version or a later one.',
  ],
  RECOVERY_WORDS_WRONG: [
    'refused',
    'The words are not those of a recovery card. `details.positions` names the mistyped ones, where Dory can tell.',
  ],
  RECOVERY_CARD_UNKNOWN: [
    'refused',
    'The words make a card, but not one of this store or backup. Confirming a newer card retires the earlier ones.',
  ],
  RECOVERY_CARD_NEEDED: ['refused', "This home's key does not open the backup. Its recovery card does."],
  BACKUP_DAMAGED: ['refused', 'The file is not a whole Dory backup. `dory backup verify` shows which ones are sound.'],
  LEDGER_BROKEN: [
    'refused',
    'The disclosure ledger was altered. `details.problems` names each edit, gap, cut tail or lost head by entry.',
  ],
} as const satisfies ErrorCodes;
