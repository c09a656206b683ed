import { parentPort } from 'node:worker_threads';
import { scrubSecrets } from '../../memory/secrets/scrub.ts';
import type { Step } from '../../sources/message.ts';
import { problemOf } from '../../sources/problems.ts';
import { READERS } from '../../sources/readers.ts';
import { pathsTouchedIn } from '../../sources/tool-paths.ts';
import { type Draft, draftOf } from '../drafts.ts';
import type { ReaderReply, ReaderTask, SourceFile } from './reader-thread.ts';

const open = new Map<number, AsyncGenerator<Step<Draft>>>();

async function* drafted(file: SourceFile): AsyncGenerator<Step<Draft>> {
  for await (const step of READERS[file.kind].read(file, scrubSecrets))
    yield { ...step, items: step.items.map(draftOf) };
}

async function perform(task: ReaderTask): Promise<unknown> {
  if ('list' in task) return READERS[task.list.kind].list(task.list.root, task.list.excluded);
  if ('touched' in task) return pathsTouchedIn(task.touched.root, task.touched.conversation);
  if ('file' in task) open.set(task.reading, drafted(task.file));
  const steps = open.get(task.reading);
  open.delete(task.reading);
  const next = await ('end' in task ? steps?.return(null) : steps?.next());
  if (!steps || !next || next.done) return null;
  open.set(task.reading, steps);
  return next.value;
}

parentPort?.on('message', async (task: ReaderTask) => {
  const reply: ReaderReply<unknown> = await perform(task).then(
    (result) => ({ result }),
    (error: unknown) => ({ problem: problemOf(error) }),
  );
  parentPort?.postMessage(reply);
});
