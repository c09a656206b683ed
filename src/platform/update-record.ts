import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Answer } from '../contract/verb-table.ts';
import type { Paths } from './paths.ts';
import { signal } from './processes.ts';

/** The state of an update. It is kept in a file, since no daemon lives through one. */
export type UpdateRecord = Answer<'update status'>;

export const NO_UPDATE: UpdateRecord = {
  state: 'none',
  stage: null,
  package: null,
  from_version: null,
  to_version: null,
  backup_id: null,
  pid: null,
  detail: null,
};

/** The daemon's copy of a tarball, which is installed instead of a file that the asker could still change. */
export function approvedTarball({ home }: Paths): string {
  return join(home, 'update.tgz');
}

export function readUpdate({ home }: Paths): UpdateRecord {
  const path = join(home, 'update.json');
  const record = existsSync(path) ? (JSON.parse(readFileSync(path, 'utf8')) as UpdateRecord) : NO_UPDATE;
  if (record.state !== 'running' || signal(record.pid as number, 0)) return record;
  // The file is read again, since the update may have finished between reading it and looking for its process.
  const last = JSON.parse(readFileSync(path, 'utf8')) as UpdateRecord;
  return last.state === 'running' ? { ...last, state: 'failed', detail: 'The update was interrupted.' } : last;
}

export function writeUpdate({ home }: Paths, record: UpdateRecord): void {
  const path = join(home, 'update.json');
  writeFileSync(`${path}.new`, JSON.stringify(record), { mode: 0o600, flush: true });
  renameSync(`${path}.new`, path);
}
