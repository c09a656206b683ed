import { once } from 'node:events';
import { DoryError, diskFull, systemCode } from '../../contract/errors.ts';
import { startThread } from '../../platform/programs.ts';
import type { Contents, Frames, Label } from './bundle-file.ts';

export interface ArchiverTasks {
  /** Writes a whole bundle of at most `room` bytes, and reads it back. */
  pack(
    home: string,
    to: { path: string; id: string; key: Uint8Array; room: number },
    facts: Omit<Label, keyof Contents | 'frames'>,
  ): void;
  verify(path: string, id: string, key: Uint8Array): void;
  unpack(path: string, frames: Frames, home: string): void;
}

/** The system's code for the failure, or null. A message could quote a name in the sandbox. */
export type ArchiverReply = string | null;

/** A folder with countless names must not use up the daemon's memory. */
const LIMITS = { maxOldGenerationSizeMb: 1024 };

function errorFor(cause: string, task: keyof ArchiverTasks): DoryError {
  const details = { cause };
  if (cause === 'ENOSPC' || cause === 'EDQUOT') return diskFull(cause);
  if (cause === 'BUNDLE_DAMAGED')
    return new DoryError('BACKUP_DAMAGED', 'The bundle does not read back as it was written.', { details });
  if (cause === 'TOO_MANY_FILES' || cause === 'ERR_WORKER_OUT_OF_MEMORY')
    return new DoryError('OPERATION_REFUSED', "The sandbox's home holds too many files to back up.", { details });
  if (task === 'pack' && ['HOME_CHANGED', 'ENOENT', 'ELOOP', 'ENOTDIR'].includes(cause))
    return new DoryError('OPERATION_REFUSED', "The sandbox's files changed while they were backed up.", { details });
  const doing = task === 'pack' ? 'backed up' : 'restored';
  return new DoryError('OPERATION_REFUSED', `The sandbox's files could not be ${doing} (${cause}).`, { details });
}

/** Runs on a thread of its own, so that no request waits. The thread has ended by the time this settles. */
export async function archive<Name extends keyof ArchiverTasks>(
  cancel: AbortSignal,
  task: Name,
  ...given: Parameters<ArchiverTasks[Name]>
): Promise<void> {
  cancel.throwIfAborted();
  const worker = startThread('archiver', { task, given }, LIMITS);
  try {
    const [cause] = (await once(worker, 'message', { signal: cancel }).catch((error) => [systemCode(error)])) as [
      ArchiverReply,
    ];
    if (cause) throw errorFor(cause, task);
  } finally {
    await worker.terminate();
    cancel.throwIfAborted();
  }
}
