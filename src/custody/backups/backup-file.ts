// A backup is one file: a database under a key of its own, then a label as JSON, the label's length, and MAGIC.
// SQLite takes the number of pages from the first one, and so never reads what follows them.
// One of an earlier format that has been rewritten holds a second database before the label, in the later format.

import { closeSync, constants, createReadStream, createWriteStream, fstatSync, openSync, readSync } from 'node:fs';
import { appendFile, chmod, copyFile, rm, truncate } from 'node:fs/promises';
import { pipeline } from 'node:stream/promises';
import { BACKUP_REASONS, type BackupReason } from '../../contract/choices.ts';
import { DoryError, systemCode } from '../../contract/errors.ts';
import { plainJson } from '../../contract/plain-text.ts';
import { renameDurably } from '../../platform/durable-files.ts';
import { MIGRATIONS } from '../../store/schema.ts';
import { type CardSlot, isMoment, isSlot, type PinnedCard, slotsFor } from '../cards/pinned-cards.ts';
import { unwrap, wrap } from '../cards/wrapping.ts';
import type { Contents } from './copying.ts';

const MAGIC = Buffer.from('dory-backup/1\n');
const TAIL = 4 + MAGIC.length;
const LONGEST_LABEL = 1 << 20;

export interface Facts extends Contents {
  id: string;
  createdAt: number;
  reason: BackupReason;
  /** Stands for the narrowings of the live store that it last took on. */
  narrowings?: string;
  /** Where the second database begins, and its format. A build that does not know of it reads the first. */
  later?: { at: number; format: number };
}

interface Label {
  facts: Facts;
  /** The backup's key under the store key. It vouches for the facts and the cards too. */
  wrapped: string;
  cards: CardSlot[];
}

export interface Backup extends Label {
  path: string;
  bytes: number;
  databaseBytes: number;
}

function isLabel({ facts, wrapped, cards }: Label): boolean {
  const { id, createdAt, reason, format, atoms, rules, disclosures } = facts;
  return (
    /^bak_\w{14}$/.test(id) &&
    isMoment(createdAt) &&
    BACKUP_REASONS.includes(reason) &&
    [format, atoms, rules, disclosures].every((count) => Number.isSafeInteger(count) && count >= 0) &&
    typeof wrapped === 'string' &&
    cards.every(isSlot)
  );
}

export function damagedBackup(path: string): DoryError {
  return new DoryError('BACKUP_DAMAGED', `${plainJson(path)} is not a Dory backup, or is damaged or cut short.`);
}

function labelIn(descriptor: number, path: string): Backup {
  const bytes = fstatSync(descriptor).size;
  const endingAt = (end: number, length: number): Buffer => {
    const buffer = Buffer.alloc(length);
    readSync(descriptor, buffer, 0, length, end - length);
    return buffer;
  };
  try {
    const tail = endingAt(bytes, TAIL);
    const length = tail.readUInt32BE();
    if (tail.subarray(4).equals(MAGIC) && length <= LONGEST_LABEL) {
      const { facts, wrapped, cards } = JSON.parse(endingAt(bytes - TAIL, length).toString()) as Label;
      const backup = { facts, wrapped, cards, path, bytes, databaseBytes: bytes - TAIL - length };
      if (isLabel(backup)) return backup;
    }
  } catch {}
  throw damagedBackup(path);
}

export function readBackup(path: string): Backup {
  let descriptor: number;
  try {
    // Opening a named pipe would otherwise wait for its writer.
    descriptor = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  } catch (error) {
    throw new DoryError('NOT_FOUND', `${plainJson(path)} cannot be read (${systemCode(error)}).`);
  }
  try {
    return labelIn(descriptor, path);
  } finally {
    closeSync(descriptor);
  }
}

/** The backup's own key, if one of these store keys wrapped it. */
export function backupKey({ wrapped, facts, cards }: Backup, storeKeys: readonly Buffer[]): Buffer | null {
  return storeKeys.map((key) => unwrap(key, wrapped, JSON.stringify([facts, cards]))).find(Boolean) ?? null;
}

/** Who can open a backup. */
export interface KeyHolders {
  storeKey: Buffer;
  cards: readonly PinnedCard[];
}

/** Makes a backup of the bare database at `partial`. */
export async function label(partial: string, path: string, facts: Facts, key: Buffer, to: KeyHolders): Promise<Backup> {
  const cards = slotsFor(to.cards, key);
  const wrapped = wrap(to.storeKey, key, JSON.stringify([facts, cards]));
  const json = Buffer.from(JSON.stringify({ facts, wrapped, cards } satisfies Label));
  const length = Buffer.alloc(4);
  length.writeUInt32BE(json.length);
  try {
    await appendFile(partial, Buffer.concat([json, length, MAGIC]), { flush: true });
    renameDurably(partial, path);
  } finally {
    await rm(partial, { force: true });
  }
  return readBackup(path);
}

/** A copy without its label, since changing a backup in place could leave half of one. */
export async function unlabelled(backup: Backup, partial: string): Promise<void> {
  await copyFile(backup.path, partial, constants.COPYFILE_FICLONE);
  await chmod(partial, 0o600);
  await truncate(partial, backup.databaseBytes);
}

/** Whether the file holds a second database that this build can read. */
export function hasLater({ facts }: Backup): boolean {
  return facts.later !== undefined && facts.later.format <= MIGRATIONS.length;
}

/** Copies one of the file's databases, by itself. */
export async function extract(backup: Backup, which: 'first' | 'later', to: string): Promise<void> {
  const { path, databaseBytes, facts } = backup;
  const border = facts.later?.at ?? databaseBytes;
  if (which === 'first') return unlabelled({ ...backup, databaseBytes: border }, to);
  await pipeline(
    createReadStream(path, { start: border, end: databaseBytes - 1 }),
    createWriteStream(to, { mode: 0o600 }),
  );
}

export interface OpenedBackup {
  backup: Backup;
  key: Buffer;
}
