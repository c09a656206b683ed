import { randomBytes } from 'node:crypto';
import { parentPort, workerData } from 'node:worker_threads';
import { systemCode } from '../../contract/errors.ts';
import type { ArchiverReply, ArchiverTasks } from './archiving.ts';
import { appendLabel, failure, readEntries, readLabel, writeFrames } from './bundle-file.ts';
import { Packing, survey } from './packing.ts';
import { checked, unpack } from './unpacking.ts';

/** Reads the file as a restore would, and writes nothing. */
function verify(path: string, id: string, key: Buffer): void {
  const label = readLabel(path, id, key);
  if (!label) throw failure('BUNDLE_DAMAGED');
  let { entries, dataBytes } = label;
  for (const entry of checked(readEntries(path, label.frames))) {
    if (entry.type === 'data') dataBytes -= entry.data.length;
    else entries--;
  }
  if (entries !== 0 || dataBytes !== 0) throw failure('BUNDLE_DAMAGED');
}

const TASKS: ArchiverTasks = {
  pack(home, { path, id, key, room }, facts) {
    const before = survey(home);
    if (before.bytes > room) throw failure('ENOSPC');
    const packing = new Packing(home, before);
    const frames = writeFrames(path, randomBytes(32).toString('hex'), packing.entries(), room);
    appendLabel(path, id, Buffer.from(key), { ...facts, ...packing.contents, frames });
    verify(path, id, Buffer.from(key));
  },
  verify: (path, id, key) => verify(path, id, Buffer.from(key)),
  unpack: (path, frames, home) => unpack(readEntries(path, frames), home),
};

function perform({ task, given }: { task: keyof ArchiverTasks; given: never[] }): ArchiverReply {
  try {
    (TASKS[task] as (...given: never[]) => void)(...given);
    return null;
  } catch (error) {
    return systemCode(error);
  }
}

parentPort?.postMessage(perform(workerData));
