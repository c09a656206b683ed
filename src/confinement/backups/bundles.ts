import { existsSync, mkdirSync, readdirSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { asDoryError, diskFull } from '../../contract/errors.ts';
import { LEFT_OUT, type LeftOut } from '../../contract/sandbox-words.ts';
import { diskSpace } from '../../platform/disk.ts';
import { renameDurably } from '../../platform/durable-files.ts';
import { sizeOf } from '../../platform/log.ts';
import type { Paths } from '../../platform/paths.ts';
import { diskOf } from '../../sandbox/places.ts';
import { newId } from '../../store/ids.ts';
import type { Settings } from '../../store/store.ts';
import { archive } from './archiving.ts';
import { type Label, readLabel } from './bundle-file.ts';

/** Neither a backup nor a restore may take the room that the store and the ledger need. */
const SPARE_BYTES = 64 << 20;
const BLOCK_BYTES = 4096;

export interface Bundle extends Label {
  id: string;
  path: string;
  bytes: number;
}

export function leftOutOf({ leftOut }: Bundle): { reason: LeftOut; entries: number }[] {
  return LEFT_OUT.flatMap((reason) => (leftOut[reason] ? [{ reason, entries: leftOut[reason] }] : []));
}

/** The folder of bundles. Their labels are the only record of them, so a restore of the store loses none. */
export class Bundles {
  readonly #paths: Paths;
  /** It derives from a secret inside the store, which outlasts a rotation of the store key and a recovery. */
  readonly #key: Buffer;

  constructor(paths: Paths, settings: Settings) {
    this.#paths = paths;
    this.#key = settings.subkey('machine backups');
  }

  /** The bundles, the newest first, and the ids of the files whose label does not open. */
  survey(): { bundles: Bundle[]; unreadable: string[] } {
    const read = this.#ids('bundle').map((id) => this.#read(id) ?? id);
    return {
      bundles: read.filter((each) => typeof each !== 'string').sort((first, second) => second.number - first.number),
      unreadable: read.filter((each) => typeof each === 'string'),
    };
  }

  all(): Bundle[] {
    return this.survey().bundles;
  }

  of(sandboxId: string): Bundle[] {
    return this.all().filter(({ sandbox }) => sandbox.id === sandboxId);
  }

  /** The file gets its name only after it has been read back. */
  async add(
    facts: Pick<Label, 'sandbox' | 'reason' | 'createdAt' | 'disclosures'>,
    cancel: AbortSignal,
  ): Promise<Bundle> {
    const id = newId('mbk');
    const [path, home] = [this.#file(id, 'partial'), diskOf(this.#paths, facts.sandbox.id).home];
    const number = (this.all()[0]?.number ?? 0) + 1;
    mkdirSync(this.#paths.machineBackups, { recursive: true, mode: 0o700 });
    try {
      await archive(cancel, 'pack', home, { path, id, key: this.#key, room: this.#room() }, { ...facts, number });
      renameDurably(path, this.#file(id, 'bundle'));
    } finally {
      await rm(path, { force: true });
    }
    return this.#read(id) as Bundle;
  }

  async unpack({ path, frames, dataBytes, entries }: Bundle, to: string, cancel: AbortSignal): Promise<void> {
    if (dataBytes + entries * BLOCK_BYTES > this.#room()) throw diskFull('restore');
    await archive(cancel, 'unpack', path, frames, to);
  }

  async isSound({ path, id }: Bundle, cancel: AbortSignal): Promise<boolean> {
    try {
      await archive(cancel, 'verify', path, id, this.#key);
      return true;
    } catch (error) {
      if (asDoryError(error).code === 'BACKUP_DAMAGED') return false;
      throw error;
    }
  }

  async remove(ids: readonly string[]): Promise<void> {
    for (const id of ids) await rm(this.#file(id, 'bundle'), { force: true });
  }

  /** Deletes what a daemon that was killed had begun to write. */
  async removePartial(): Promise<void> {
    for (const id of this.#ids('partial')) await rm(this.#file(id, 'partial'), { force: true });
  }

  #read(id: string): Bundle | null {
    const path = this.#file(id, 'bundle');
    const label = readLabel(path, id, this.#key);
    return label && { ...label, id, path, bytes: sizeOf(path) };
  }

  #room(): number {
    return (diskSpace(this.#paths.home).freeBytes ?? Infinity) - SPARE_BYTES;
  }

  #ids(ending: 'bundle' | 'partial'): string[] {
    const folder = this.#paths.machineBackups;
    const pattern = new RegExp(`^mbk_\\w{14}(?=\\.${ending}$)`);
    return (existsSync(folder) ? readdirSync(folder) : []).flatMap((name) => pattern.exec(name)?.[0] ?? []);
  }

  #file(id: string, ending: 'bundle' | 'partial'): string {
    return join(this.#paths.machineBackups, `${id}.${ending}`);
  }
}
