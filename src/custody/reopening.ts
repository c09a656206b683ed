import type { Store } from '../store/store.ts';
import type { KeptBackups } from './backups/backups.ts';
import type { Keys } from './rotation.ts';
/** What a verb has made ready on disk, for which the store must be opened afresh. */
export interface Reopening {
  /** Null to fetch them as a start does. */
  keys: Keys | null;
  /** The ledger is to open a new epoch. */
  epoch?: boolean;
  /** Runs on the opened store before any request does. */
  first?(opened: { store: Store; backups: KeptBackups }): Promise<void>;
}

/**
 * Runs `prepare`, and opens the store afresh once the request that is `asking` has been handled. Its reply waits for
 * that, and gives way to the error if that fails. New requests wait too.
 */
export type Reopen = (asking: AbortSignal, prepare: () => Promise<Reopening>) => Promise<void>;
