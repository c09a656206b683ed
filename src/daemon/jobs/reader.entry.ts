import { parentPort } from 'node:worker_threads';
import { systemCode } from '../../contract/errors.ts';
import { scrubSecrets } from '../../memory/secrets/scrub.ts';
import { Unreadable } from '../../sources/message.ts';
import { READERS } from '../../sources/readers.ts';
import { pathsTouchedIn } from '../../sources/tool-paths.ts';
import { draftOf } from '../drafts.ts';
import type { ReaderReply, ReaderTask } from './reader-thread.ts';

function perform(task: ReaderTask): ReaderReply {
  try {
    if ('list' in task) return { result: READERS[task.list.kind].list(task.list.root, task.list.excluded) };
    if ('touched' in task) return { result: pathsTouchedIn(task.touched.root, task.touched.conversation) };
    const reading = READERS[task.read.kind].read(task.read, scrubSecrets);
    return { result: { ...reading, items: reading.items.map(draftOf) } };
  } catch (error) {
    if (error instanceof Unreadable) return { problem: error.at(null) };
    const code = systemCode(error);
    if (code === 'ENOENT' || code === 'ENOTDIR')
      return { problem: new Unreadable('missing', 'It is not there.').at(null) };
    const forbidden = code === 'EACCES' || code === 'EPERM';
    const message = forbidden ? 'Dory has no permission to read it.' : `It could not be read (${code}).`;
    return { problem: { line: null, cause: forbidden ? 'forbidden' : 'failed', message } };
  }
}

parentPort?.on('message', (task: ReaderTask) => parentPort?.postMessage(perform(task)));
