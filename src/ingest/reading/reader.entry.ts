import { readdirSync } from 'node:fs';
import { parentPort } from 'node:worker_threads';
import type { Listing } from '../../sources/listing.ts';
import { problemOf, type Step } from '../../sources/message.ts';
import { READERS } from '../../sources/readers.ts';
import { scrubSecrets } from '../../text/secrets/scrub.ts';
import { type Draft, draftOf } from '../drafts.ts';
import type { FolderToList, ReaderReply, ReaderTask, SourceFile } from './reader-thread.ts';

const open = new Map<number, AsyncGenerator<Step<Draft>>>();

async function* drafted(file: SourceFile): AsyncGenerator<Step<Draft>> {
  for await (const step of READERS[file.kind].read(file, scrubSecrets))
    yield { ...step, items: step.items.map(draftOf) };
}

async function listed({ kind, root, excluded, options }: FolderToList): Promise<Listing> {
  const listing = await READERS[kind].list(root, excluded, options);
  const [closed] = listing.closed;
  if (closed === undefined || listing.trouble) return listing;
  let why = { cause: 'forbidden', message: 'Dory has no permission to read all of it.' };
  try {
    readdirSync(closed);
  } catch (error) {
    why = problemOf(error);
  }
  const message = `A folder inside it cannot be opened. ${why.message}`;
  return { ...listing, trouble: { line: null, cause: why.cause === 'blocked' ? why.cause : 'forbidden', message } };
}

async function perform(task: ReaderTask): Promise<unknown> {
  if ('list' in task) return listed(task.list);
  if ('draft' in task) return task.draft.map(draftOf);
  if ('touched' in task)
    return READERS[task.touched.kind].touched?.(task.touched.root, task.touched.conversation) ?? [];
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
