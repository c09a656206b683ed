import { statSync } from 'node:fs';
import { asDoryError, diskFull } from '../../contract/errors.ts';
import type { BackupReason } from '../../contract/verbs/backups.ts';
import { DAY, MINUTE } from '../../platform/clock.ts';
import { diskSpace } from '../../platform/disk.ts';
import { cardsOf } from '../cards/pinned-cards.ts';
import type { Custody } from '../custody.ts';
import { everyKey } from '../rotation.ts';
import { type Backup, backupKey, type KeyHolders } from './backup-file.ts';
import { offThread, type Traces } from './copying.ts';
import type { Shelf } from './shelf.ts';

/** The store's setting that says when the last scheduled backup was taken. */
export const LAST_SCHEDULED = 'last scheduled backup';
const LOOK_EVERY = 5 * MINUTE;
/** A backup must not take the room that the ledger needs. */
const SPARE_BYTES = 16 << 20;

/** Takes the backups of one opening of the store: one at a time, off the request thread, and once a day by itself. */
export class Backups {
  readonly shelf: Shelf;
  /** The code with which the last backup failed, until one succeeds. */
  failure: string | null = null;
  readonly #custody: Custody;
  /** The key that the store is under; null for a stand-in. */
  readonly #key: Buffer | null;
  readonly #waiting = new Map<BackupReason, Promise<Backup>>();
  #turn: Promise<unknown> = Promise.resolve();
  #timer: NodeJS.Timeout | undefined;

  constructor(custody: Custody, shelf: Shelf, key: Buffer | null) {
    this.#custody = custody;
    this.shelf = shelf;
    this.#key = key;
  }

  start(): void {
    // It is looked at often, and not timed, because a laptop's timers stand still while it sleeps.
    this.#timer = setInterval(() => void this.ifDue().catch(() => {}), LOOK_EVERY).unref();
    this.relabel().catch((error: unknown) => this.#custody.services.log.failure('backups not relabelled', error));
  }

  async stop(): Promise<void> {
    clearInterval(this.#timer);
    await this.#turn;
  }

  /** Those who ask while one is still waiting to begin share it, so that the queue cannot grow. */
  create(reason: BackupReason): Promise<Backup> {
    const waiting =
      this.#waiting.get(reason) ??
      this.inTurn(() => {
        this.#waiting.delete(reason);
        return this.#take(reason);
      });
    this.#waiting.set(reason, waiting);
    return waiting;
  }

  /** A day after the last one, by either direction of the clock, and only of a store that holds something. */
  ifDue(): Promise<void> {
    return this.inTurn(async () => {
      const { store, clock } = this.#custody.services;
      const since = clock() - (store.setting<number>(LAST_SCHEDULED) ?? 0);
      if (Math.abs(since) < DAY || !store.sql('SELECT 1 FROM atoms').get()) return;
      await this.#take('scheduled');
      store.setSetting(LAST_SCHEDULED, clock());
    });
  }

  /** Makes the backups open to the cards that are in force now, and to no others. */
  relabel(): Promise<void> {
    return this.inTurn(() => this.shelf.relabel((backup) => this.keyOf(backup), this.holders));
  }

  /** The backups that hold any of what was erased, among them one that was under way. */
  holding(traces: Traces): Promise<Backup[]> {
    return this.inTurn(async () => {
      const opened = this.shelf.all().flatMap((backup) => {
        const key = this.keyOf(backup);
        return key ? [{ backup, file: { path: backup.path, key } }] : [];
      });
      const files = opened.map(({ file }) => file);
      const holds = files.length > 0 ? await offThread('holding', files, traces) : [];
      return opened.filter((_, at) => holds[at]).map(({ backup }) => backup);
    });
  }

  remove(backups: readonly Backup[]): Promise<void> {
    return this.inTurn(async () => {
      for (const backup of backups) this.shelf.remove(backup);
      this.#custody.services.log.note('backups removed', { count: backups.length });
    });
  }

  /** Deletes these after taking a new one. They go even if that fails, which `keys status` then says. */
  async replace(backups: readonly Backup[]): Promise<void> {
    if (backups.length === 0) return;
    await this.create('purge').catch(() => {});
    await this.remove(backups);
  }

  keyOf(backup: Backup): Buffer | null {
    return backupKey(backup, everyKey(this.#custody.keys));
  }

  get holders(): KeyHolders {
    return { storeKey: this.#custody.held.key, cards: cardsOf(this.#custody.services.store) };
  }

  /** For any work on the shelf that takes more than a moment. */
  inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    const result = this.#turn.then(work);
    this.#turn = result.catch(() => {});
    return result;
  }

  async #take(reason: BackupReason): Promise<Backup> {
    const { paths, log } = this.#custody.services;
    try {
      if (!this.#key) throw this.#custody.refusal;
      if ((diskSpace(paths.home).freeBytes ?? Infinity) < statSync(paths.store).size + SPARE_BYTES)
        throw diskFull('backup');
      const backup = await this.shelf.add({ path: paths.store, key: this.#key }, reason, this.holders);
      this.failure = null;
      log.note('backup taken', { backup: backup.facts.id, reason, bytes: backup.bytes });
      return backup;
    } catch (error) {
      this.failure = asDoryError(error).code;
      log.failure('backup failed', error);
      throw error;
    }
  }
}
