import { randomBytes } from 'node:crypto';
import { createReadStream, createWriteStream, existsSync, mkdirSync, readdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { BACKUP_REASONS, type BackupReason } from '../../contract/choices.ts';
import { anyoneRuns, DoryError } from '../../contract/errors.ts';
import { type Clock, DAY, iso } from '../../platform/clock.ts';
import type { Paths } from '../../platform/paths.ts';
import { newId } from '../../store/ids.ts';
import { MIGRATIONS } from '../../store/schema.ts';
import { isDamage, removeDatabase } from '../../store/sqlite.ts';
import { pinOf } from '../cards/pinned-cards.ts';
import {
  type Backup,
  backupKey,
  damagedBackup,
  extract,
  type Facts,
  hasLater,
  type KeyHolders,
  label,
  type OpenedBackup,
  readBackup,
  unlabelled,
} from './backup-file.ts';
import { type Keyed, offThread } from './copying.ts';

const DAILY = 7;
const WEEKLY = 4;
/** Counted for each reason apart, so that no number of backups on request pushes out a scheduled one. */
const OTHERS = 5;

/** The first of each period, of a list with the newest first. */
function newestOfEach(period: number, backups: readonly Backup[]): Backup[] {
  const periodOf = ({ facts }: Backup): number => Math.floor(facts.createdAt / period);
  return backups.filter((backup, at) => at === 0 || periodOf(backup) !== periodOf(backups[at - 1] as Backup));
}

function kept(reason: BackupReason, backups: readonly Backup[]): Backup[] {
  if (reason === 'scheduled')
    return [...backups.slice(0, DAILY), ...newestOfEach(7 * DAY, backups.slice(DAILY)).slice(0, WEEKLY)];
  // Any agent can ask for these, and must not be able to push out those of earlier days at once.
  const daily = reason === 'requested' ? newestOfEach(DAY, backups).slice(0, DAILY) : [];
  return [...backups.slice(0, OTHERS), ...daily];
}

/** The backups that are no longer kept, of a list with the newest first. Age alone never drops one. */
export function surplus(backups: readonly Backup[]): Backup[] {
  const staying = BACKUP_REASONS.flatMap((reason) =>
    kept(
      reason,
      backups.filter(({ facts }) => facts.reason === reason),
    ),
  );
  return backups.filter((backup) => !staying.includes(backup));
}

const ENDING = '.dory';
const PARTIAL = 'partial';

/** Names the backup, where the failure of an inspection or a copy is its own fault. */
export function blaming({ path }: Backup): (error: unknown) => never {
  return (error) => {
    throw isDamage(error) ? damagedBackup(path) : error;
  };
}

/** The folder of backups. Its files are the only list of them, so that it can be read while the store cannot. */
export class Shelf {
  readonly #paths: Paths;
  readonly #clock: Clock;
  /** Only one change at a time may use it. */
  readonly #partial: string;

  constructor(paths: Paths, clock: Clock) {
    this.#paths = paths;
    this.#clock = clock;
    this.#partial = join(paths.backups, PARTIAL);
  }

  /** The backups, the newest first, and the files that only have the name of one. */
  survey(): { backups: Backup[]; broken: string[] } {
    const backups: Backup[] = [];
    const broken: string[] = [];
    for (const path of this.#files().filter((each) => each.endsWith(ENDING))) {
      try {
        backups.push(readBackup(path));
      } catch {
        broken.push(path);
      }
    }
    return { backups: backups.sort((first, second) => second.facts.createdAt - first.facts.createdAt), broken };
  }

  all(): Backup[] {
    return this.survey().backups;
  }

  /** Those that were made of this home's store. */
  own(storeKeys: readonly Buffer[]): Backup[] {
    return this.all().filter((backup) => backup.facts.reason !== 'adopted' && backupKey(backup, storeKeys));
  }

  /** By its id, or by its absolute path. */
  find(given: string): Backup {
    if (given.startsWith('/')) return readBackup(given);
    const backup = this.all().find(({ facts }) => facts.id === given);
    if (backup) return backup;
    throw new DoryError('NOT_FOUND', 'No backup has that id.', { remediation: [anyoneRuns('read', 'backup', 'list')] });
  }

  /** It appears under its name only once it has been opened and read whole. */
  async add(store: Keyed, reason: BackupReason, holders: KeyHolders): Promise<Backup> {
    mkdirSync(this.#paths.backups, { recursive: true, mode: 0o700 });
    const key = randomBytes(32);
    // The order of backups must survive a clock that was set back.
    const createdAt = Math.max(this.#clock(), (this.own([holders.storeKey])[0]?.facts.createdAt ?? 0) + 1);
    const contents = await offThread('copy', store, { path: this.#partial, key });
    const facts = { id: newId('bak'), createdAt, reason, ...contents };
    return this.#shelve(facts, key, holders);
  }

  /** Takes in a copy of a backup that only its card opened. */
  async adopt(backup: Backup, key: Buffer, holders: KeyHolders): Promise<Backup> {
    mkdirSync(this.#paths.backups, { recursive: true, mode: 0o700 });
    const contents = await offThread('inspect', { path: backup.path, key }).catch(blaming(backup));
    const { createdAt, later } = backup.facts;
    const facts = { id: newId('bak'), createdAt, reason: 'adopted' as const, ...contents, later };
    await unlabelled(backup, this.#partial);
    return this.#shelve(facts, key, holders);
  }

  /** Makes every backup that `keyFor` opens, open to exactly these holders. It can be run again after a crash. */
  async relabel(
    keyFor: (backup: Backup) => Promise<Buffer | null> | Buffer | null,
    holders: KeyHolders,
  ): Promise<void> {
    const pins = ({ cards }: Pick<KeyHolders, 'cards'>): string => JSON.stringify(cards.map(pinOf));
    for (const backup of this.all()) {
      const key = await keyFor(backup);
      if (!key || (backupKey(backup, [holders.storeKey]) && pins(backup) === pins(holders))) continue;
      await unlabelled(backup, this.#partial);
      await label(this.#partial, backup.path, backup.facts, key, holders);
    }
  }

  /**
   * Replaces a backup with one of the same id and date that has taken on the live store's narrowings and erasures. One
   * of an earlier format stays readable by the build that wrote it. A crash leaves it as it was.
   */
  async rewrite({ backup, key }: OpenedBackup, live: Keyed, holders: KeyHolders): Promise<void> {
    const isEarlier = backup.facts.format < MIGRATIONS.length;
    const current = isEarlier ? `${this.#partial}.later` : this.#partial;
    try {
      await extract(backup, hasLater(backup) ? 'later' : 'first', current);
      if (isEarlier) await extract(backup, 'first', this.#partial);
      const taken = await offThread('takeOn', live, { path: current, key }, isEarlier ? this.#partial : null);
      const later = isEarlier ? { at: statSync(this.#partial).size, format: MIGRATIONS.length } : undefined;
      if (later) await pipeline(createReadStream(current), createWriteStream(this.#partial, { flags: 'a' }));
      await label(this.#partial, backup.path, { ...backup.facts, ...taken, later }, key, holders);
    } finally {
      this.sweep();
    }
  }

  /** Gives `work` the path of the database that a restore takes from this backup, and blames the backup for damage. */
  async reading<Result>({ path }: Backup, work: (database: string) => Promise<Result>): Promise<Result> {
    // It may have been rewritten since it was chosen.
    const backup = readBackup(path);
    if (!hasLater(backup)) return work(path).catch(blaming(backup));
    const copy = `${this.#paths.restored}.later`;
    try {
      await extract(backup, 'later', copy);
      return await work(copy).catch(blaming(backup));
    } finally {
      removeDatabase(copy);
    }
  }

  remove({ path }: Backup): void {
    rmSync(path, { force: true });
  }

  /** Removes what is left of an unfinished backup or rewriting. */
  sweep(): void {
    removeDatabase(`${this.#paths.restored}.later`);
    for (const path of this.#files()) if (path.startsWith(this.#partial)) rmSync(path, { force: true });
  }

  #files(): string[] {
    const { backups } = this.#paths;
    return existsSync(backups) ? readdirSync(backups).map((name) => join(backups, name)) : [];
  }

  /** Names the partial file, and prunes. Another store's backups are left alone. */
  async #shelve(facts: Facts, key: Buffer, holders: KeyHolders): Promise<Backup> {
    const path = join(this.#paths.backups, `${iso(facts.createdAt).slice(0, 10)}-${facts.id}${ENDING}`);
    const backup = await label(this.#partial, path, facts, key, holders);
    const ours = this.all().filter((each) => backupKey(each, [holders.storeKey]));
    for (const dropped of surplus(ours)) if (dropped.path !== path) this.remove(dropped);
    return backup;
  }
}
