import { statSync } from 'node:fs';
import type { BackupReason } from '../../contract/choices.ts';
import { asDoryError, DoryError, diskFull, personRuns } from '../../contract/errors.ts';
import type { Traces } from '../../memory/forgotten.ts';
import type { Memory } from '../../memory/memory.ts';
import { type Clock, DAY, MINUTE } from '../../platform/clock.ts';
import { diskSpace } from '../../platform/disk.ts';
import type { Log } from '../../platform/log.ts';
import type { Paths } from '../../platform/paths.ts';
import { Turns } from '../../platform/turns.ts';
import { MIGRATIONS } from '../../store/schema.ts';
import type { Settings } from '../../store/store.ts';
import { cardsOf, writeCardFile } from '../cards/pinned-cards.ts';
import type { Custody } from '../custody.ts';
import { PROTECTION } from '../restore/settings.ts';
import { everyKey, type Keys } from '../rotation.ts';
import { type Backup, backupKey, hasLater, type KeyHolders, type OpenedBackup } from './backup-file.ts';
import { offThread } from './copying.ts';
import { blaming, type Shelf } from './shelf.ts';

interface Parts {
  custody: Custody;
  settings: Settings;
  log: Log;
}

interface OpenParts extends Parts {
  paths: Paths;
  clock: Clock;
  memory: Memory;
}

/** The store's setting that says when the last scheduled backup was taken. */
export const LAST_SCHEDULED = 'last scheduled backup';

const LOOK_EVERY = 5 * MINUTE;

/** Changes that come within this time of each other are taken on together. */
const BURST_MS = 2000;

/** A backup must not take the room that the ledger needs. */
const SPARE_BYTES = 16 << 20;

/** Looks after the backups that there are, which takes no open store. */
export class KeptBackups {
  readonly shelf: Shelf;
  /** The code with which the last backup failed, until one succeeds. */
  failure: string | null = null;
  /** The ids of those that could not take on the live store's narrowings when that was last tried. */
  behind: string[] = [];
  readonly #parts: Parts;
  readonly #turns = new Turns();

  constructor(parts: Parts) {
    this.#parts = parts;
    this.shelf = parts.custody.shelf;
  }

  async stop(): Promise<void> {
    await this.#turns.ended();
  }

  /** Makes the backups open to the cards that are in force now, and to no others. */
  relabel(): Promise<void> {
    return this.inTurn(() => this.shelf.relabel((backup) => this.keyOf(backup), this.holders));
  }

  /** The backups that hold any of what was erased, among them one that was under way. */
  holding(traces: Traces): Promise<Backup[]> {
    return this.inTurn(async () => {
      const opened = this.opened();
      const files = opened.map(({ backup, key }) => ({ path: backup.path, key }));
      const holds = files.length > 0 ? await offThread('holding', files, traces) : [];
      return opened.filter((_, at) => holds[at]).map(({ backup }) => backup);
    });
  }

  async check(backup: Backup): Promise<'sound' | 'damaged' | 'needs_card'> {
    const key = this.keyOf(backup);
    if (!key) return 'needs_card';
    try {
      await offThread('inspect', { path: backup.path, key }).catch(blaming(backup));
      if (hasLater(backup)) await this.shelf.reading(backup, (path) => offThread('inspect', { path, key }));
      return 'sound';
    } catch (error) {
      if (asDoryError(error).code !== 'BACKUP_DAMAGED') throw error;
      return 'damaged';
    }
  }

  remove(backups: readonly Backup[]): Promise<void> {
    return this.inTurn(async () => {
      for (const backup of backups) this.shelf.remove(backup);
      this.#parts.log.note('backups removed', { count: backups.length });
    });
  }

  keyOf(backup: Backup): Buffer | null {
    return backupKey(backup, everyKey(this.#parts.custody.keys));
  }

  /** Those that this home's key opens, the newest first. */
  opened(): OpenedBackup[] {
    return this.shelf.all().flatMap((backup) => {
      const key = this.keyOf(backup);
      return key ? [{ backup, key }] : [];
    });
  }

  get holders(): KeyHolders {
    return { storeKey: this.#parts.custody.held.key, cards: cardsOf(this.#parts.settings) };
  }

  /** For any work on the shelf that takes more than a moment. */
  inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    return this.#turns.take(work);
  }
}

/** Also takes backups of the open store: one at a time, off the request thread, and once a day by itself. */
export class Backups extends KeptBackups {
  readonly #parts: OpenParts;
  /** The key that the store is under. */
  readonly #key: Buffer;
  readonly #waiting = new Map<BackupReason, Promise<Backup>>();
  #timer: NodeJS.Timeout | undefined;
  #burst: NodeJS.Timeout | undefined;
  #nextPass: Promise<void> | undefined;

  constructor(parts: OpenParts, key: Buffer) {
    super(parts);
    this.#parts = parts;
    this.#key = key;
  }

  /** The store says which cards are in force, so a recovery.json that was lost or planted is written again. */
  start(): void {
    const { custody, settings, paths, log } = this.#parts;
    const { key, keeper } = custody.held;
    try {
      writeCardFile(paths, cardsOf(settings), key);
      if (settings.setting(PROTECTION) !== keeper.protection) settings.setSetting(PROTECTION, keeper.protection);
    } catch (error) {
      log.failure('card file failed', error);
    }
    // The clock is looked at often, because a laptop's timers stand still while it sleeps.
    this.#timer = setInterval(() => {
      this.ifDue().catch(() => {});
      // Reading a source can narrow too, as when it finds a rule's alias.
      this.followSoon();
    }, LOOK_EVERY).unref();
    // The last daemon may have been killed before the backups had followed.
    this.followSoon();
    this.relabel().catch((error: unknown) => log.failure('backups not relabelled', error));
  }

  override stop(): Promise<void> {
    clearInterval(this.#timer);
    this.#timer = undefined;
    if (this.#burst) void this.follow();
    return super.stop();
  }

  /** Call after anything that may have narrowed or erased. */
  followSoon(): void {
    if (this.#timer) this.#burst ??= setTimeout(() => void this.follow(), BURST_MS).unref();
  }

  /** Resolves once each backup has taken on what the store has narrowed and erased so far, or is listed in `behind`. */
  follow(): Promise<void> {
    clearTimeout(this.#burst);
    this.#burst = undefined;
    this.#nextPass ??= this.inTurn(() => {
      this.#nextPass = undefined;
      return this.#catchUp();
    }).catch((error: unknown) => this.#parts.log.failure('backups not checked', error));
    return this.#nextPass;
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

  /** Takes one a day after the last, by either direction of the clock, and only of a store that holds something. */
  ifDue(): Promise<void> {
    return this.inTurn(async () => {
      const { settings, memory, clock } = this.#parts;
      const since = clock() - (settings.setting<number>(LAST_SCHEDULED) ?? 0);
      if (Math.abs(since) < DAY || memory.atoms.count === 0) return;
      await this.#take('scheduled');
      settings.setSetting(LAST_SCHEDULED, clock());
    });
  }

  /** Deletes these after taking a new one. They go even if that fails, which `keys status` then says. */
  async replace(backups: readonly Backup[]): Promise<void> {
    if (backups.length === 0) return;
    await this.create('purge').catch(() => {});
    await this.remove(backups);
  }

  async #catchUp(): Promise<void> {
    const { paths, log } = this.#parts;
    const live = { path: paths.store, key: this.#key };
    const held = this.opened();
    const files = held.map(({ backup, key }) => ({ path: backup.path, key, narrowings: backup.facts.narrowings }));
    const isBehind = held.length > 0 ? await offThread('behind', live, files).catch(() => held.map(() => true)) : [];
    const failed: string[] = [];
    for (const opened of held.filter((_, at) => isBehind[at])) {
      const { facts, bytes } = opened.backup;
      try {
        // The copy's write-ahead log can grow as large as the copy.
        this.#requireRoom(3 * bytes);
        await this.shelf.rewrite(opened, live, this.holders);
        log.note('backup rewritten', { backup: facts.id });
      } catch (error) {
        failed.push(facts.id);
        log.failure('backup not rewritten', error);
      }
    }
    this.behind = failed;
  }

  #requireRoom(bytes: number): void {
    if ((diskSpace(this.#parts.paths.home).freeBytes ?? Infinity) < bytes + SPARE_BYTES) throw diskFull('backup');
  }

  async #take(reason: BackupReason): Promise<Backup> {
    const { paths, log } = this.#parts;
    try {
      this.#requireRoom(statSync(paths.store).size);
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

/** The backup with this id or path, or else the newest that this build can open. */
export function backupToRestore(backups: KeptBackups, keys: Keys | null, given: string | undefined): OpenedBackup {
  const backup = given
    ? backups.shelf.find(given)
    : backups.shelf.own(everyKey(keys)).find(({ facts }) => facts.format <= MIGRATIONS.length);
  if (!backup) {
    throw new DoryError('NOT_FOUND', 'The Dory home has no backup to restore.', {
      hint: 'Name one that you kept elsewhere: dory backup restore <file>',
    });
  }
  if (backup.facts.format > MIGRATIONS.length)
    throw new DoryError('STORE_TOO_NEW', 'A newer Dory wrote this backup.', { hint: 'Install that Dory again.' });
  const key = backups.keyOf(backup);
  if (key) return { backup, key };
  if (backup.cards.length === 0)
    throw new DoryError('STORE_KEY_WRONG', 'This backup is under another store key, and has no recovery card.');
  throw new DoryError(
    'RECOVERY_CARD_NEEDED',
    'This backup is under another store key, so it needs its recovery card.',
    {
      hint: 'Run the command at a terminal, or pipe in the words after the passphrase.',
      remediation: [personRuns('widen', 'backup', 'restore', backup.path)],
      details: { path: backup.path, cards: backup.cards.map(({ id }) => id) },
    },
  );
}
